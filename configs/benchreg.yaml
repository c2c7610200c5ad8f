# benchreg measuring benchreg: what it costs to start, to run a command and to read a config.
name: benchreg
build: make -s -j2
budget: 10s

benchmarks:
  - name: start-up
    command: build/benchreg --version
    metrics:
      binary_size: {file_size: build/benchreg}

  - name: stat-200-runs
    command: build/benchreg stat -r 200 -- true

  - name: check-10000-benchmarks
    setup: |
      values=$(seq -s, 100)
      cat >"$TMPDIR/matrix.yaml" <<END
      benchmarks:
        - name: sum-{a}-{b}
          command: expr {a} + {b}
          params: {a: [$values], b: [$values]}
      END
    command: exec build/benchreg check "$TMPDIR/matrix.yaml"
