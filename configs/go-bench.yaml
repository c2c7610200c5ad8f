# A suite of microbenchmarks. Each of its benchmarks gets a verdict of its own.
#   benchreg run configs/go-bench.yaml
name: go-bench
build: |
  mkdir -p build/examples
  go test -c -o build/examples/join.test configs/programs/join_test.go

benchmarks:
  - name: join
    command: build/examples/join.test
    harness: go
    thresholds: {allocs/op: 0.5%}
