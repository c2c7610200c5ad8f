# `benchreg run` measures this folder; `benchreg compare HEAD~1 HEAD` compares two commits.
name: {suite}

# Runs once for each revision, from its root.
build: {build}

benchmarks:
  # Add arguments that keep the program busy for 0.1 s or more: shorter runs are mostly noise.
  - name: {name}
    command: {command}
    timeout: 60s
    # stdin: input.txt
    # expect_exit: 1
    metrics:
      binary_size: {file_size: {command}}

# How much worse counts as a regression. These are the defaults.
# thresholds: {cpu_time: 1%, wall_time: 5%, max_rss: 5%}
