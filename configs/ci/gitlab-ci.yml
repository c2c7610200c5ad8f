# Add this job to .gitlab-ci.yml. For the merge request's note and the history's branch, put an
# access token with the scope `api` in the masked CI/CD variable BENCHREG_GITLAB_TOKEN.
benchreg:
  image: debian:stable # or one that has your own build's tools; with benchreg in it, none is fetched
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    BENCHREG_REPOSITORY: https://github.com/OWNER/benchreg.git
    BENCHREG_REF: main # pin it to a commit once it works for you
  cache:
    key: $CI_JOB_NAME_SLUG-$CI_COMMIT_REF_SLUG-$CI_MERGE_REQUEST_IID
    paths: [.benchreg/cache/]
    when: always # or a regression would lose its own record
  before_script:
    - |
      if ! command -v benchreg; then
        command -v git || { apt-get update && apt-get install --yes git ca-certificates; }
        folder=$(mktemp -d)
        git init --quiet "$folder"
        git -C "$folder" fetch --quiet --depth 1 "$BENCHREG_REPOSITORY" "$BENCHREG_REF"
        git -C "$folder" checkout --quiet FETCH_HEAD
        "$folder/ci/get-benchreg" "$folder/installed"
        benchreg() { "$folder/installed/bin/benchreg" "$@"; } # a new PATH would spoil the cache
      fi
    # Install here what your own build needs.
  script:
    - benchreg gitlab
  artifacts:
    when: always
    paths: [.benchreg/result/]
    reports:
      junit: .benchreg/result/junit.xml
      dotenv: .benchreg/result/verdict.env
