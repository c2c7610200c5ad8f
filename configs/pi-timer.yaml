# For a Raspberry Pi, or a container, where perf_event_open is missing or forbidden. Nothing here
# needs it, or root: times come from rusage, and profiles from the timer.
#   benchreg profile -c configs/pi-timer.yaml division --sampler timer -o division.svg
#   benchreg compare -c configs/pi-timer.yaml HEAD~1 --explain --sampler timer
name: pi-timer
# -g gives --annotate its lines. On 32-bit ARM, -funwind-tables makes the stacks exact.
# -fno-inline keeps this small program's functions apart; leave it out of a real one.
build: |
  mkdir -p build/examples
  cc -O2 -g -funwind-tables -fno-inline configs/programs/primes.c -o build/examples/primes-timer
meter: rusage
budget: 1m
timeout: 5m # a Pi Zero has no divide instruction

benchmarks:
  - name: division
    command: build/examples/primes-timer division 1000000
  - name: sieve
    command: build/examples/primes-timer sieve 10000000
