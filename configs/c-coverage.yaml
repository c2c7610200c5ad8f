# LLVM's coverage counters as a gate that no noise can move. It needs Debian's clang, llvm and
# libclang-rt-dev. For Rust, build with `rustc -Cinstrument-coverage`; the rest is the same.
#   benchreg run configs/c-coverage.yaml
#   benchreg profile -c configs/c-coverage.yaml     # also lists what no benchmark reaches
name: c-coverage
build: |
  mkdir -p build/examples
  clang -O2 -fprofile-instr-generate configs/programs/primes.c -o build/examples/primes-coverage
meter: llvm

benchmarks:
  - name: "{method}"
    params: {method: [division, sieve]}
    command: build/examples/primes-coverage {method} 20000
