# One program, built in three ways; see docs/variants.md.
#   benchreg compare -c configs/variants.yaml --variants
#   benchreg run -c configs/variants.yaml --variant Os
name: primes
env: {CC: cc}
variants:
  O2: {env: {CFLAGS: -O2}}
  Os: {env: {CFLAGS: -Os}}
  O0: {env: {CFLAGS: -O0}}
build: |
  mkdir -p build/examples
  $CC $CFLAGS -c configs/programs/primes.c -o build/examples/primes.o
  $CC build/examples/primes.o -o build/examples/primes
benchmarks:
  - name: sieve
    command: build/examples/primes sieve 10000000
    metrics:
      object_size: {file_size: build/examples/primes.o}
