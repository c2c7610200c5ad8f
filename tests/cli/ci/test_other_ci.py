"""What action.yml declares; and the pre-push hook, run for real."""

import re
import shutil
import subprocess

import yaml

import pytest

from support import BENCHREG, ROOT
from support.suites import commit_size, commit_sizes


def test_the_manual_lists_every_input_and_output():
    action = yaml.safe_load((ROOT / "action.yml").read_text())
    manual = (ROOT / "docs/ci.md").read_text()
    for name in [*action["inputs"], *action["outputs"]]:
        assert f"\n| `{name}` |" in manual


def test_nested_actions_are_named_by_commit():
    steps = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]
    used = [step["uses"] for step in steps if "uses" in step]
    assert used and all(re.fullmatch(r"actions/[\w/-]+@[0-9a-f]{40}", name) for name in used)


@pytest.mark.slow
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
