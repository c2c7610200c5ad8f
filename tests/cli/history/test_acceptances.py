"""Intended regressions: trailers, --accept and `accept`, in `run` and `compare`."""

import xml.etree.ElementTree as xml

import pytest

from support.suites import commit_size, commit_sizes, sized

TRAILER = "Grow\n\nBenchreg-Accept: b* it holds more"


def compare(project, *flags, base="HEAD~1", status=0):
    return project.benchreg_json("compare", base, "HEAD", *flags, status=status)


@pytest.mark.parametrize("message, reason", [
    (TRAILER, "it holds more"),
    ("Grow\r\n\r\nbenchreg-accept:bench\tit holds\r\n  more\r\nSigned-off-by: x\r\n",
     "it holds more"),
    ("Squashed\n\n* Grow\n\nBenchreg-Accept: 'bench' why\n\n* Tidy\n\nOther: x", "why"),
    ("Grow\n\nBenchreg-Accept: other no\nBenchreg-Accept: bench:size yes", "yes"),
    ("Grow\n\nBenchreg-Accept: *", "Grow"),
    ("Grow\n\nBenchreg-Accept: bench:cpu_time why", None),
    ("Grow\n\nBenchreg-Accept:", None),
    ("Explain Benchreg-Accept: * why\n\n    Benchreg-Accept: * an example", None),
    ("Grow\n\nBenchreg-Accepted: * why", None),
])
def test_trailers_as_people_write_them(project, message, reason):
    commit_sizes(project, 100)
    project.write("data", "x" * 150)
    project.git("commit", "-qa", "--cleanup=verbatim", "-m", message)
    comparison = compare(project, status=0 if reason else 1).comparison("size")
    assert (comparison["verdict"], comparison.get("accepted")) == ("regression", reason)


@pytest.mark.slow
def test_only_commits_after_the_base_count(project):
    first, = commit_sizes(project, 100)
    commit_size(project, 150, message=TRAILER)
    commit_size(project, 200)
    compare(project, status=1)
    compare(project, base=first)
    commit_size(project, 250, message=TRAILER)
    project.benchreg("run")
    project.write("data", "x" * 300)
    project.benchreg("run", status=1)


def test_an_accepted_regression_is_shown_and_hides_no_other(project):
    project.config(sized(name="big one"), sized(name="other"))
    commit_size(project, 100)
    commit_size(project, 150)
    flag = ("--accept", "'big one' is meant")
    text = project.benchreg("compare", "HEAD~1", "HEAD", *flag, status=1).out
    assert "regression, accepted" in text and "big one: size: accepted: is meant" in text
    assert text.endswith("regression: other size +50.0%; accepted: big one size +50.0%\n")
    both = ("compare", "HEAD~1", "HEAD", "--stored", "--strict", *flag, "--accept", "o* too")
    assert "unchanged, but for what is accepted: big one size" in project.benchreg(*both).out
    suite = xml.fromstring(project.benchreg(*both, "--format", "junit").out)[0]
    assert suite.get("failures") == "0" and "accepted" in suite[0][0].text


def test_a_failure_cannot_be_waived(project):
    project.config(sized(command="test -s data"))
    commit_size(project, 100)
    commit_size(project, 0, message=TRAILER)
    compare(project, status=3)


def test_a_misspelt_glob_is_pointed_out(project):
    commit_sizes(project, 100)
    commit_size(project, 150, message="Grow\n\nBenchreg-Accept: bnech why")
    assert "'bnech' in the Benchreg-Accept trailer" in compare(project, status=1).err


@pytest.mark.parametrize("command", [["run"], ["compare", "HEAD"]])
def test_the_flag_needs_a_reason_before_anything_is_measured(project, command):
    commit_sizes(project, 100)
    assert "then a reason" in project.benchreg(*command, "--accept", "bench", status=2).err
    assert not project.database.exists()


@pytest.mark.slow
def test_run_reads_unmeasured_commits_and_remembers_what_it_waived(project):
    commit_sizes(project, 100)
    project.benchreg("run")
    commit_size(project, 150, message=TRAILER)
    project.commit()
    assert project.benchreg_json("run").comparison("size")["accepted"] == "it holds more"
    commit_size(project, 200)
    project.benchreg("run", status=1)
    project.benchreg("run", "--accept", "bench once more")
    steps = project.benchreg_json("changes", "--metric", "size").json["changes"]
    assert [step["accepted"] for step in steps] == ["it holds more", "once more"]


def test_uncommitted_changes_leave_no_acceptance(project):
    commit_sizes(project, 100)
    project.benchreg("run")
    project.write("data", "x" * 150)
    project.benchreg("run", "--accept", "* trying")
    assert project.benchreg_json("accept", "--list").json["acceptances"] == []


@pytest.mark.slow
def test_accept_lets_the_same_commit_pass(project):
    commit_sizes(project, 100)
    project.benchreg("run")
    commit_size(project, 150)
    project.benchreg("run", status=1)
    project.benchreg("accept", "HEAD", "--machine", "nowhere", "-m", "why", status=2)
    project.benchreg("accept", "HEAD", "--metric", "cpu_time", "-m", "another metric")
    project.benchreg("run", status=1)
    project.benchreg("accept", "HEAD", "-m", "why")
    assert project.benchreg_json("run").comparison("size")["accepted"] == "why"
    compare(project)
    project.benchreg("accept", "HEAD", "--undo")
    compare(project, status=1)


def test_a_shallow_clone_reads_the_trailers_that_it_has(project):
    commit_sizes(project, 100)
    database = ("--db", project.outside / "history.db")
    project.benchreg("run", *database)
    commit_size(project, 150, message=TRAILER)
    project.clone("--depth", "1")
    assert project.benchreg_json("run", *database).comparison("size")["accepted"]
