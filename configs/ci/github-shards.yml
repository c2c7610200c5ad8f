# Splits the suite over self-hosted boards, and joins the parts into one verdict and one comment.
# Each board is a runner with the label pi4 or pi5, and has a 64-bit system and benchreg installed.
name: benchreg lab
on:
  pull_request:
  push:
    branches: [main]

permissions: {}

jobs:
  shard:
    # A stranger's code does not belong on your own machines.
    if: >-
      github.event_name != 'pull_request' ||
      github.event.pull_request.head.repo.full_name == github.repository
    strategy:
      fail-fast: false
      matrix:
        board: [pi4, pi5]
        shard: [1/2, 2/2]
    runs-on: [self-hosted, linux, '${{ matrix.board }}']
    permissions:
      contents: read
      pull-requests: read
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: OWNER/benchreg@main
        with:
          program: benchreg
          shard: ${{ matrix.shard }}
          args: --machine ${{ matrix.board }}

  verdict:
    needs: shard
    # It runs after a shard has failed too, because a missing shard is an error and not a pass.
    if: ${{ !cancelled() && needs.shard.result != 'skipped' }}
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: OWNER/benchreg@main
        with:
          mode: merge
          args: --expect pi4 --expect pi5
