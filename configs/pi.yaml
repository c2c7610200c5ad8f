# For a Raspberry Pi that measures unattended; see docs/lab.md.
#   benchreg watch -c configs/pi.yaml
#   benchreg compare -c configs/pi.yaml HEAD~1 HEAD --explain
# No meter or sampler is named, so each is the best that the board has, and benchreg says which:
# counters and perf sampling where the kernel allows them, else rusage and the timer.
name: pi
build: |
  mkdir -p build/examples
  cc -O2 -g -funwind-tables -fno-inline configs/programs/primes.c -o build/examples/primes-pi
# On a Pi Zero, replace `build` with what a faster host has built:
#   prebuilt: scp "builder:builds/armv6/$BENCHREG_COMMIT/primes-pi" build/examples/
#   prebuilt_wait: 20m
build_timeout: 1h
cache_size: 1GB
tune: true
max_temperature: 75
cool_down: 5m
budget: 1m
timeout: 5m

benchmarks:
  - name: division
    command: build/examples/primes-pi division 1000000
  - name: sieve
    command: build/examples/primes-pi sieve 10000000

notify:
  - url_env: BENCHREG_WEBHOOK
