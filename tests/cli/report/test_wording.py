"""Every command words a subject, a commit and a change alike."""

import pytest

from support.suites import UNTIMED, commit_size, sized


def test_a_long_subject_is_cut_between_characters(project):
    project.config(sized())
    commit_size(project, 100)
    commit_size(project, 150, message="漢" * 60)
    project.benchreg("run")
    for command in (["bisect", "HEAD~1", "HEAD"], ["history"]):
        text = project.benchreg(*command).out
        assert "漢…" in text and "\\x" not in text


def test_a_commits_name_that_is_no_hash_stays_whole(project):
    names = ["release-1.0.1", "release-1.0.2", "20260131120000"]
    project.write("old.csv", "commit,benchmark,metric,value\n"
                  + "".join(f"{name},b,m,1\n" for name in names))
    project.benchreg("import", "old.csv")
    text = project.benchreg("history").out
    assert all(name in text for name in names)


@pytest.mark.slow
def test_a_regression_too_small_for_a_percentage_is_given_in_its_unit(project):
    project.config(sized(thresholds={**UNTIMED, "size": "0%"}))
    commit_size(project, 1000000)
    commit_size(project, 1000001)
    both = ("HEAD~1", "HEAD")
    project.benchreg("compare", *both, "-o", "result.json", status=1)
    texts = [project.benchreg("compare", *both, "--format", format, status=1).out
             for format in ("text", "markdown", "junit")]
    texts.append(project.benchreg("bisect", *both).out)
    texts.append(project.benchreg("notify", "result.json", "--dry-run", "--format", "slack").out)
    for text in texts:
        assert "+1 B" in text
        assert not any("+0.00%" in line for line in text.splitlines()
                       if "size" in line or line.startswith("  confirm"))
