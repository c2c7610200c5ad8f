# A template for the checkout of any compiler: each revision is built, and all of them compile the
# same sources. Copy it to the checkout's root as benchreg.yaml, and edit the four marked values.
name: compiler

# EDIT: the line that you build the compiler with. Leave out any `install` step.
build: make

# EDIT: the sources to compile, with all that they import, such as the compiler's own runtime.
# Every revision gets your checkout's copy, so a commit that edits them is no slower compiler.
inputs: [workload]

metrics:
  compiler_size: {file_size: compiler} # EDIT: the compiler that the build made
  object_size: {file_size: $TMPDIR/out.o}

thresholds: {instructions: 0.1%, compiler_size: 0.1%, max_rss: 2%}

benchmarks:
  - name: compile
    # EDIT: how to run it. Write under $TMPDIR, so that two revisions can run at once.
    command: ./compiler -c -o "$TMPDIR/out.o" workload/*
