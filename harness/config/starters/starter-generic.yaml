# `benchreg run` measures this folder; `benchreg compare HEAD~1 HEAD` compares two commits.
name: {suite}

# Runs once for each revision, from its root.
# build: ./build.sh

benchmarks:
  # Replace this with a command that keeps your program busy for 0.1 s or more.
  - name: count-to-{n}
    command: seq {n}
    params: {n: [5000000, 10000000]} # one benchmark for each value

# How much worse counts as a regression. These are the defaults.
# thresholds: {cpu_time: 1%, wall_time: 5%, max_rss: 5%}
