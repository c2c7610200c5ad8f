# Save as .github/workflows/benchreg.yml.
name: benchreg
on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled] # for the label benchreg-accept
  merge_group:
  push:
    branches: [main]

permissions:
  contents: write # the history, on the branch benchreg-data
  pull-requests: write # the comment

# A pull request needs only its newest run. Every push is measured.
concurrency:
  group: benchreg-${{ github.event.pull_request.number || github.run_id }}
  cancel-in-progress: true

jobs:
  benchreg:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false # else a build could read the token in the checkout
      # Install here what your own build needs.
      - uses: OWNER/benchreg@main
