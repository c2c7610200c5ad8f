"""The GitLab job and the pre-push hook, run for real."""

import shutil
import subprocess
from xml.etree import ElementTree

import yaml

from support import BENCHREG, ROOT
from support.site import example
from support.suites import commit_size, commit_sizes


def test_the_manual_lists_every_input_and_output():
    action = yaml.safe_load((ROOT / "action.yml").read_text())
    manual = (ROOT / "docs/ci.md").read_text()
    for name in [*action["inputs"], *action["outputs"]]:
        assert f"\n| `{name}` |" in manual


def gitlab_job(project, **variables):
    """Gives the job's status, and the names of the tests that failed in its report."""
    job = example("gitlab-ci.yml")["benchreg"]
    source = project.outside / "benchreg"
    if not source.exists():
        project.write(source / "ci/bootstrap", executable=True, content=(
            f"#!/bin/sh\ncd \"${{0%/*}}/..\" && mkdir build && ln -s '{BENCHREG}' build/\n"))
        project.shell("sh", "-c", "git init -q && git add . && git commit -qm all", cwd=source)
    project.git("clean", "-ffdxq", *(f"--exclude={path}" for path in job["cache"]["paths"]))
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", "\n".join(job["before_script"] + job["script"])],
        cwd=project.path, env={**project.env, **job["variables"], "PATH": "/usr/bin:/bin",
                               "BENCHREG_REPOSITORY": source.as_uri(), "GITLAB_CI": "true",
                               **variables})
    report = ElementTree.parse(project.path / job["artifacts"]["reports"]["junit"])
    # GitLab shows the text, and not the message.
    assert all(each.text.startswith(each.get("message")) for each in report.findall(".//failure"))
    return done.returncode, len(report.findall(".//failure"))


def test_gitlab_judges_the_default_branch_by_its_cached_history(project):
    commit_sizes(project, 100)
    assert gitlab_job(project) == (0, 0)
    commit_size(project, 120)
    assert gitlab_job(project) == (1, 1)


def test_gitlab_holds_a_merge_request_against_the_right_base(project):
    fork, target = commit_sizes(project, 100, 120)
    project.git("switch", "-qc", "topic", fork)
    project.commit({"unrelated": "text"})
    assert gitlab_job(project, CI_MERGE_REQUEST_DIFF_BASE_SHA=fork,
                      CI_MERGE_REQUEST_TARGET_BRANCH_SHA="") == (0, 0)
    project.git("merge", "-q", "-m", "merged result", target)
    merged = {"CI_MERGE_REQUEST_DIFF_BASE_SHA": fork, "CI_MERGE_REQUEST_TARGET_BRANCH_SHA": target}
    assert gitlab_job(project, **merged) == (0, 0)
    commit_size(project, 150)
    assert gitlab_job(project, **merged) == (1, 1)


def test_the_hook_stops_a_push_that_regresses(project):
    def push(*arguments):
        done = subprocess.run(["git", "push", "-q", "origin", *arguments], cwd=project.path,
                              env={**project.env, "PATH": f"{BENCHREG.parent}:/usr/bin:/bin"},
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        assert done.returncode == 0 or "regression: bench size +20.0%" in done.stdout
        return done.returncode == 0

    commit_sizes(project, 100)
    project.git("init", "-q", "--bare", project.outside / "remote")
    project.git("remote", "add", "origin", project.outside / "remote")
    shutil.copy(ROOT / "configs/ci/pre-push", project.path / ".git/hooks")
    assert push("main"), "a first push has no base"
    commit_size(project, 120)
    commit_size(project, 120)
    project.write("data", "uncommitted, and so not pushed")
    assert not push("main") and not push("main:new-branch")
    project.git("tag", "v1")
    assert push("v1")
    commit_size(project, 120, message="Explain\n\nBenchreg-Accept: * it is worth it")
    assert push("main", "main:new-branch") and push(":new-branch")
    project.git("reset", "-q", "--hard", "HEAD~")
    commit_size(project, 144)
    assert not push("--force", "main")
    assert project.git("status", "--porcelain") == ""
