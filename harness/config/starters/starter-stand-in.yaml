# `benchreg run` measures this folder; `benchreg compare HEAD~1 HEAD` compares two commits.
name: {suite}

# Runs once for each revision, from its root.
build: {build}

benchmarks:
  # It is not clear from {manifest} which program to run, so this stands in for it.
  # Replace it with a command that keeps your program busy for 0.1 s or more.
  - name: {name}
    command: {command}

# How much worse counts as a regression. These are the defaults.
# thresholds: {cpu_time: 1%, wall_time: 5%, max_rss: 5%}
