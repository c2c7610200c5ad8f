# benchreg's Action, measuring benchreg.
name: benchreg
on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]
  merge_group:
  push:
    branches: [main]

permissions:
  contents: write
  pull-requests: write

concurrency:
  group: benchreg-${{ github.event.pull_request.number || github.run_id }}
  cancel-in-progress: true

jobs:
  benchreg:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      # The config builds benchreg, so it needs the libraries even when the Action's own is cached.
      - run: ci/bootstrap build
      - uses: ./
        with:
          config: configs/benchreg.yaml
