# For a checkout of the D compiler itself, github.com/dlang/dmd: builds each revision, and has it
# compile part of that revision's runtime. Copy this to the checkout's root as benchreg.yaml.
name: dmd-checkout

# The host compiler is dmd if there is one, else ldmd2 (Debian's package ldc).
build: |
  set -e
  host=$(command -v dmd || command -v ldmd2) || {
    echo "There is no dmd or ldmd2 on PATH. Install one, as with: apt-get install ldc" >&2
    exit 1
  }
  "$host" -ofgenerated/build compiler/src/build.d
  generated/build HOST_DMD="$host" dmd

env:
  DMD: generated/linux/release/64/dmd -conf= -Idruntime/src
  MODULES: druntime/src/core/demangle.d druntime/src/core/time.d

metrics:
  compiler_size: {file_size: generated/linux/release/64/dmd}

x-object-size: &object-size
  metrics:
    object_size: {file_size: $TMPDIR/druntime.o}

thresholds: {instructions: 0.1%, compiler_size: 0.1%, max_rss: 2%}

benchmarks:
  - name: debug
    command: exec $DMD -c -g -of"$TMPDIR/druntime.o" $MODULES
    <<: *object-size
  - name: release
    command: exec $DMD -c -O -release -of"$TMPDIR/druntime.o" $MODULES
    <<: *object-size
  - name: front-end
    command: exec $DMD -o- $MODULES
