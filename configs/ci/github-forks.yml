# Posts the comment for pull requests from forks, whose own jobs may not.
# Save as .github/workflows/benchreg-forks.yml, on the default branch.
name: benchreg for forks
on:
  workflow_run:
    workflows: [benchreg]
    types: [completed]

permissions:
  actions: read # the saved result
  pull-requests: write

jobs:
  comment:
    if: >-
      github.event.workflow_run.event == 'pull_request' &&
      github.event.workflow_run.head_repository.full_name != github.repository
    runs-on: ubuntu-latest
    steps:
      # This job's token can write, so it must never check out or run the fork's code.
      - uses: OWNER/benchreg@main
        with:
          mode: comment
