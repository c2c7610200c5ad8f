# Exact call counts of a C program, from one compiler flag. C++ and Fortran take the same flag.
#   benchreg run configs/c-hooks.yaml
#   benchreg profile -c configs/c-hooks.yaml division -o division.trace
name: c-hooks
build: |
  mkdir -p build/examples
  cc -O2 -finstrument-functions configs/programs/primes.c -o build/examples/primes-hooks
meter: calls

benchmarks:
  - name: division
    command: build/examples/primes-hooks division 20000
    metrics:
      divisions: {calls: divides}
  - name: sieve
    command: build/examples/primes-hooks sieve 20000
