# Add this job to .gitlab-ci.yml. Regressions show as failed tests in the merge request.
benchreg:
  image: debian:stable # or one that has your own build's tools; with benchreg in it, none is built
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    GIT_DEPTH: '0' # the base, and the commits whose trailers accept a slowdown
    BENCHREG_REPOSITORY: https://github.com/OWNER/benchreg.git
  resource_group: benchreg-$CI_COMMIT_REF_SLUG # two jobs at once would fork the cached history
  cache:
    key: benchreg-$CI_COMMIT_REF_SLUG
    paths: [.benchreg/]
    when: always # or a regression would lose its own record
  before_script:
    - |
      if ! command -v benchreg; then
        command -v git || { apt-get update && apt-get install --yes git ca-certificates; }
        source=$(mktemp -d)
        git clone --quiet --depth 1 "$BENCHREG_REPOSITORY" "$source"
        "$source/ci/bootstrap" build
        export PATH="$source/build:$PATH"
      fi
  script:
    # A merged result goes against its target's tip, and a plain branch against its merge base.
    - base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-${CI_MERGE_REQUEST_DIFF_BASE_SHA:-}}
    - |
      if [ -n "$base" ]; then
        benchreg compare "$base" HEAD --format junit -o benchreg.xml
      else
        benchreg run --format junit -o benchreg.xml
      fi
  artifacts:
    when: always
    reports:
      junit: benchreg.xml
