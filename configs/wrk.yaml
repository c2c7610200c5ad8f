# An HTTP server under wrk. benchreg starts it on a free port, and judges its CPU time for each
# request, its memory, and the throughput and latencies that wrk reports.
#   benchreg run configs/wrk.yaml
name: wrk
build: |
  mkdir -p build/examples
  cc -O2 -g -o build/examples/server configs/programs/server.c

benchmarks:
  - name: get
    service: {command: build/examples/server $PORT}
    # One run is one sample, so make it as short as wrk allows. --latency adds the percentiles.
    command: wrk --latency -t1 -c4 -d1s http://127.0.0.1:$PORT/
    thresholds: {service_cpu_time: 2%, latency_p99: 50%}
