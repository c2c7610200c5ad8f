name: tests
on:
  pull_request:
  merge_group:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  # The linters' versions and the emulated machines are those of Debian 12.
  everything:
    runs-on: ubuntu-latest
    container:
      image: debian:bookworm
      options: --init --cap-add SYS_PTRACE --security-opt seccomp=unconfined
    timeout-minutes: 60
    steps:
      - run: apt-get update && apt-get install --yes git ca-certificates
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: .ci/run

  ubuntu:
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
      - run: ci/bootstrap test
