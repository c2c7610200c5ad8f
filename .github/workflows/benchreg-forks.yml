name: benchreg for forks
on:
  workflow_run:
    workflows: [benchreg]
    types: [completed]

permissions:
  actions: read
  contents: read
  pull-requests: write

jobs:
  comment:
    if: >-
      github.event.workflow_run.event == 'pull_request' &&
      github.event.workflow_run.head_repository.full_name != github.repository
    runs-on: ubuntu-24.04
    steps:
      # For this event that is the default branch, which holds the Action, and not the fork's code.
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./
        with:
          mode: comment
          config: configs/benchreg.yaml
