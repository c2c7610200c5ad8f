"""Every command words a subject, a commit and a change alike."""

from support.suites import commit_size, sized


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
