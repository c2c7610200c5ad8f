import re

import pytest

SIZE = {"name": "size", "command": "true", "metrics": {"bytes": {"file_size": "data"}}}


def measure(project, size, message, *flags):
    commit = project.commit({"data": "x" * size}, message)
    project.benchreg("run", "-r", "1", "--no-confirm", *flags, status=None)
    return commit


def commits_of(outcome):
    return [run["commit"] for run in outcome.json["runs"]]


@pytest.fixture
def commits(project):
    project.config(SIZE, {"name": "other", "command": "true"})
    return [measure(project, size, f"size {size}") for size in (100, 800, 450)]


def test_a_table_by_commit_with_a_sparkline(project, commits):
    text = project.benchreg("history", "size").out
    rows = re.findall(r"^  (\w{10}) .* (\d+) B +size \2$", text, re.MULTILINE)
    assert rows == [(commits[0][:10], "100"), (commits[1][:10], "800"), (commits[2][:10], "450")]
    assert re.search(r"bytes +▁█▅ +100 B +800 B", text) and "other" not in text


def test_commits_are_in_order_of_ancestry_whenever_they_were_measured(project, commits):
    project.git("checkout", "-q", commits[0])
    project.benchreg("run", "-r", "1")
    project.git("checkout", "-q", "main")
    assert commits_of(project.benchreg_json("history")) == [commits[0], *commits]
    assert re.search(rf"{commits[0][:10]} +\S+ +2 ", project.benchreg("history", "size").out)


def test_a_commit_that_was_rebased_away_is_kept_and_labelled(project, commits):
    project.git("commit", "-q", "--amend", "-m", "amended")
    assert re.search(rf"{commits[2][:10]} .*not on this branch", project.benchreg("history").out)


def test_a_failure_is_no_zero_and_a_redefinition_is_marked(project, commits):
    project.config({**SIZE, "command": "false"})
    failed = measure(project, 1, "broken")
    text = project.benchreg("history", "size").out
    assert re.search(rf"{failed[:10]} +\S+ +1( +-){{4,}} +failed, redefined", text)
    assert "▁█▅·" in text


def test_limit_filter_and_machine(project, commits):
    latest = project.benchreg_json("history", "-n", "2", "--filter", "oth*")
    assert commits_of(latest) == commits[1:] and latest.benchmark()["name"] == "other"
    assert "--limit 0" in latest.err
    elsewhere = measure(project, 5, "elsewhere", "--machine", "pi")
    assert commits_of(project.benchreg_json("history", "--machine", "pi")) == [elsewhere]
    assert "did you mean 'size'" in project.benchreg("history", "szie", status=2).err
    assert "'moon'" in project.benchreg("history", "--machine", "moon", status=2).err
    assert "--limit" in project.benchreg("history", "-n", "-1", status=2).err


@pytest.mark.parametrize("folder", ["../outside", ".git"])
def test_needs_no_config_or_repository(project, commits, folder):
    outcome = project.benchreg_json("history", "--db", project.database, cwd=project.path / folder)
    assert commits_of(outcome) == commits
    assert outcome.metric("bytes", "size")["samples"] == [450]
    assert outcome.json["runs"][1]["parents"] == [commits[0]]


def test_runs_with_uncommitted_changes_or_no_commit_each_have_a_row(project):
    project.config(SIZE)
    for size in (10, 20):
        project.write("data", "x" * size)
        project.benchreg("run", "-r", "1")
    measure(project, 30, "first")
    project.write("data", "x" * 40)
    project.benchreg("run", "-r", "1", "--no-confirm", status=None)
    measure(project, 50, "second")
    rows = re.findall(r"^  (no commit|\w{10}(?:\+dirty)?) +\d{4}-.* (\d+) B",
                      project.benchreg("history").out, re.MULTILINE)
    assert [size for _, size in rows] == ["10", "20", "30", "40", "50"]
    assert rows[0][0] == "no commit" and rows[3][0] == rows[2][0] + "+dirty"
