# The C compiler compiling one of benchreg's own files. It needs nothing but cc.
name: cc
budget: 10s
env: {LC_ALL: C}

benchmarks:
  - name: compile-O{level}
    params: {level: [0, 2]}
    # Each side of a comparison has a private $TMPDIR. Writing only there lets the two run at once.
    command: cc -O{level} -D_GNU_SOURCE -I. -c core/run/run.c -o "$TMPDIR/run.o"
    metrics:
      object_size: {file_size: $TMPDIR/run.o}
