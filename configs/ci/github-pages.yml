# Measures each push to main, and publishes the history's report.
# In the repository's settings, set the source of Pages to "GitHub Actions".
name: benchreg history
on:
  push:
    branches: [main]
  schedule:
    - cron: 17 3 * * *

permissions: {}

jobs:
  measure:
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pull-requests: read # the labels of what was merged
    outputs:
      report: ${{ steps.benchreg.outputs.report }}
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0 # so that the report knows every commit
          persist-credentials: false
      - id: benchreg
        uses: OWNER/benchreg@main
      # A regression fails the step above, and is just what the page should show.
      - if: ${{ !cancelled() && steps.benchreg.outputs.report != '' }}
        uses: actions/upload-pages-artifact@v4
        with:
          path: ${{ steps.benchreg.outputs.folder }}

  deploy:
    needs: measure
    if: ${{ !cancelled() && needs.measure.outputs.report != '' }}
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    concurrency: pages
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4
