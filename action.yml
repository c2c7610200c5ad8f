name: benchreg
description: Catch benchmark regressions in pull requests and pushes, with no server.
branding: {icon: activity, color: blue}

inputs:
  config:
    description: The config. By default benchreg.yaml, else the only one in configs/.
  variant:
    description: Which of the config's variants to measure. By default the first.
  args:
    description: More flags for `run` and `compare`, or for `merge`. Quotes work as in a shell.
  fail-on:
    description: The least that fails the step (inconclusive, regression or failure), or never.
    default: regression
  comment:
    description: When to add the pull request's comment (always, change or never).
    default: always
  explain:
    description: Whether to name the functions behind each regression of a comparison.
    default: 'true'
  accept-label:
    description: The pull-request label that lets a slowdown pass. Empty turns that off.
    default: benchreg-accept
  history:
    description: Where the results of pushes are kept (branch, cache or none).
    default: branch
  build-cache:
    description: >-
      Which builds later jobs get. own, a pull request's base; shared, the default branch's too,
      which anyone who can open a pull request can then download; or none.
    default: own
  data-branch:
    description: The branch that holds the history.
    default: benchreg-data
  name:
    description: Keeps apart the comments, artifacts and caches of a matrix's jobs.
  shard:
    description: I/N measures one part of the suite, for a later job to merge.
  mode:
    description: measure; merge, to join shards; or comment, to post a fork's saved result.
    default: measure
  working-directory:
    description: The checkout, if it is not the workspace itself.
    default: .
  program:
    description: A benchreg that is installed already. By default the Action builds its own.
  token:
    description: For fetching, the comment and the data branch. No build or benchmark gets it.
    default: ${{ github.token }}

outputs:
  verdict:
    description: The overall verdict; or error, or skipped.
    value: ${{ steps.publish.outputs.verdict || steps.plan.outputs.verdict }}
  result:
    description: The path of the result document.
    value: ${{ steps.publish.outputs.result }}
  report:
    description: The path of the HTML report.
    value: ${{ steps.publish.outputs.report }}
  summary:
    description: The path of the summary, in Markdown.
    value: ${{ steps.publish.outputs.summary }}
  folder:
    description: The folder that holds those three. The report is its index.html.
    value: ${{ steps.publish.outputs.folder }}

# Every value reaches a script through `env`, because an expression in `run` would be shell code.
# Other actions are named by commit, as a repository's policy may demand of nested ones too.
runs:
  using: composite
  steps:
    - id: key
      name: Identify this benchreg
      if: inputs.program == ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/ci/action-build" key'

    - id: cached
      name: Restore benchreg
      if: inputs.program == ''
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.key.outputs.folder }}
        key: ${{ steps.key.outputs.key }}

    - id: build
      name: Build benchreg
      shell: bash
      env:
        INSTALLED: ${{ inputs.program }}
      run: '"$GITHUB_ACTION_PATH/ci/action-build" program "$INSTALLED"'

    # Before any of the project's code has run, and whatever the verdict will be.
    - name: Save benchreg
      if: steps.build.outputs.built == 'true' && steps.cached.outputs.cache-hit != 'true'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.key.outputs.folder }}
        key: ${{ steps.key.outputs.key }}

    - id: plan
      name: Read the inputs and the event
      shell: bash
      env:
        BENCHREG_PROGRAM: ${{ steps.build.outputs.program }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_VARIANT: ${{ inputs.variant }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_EXPLAIN: ${{ inputs.explain }}
        INPUT_ACCEPT_LABEL: ${{ inputs.accept-label }}
        INPUT_HISTORY: ${{ inputs.history }}
        INPUT_BUILD_CACHE: ${{ inputs.build-cache }}
        INPUT_DATA_BRANCH: ${{ inputs.data-branch }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_MODE: ${{ inputs.mode }}
      run: exec "$BENCHREG_PROGRAM" github plan

    - name: Restore the history
      if: steps.plan.outputs.history != ''
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.plan.outputs.history }}
        key: ${{ steps.plan.outputs.history-key }}
        restore-keys: ${{ steps.plan.outputs.history-prefix }}

    - name: Download the shards
      if: steps.plan.outputs.shards != ''
      uses: actions/download-artifact@37930b1c2abaa49bbe596cd826c3c89aef350131 # v7.0.0
      with:
        pattern: ${{ steps.plan.outputs.shards }}
        path: ${{ steps.plan.outputs.incoming }}
        merge-multiple: true

    - name: Download the pull request's results
      if: steps.plan.outputs.results != ''
      uses: actions/download-artifact@37930b1c2abaa49bbe596cd826c3c89aef350131 # v7.0.0
      with:
        pattern: ${{ steps.plan.outputs.results }}
        path: ${{ steps.plan.outputs.incoming }}
        merge-multiple: true
        run-id: ${{ github.event.workflow_run.id }}
        github-token: ${{ inputs.token }}

    - id: fetch
      name: Fetch the base and the history
      if: steps.plan.outputs.job != ''
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BENCHREG_PROGRAM: ${{ steps.build.outputs.program }}
        BENCHREG_JOB: ${{ steps.plan.outputs.job }}
        BENCHREG_GITHUB_TOKEN: ${{ inputs.token }}
      run: exec "$BENCHREG_PROGRAM" github fetch "$BENCHREG_JOB"

    - name: Restore the base's build
      if: steps.fetch.outputs.build != ''
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.fetch.outputs.build }}
        key: ${{ steps.fetch.outputs.build-key }}
        restore-keys: ${{ steps.fetch.outputs.build-prefix }}

    - id: base
      name: Build the base
      if: steps.fetch.outputs.build != ''
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BENCHREG_PROGRAM: ${{ steps.build.outputs.program }}
        BENCHREG_JOB: ${{ steps.plan.outputs.job }}
      run: exec "$BENCHREG_PROGRAM" github build "$BENCHREG_JOB"

    # Before any of the pull request's code has run.
    - name: Save the base's build
      if: steps.base.outputs.save-build == 'true'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.fetch.outputs.build }}
        key: ${{ steps.fetch.outputs.build-key }}

    - name: Measure
      if: steps.plan.outputs.job != ''
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BENCHREG_PROGRAM: ${{ steps.build.outputs.program }}
        BENCHREG_JOB: ${{ steps.plan.outputs.job }}
      run: exec "$BENCHREG_PROGRAM" github measure "$BENCHREG_JOB"

    - id: publish
      name: Publish
      if: ${{ !cancelled() && steps.plan.outputs.job != '' }}
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BENCHREG_PROGRAM: ${{ steps.build.outputs.program }}
        BENCHREG_JOB: ${{ steps.plan.outputs.job }}
        BENCHREG_GITHUB_TOKEN: ${{ inputs.token }}
      run: exec "$BENCHREG_PROGRAM" github publish "$BENCHREG_JOB"

    - name: Save the history
      if: ${{ !cancelled() && steps.publish.outputs.save-history == 'true' }}
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.plan.outputs.history }}
        key: ${{ steps.plan.outputs.history-key }}

    - name: Upload the result
      if: ${{ !cancelled() && steps.publish.outputs.folder != '' }}
      uses: actions/upload-artifact@b7c566a772e6b6bfb58ed0dc250532a479d7789f # v6.0.0
      continue-on-error: true
      with:
        name: ${{ steps.plan.outputs.artifact }}
        path: ${{ steps.publish.outputs.folder }}
        overwrite: true

    - name: Pass or fail
      if: steps.publish.outputs.status != ''
      shell: bash
      env:
        STATUS: ${{ steps.publish.outputs.status }}
      run: exit "$STATUS"
