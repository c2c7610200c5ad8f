# A D compiler compiling modules of Phobos, D's standard library. It uses dmd if there is one, else
# ldmd2 (Debian's package ldc), which takes dmd's flags and shares its front end.
name: dmd
budget: 10s
timeout: 2m

# Each side of a comparison has a private $TMPDIR. Writing only there lets the two run at once.
setup: |
  set -e
  compiler=$(command -v dmd || command -v ldmd2) || {
    echo "There is no dmd or ldmd2 on PATH. Install one, as with: apt-get install ldc" >&2
    exit 1
  }
  cd "$TMPDIR"
  echo 'import std.ascii;' >probe.d
  phobos=$("$compiler" -v -o- probe.d | sed -n 's|^import *std\.ascii.*(\(.*\)/ascii\.d)$|\1|p')
  [ -d "$phobos" ] || { echo "$compiler cannot find the sources of Phobos" >&2; exit 1; }
  ln -s "$compiler" dmd
  ln -s "$phobos" std

env:
  MODULES: std/array.d std/ascii.d std/base64.d std/bitmanip.d

x-object-size: &object-size
  metrics:
    object_size: {file_size: $TMPDIR/phobos.o}

benchmarks:
  - name: debug
    command: cd "$TMPDIR" && exec ./dmd -c -g -ofphobos.o $MODULES
    <<: *object-size
  - name: release
    command: cd "$TMPDIR" && exec ./dmd -c -O -release -ofphobos.o $MODULES
    <<: *object-size
  - name: front-end
    command: cd "$TMPDIR" && exec ./dmd -o- $MODULES
