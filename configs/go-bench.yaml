# A micro-benchmark suite that times itself. Each of its benchmarks gets a verdict of its own.
#   benchreg run configs/go-bench.yaml
name: go-bench
build: |
  mkdir -p build/examples
  go test -c -o build/examples/join.test configs/programs/join_test.go

benchmarks:
  - name: join
    # One run is one sample of each, so many short runs tell more than a few long ones.
    command: build/examples/join.test -test.bench . -test.benchmem -test.benchtime 20ms -test.cpu 1
    results: go
    thresholds: {wall_time: 5%, allocs/op: 0.5%}
