# A Haskell program, gated on the bytes that it allocates. It needs Debian's ghc and ghc-prof.
#   benchreg run configs/haskell.yaml
#   benchreg profile -c configs/haskell.yaml two-passes
#   benchreg profile -c configs/haskell.yaml two-passes --event heap --freq 1000 -o heap.svg
name: haskell
# Only --freq needs -rtsopts.
build: |
  mkdir -p build/examples
  ghc -v0 -O -prof -fprof-auto -rtsopts -outputdir build/examples/haskell \
    configs/programs/Mean.hs -o build/examples/mean
meter: ghc

benchmarks:
  - name: "{method}"
    params: {method: [one-pass, two-passes]}
    command: build/examples/mean {method} 1000000
