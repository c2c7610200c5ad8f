# A Rust program, built plainly and with profile-guided optimisation. It needs rustc's own
# llvm-profdata: Debian's rustc-web with rust-web-llvm, or `rustup component add llvm-tools`.
#   benchreg run configs/rust-pgo.yaml
#   benchreg versus 'build/examples/machine-plain 30000' 'build/examples/machine-pgo 30000'
name: rust-pgo
env:
  RUSTC_FLAGS: --edition=2021 -Copt-level=3 configs/programs/machine.rs

build:
  - rm -rf build/examples/training && mkdir -p build/examples/training
  - rustc $RUSTC_FLAGS -o build/examples/machine-plain
  # Instrument, train on other input than the benchmark's, merge, and rebuild.
  - rustc $RUSTC_FLAGS -Cprofile-generate=build/examples/training -o build/examples/machine-training
  - build/examples/machine-training 2000
  - |
    PATH="$(rustc --print target-libdir)/../bin:$PATH"
    llvm-profdata merge -o build/examples/machine.profdata build/examples/training
  - rustc $RUSTC_FLAGS -Cprofile-use="$PWD/build/examples/machine.profdata" -o build/examples/machine-pgo

benchmarks:
  - name: "{build}"
    params: {build: [plain, pgo]}
    command: build/examples/machine-{build} 30000
    metrics:
      binary_size: {file_size: "build/examples/machine-{build}"}
