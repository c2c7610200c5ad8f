"""Along which commits a series runs. Each history has one step, which `changes` must place."""

import pytest

from support.documents import benchmark, exported, merge_runs, run, write_document

HALF = 6


def sized(commit, size, parent=None, **keys):
    metrics = {"size": {"unit": "bytes", "meter": "file_size", "exact": True, "samples": [size]}}
    return run(f"{commit}-{size}-{keys.get('machine')}", commit,
               benchmark(metrics=metrics, caveats=keys.pop("caveats", [])),
               parents=[parent] if parent else [], **keys)


def stepped(commits, linked=True):
    return [sized(commit, 100 if index < HALF else 200, parent if linked else None)
            for index, (commit, parent) in enumerate(zip(commits, [None, *commits]))]


def steps(project, *arguments, **options):
    changes = project.benchreg_json("changes", *arguments, **options).json["changes"]
    return [(change["commit"], round(change["change"], 2)) for change in changes]


def listed(project, **options):
    outcome = project.benchreg_json("history", "--db", project.database, **options)
    return list(dict.fromkeys(each["commit"] for each in outcome.json["runs"]))


@pytest.fixture
def commits(project):
    """Their dates run backwards."""
    return [project.commit(env={f"GIT_{role}_DATE": f"{2020 - index}-01-01T00:00:00Z"
                                for role in ("AUTHOR", "COMMITTER")}) for index in range(2 * HALF)]


def test_ancestry_decides_whatever_the_dates_and_the_order_of_storing(project, commits):
    runs = stepped(commits)
    merge_runs(project, *runs[::-2], *runs[::2])
    assert steps(project) == [(commits[HALF], 1)]
    assert steps(project, "--db", project.database, cwd=project.outside) == [(commits[HALF], 1)]
    assert listed(project) == listed(project, cwd=project.outside) == commits


def test_other_branches_dirty_trees_and_throttled_runs_are_no_points(project, commits):
    project.git("checkout", "-q", "-b", "topic", commits[2])
    topic = [project.commit(message=f"topic {number}") for number in range(4)]
    project.git("checkout", "-q", "main")
    project.git("merge", "-q", "--no-ff", "-m", "merge", "topic")
    gone = [f"{number}" * 40 for number in range(1, 6)]
    merge_runs(project, *stepped(commits), *(sized(commit, 900) for commit in topic),
               *(sized(commit, 900, parent) for parent, commit in zip(gone, gone[1:])),
               *(sized(commit, 901, dirty=True) for commit in commits[8:]),
               *(sized(commit, 902, caveats=["throttled: hot"]) for commit in commits[8:]))
    assert steps(project) == [(commits[HALF], 1)]
    text = project.benchreg("history").out
    assert text.count("not on this branch") == 4 and text.count("throttled") == 4


def test_a_shallow_clone_keeps_the_history_beyond_its_edge(project, commits):
    runs = stepped(commits)
    project.clone("--depth", "1")
    merge_runs(project, *runs[:3], *runs[4:], sized("f" * 40, 900, commits[9]))
    assert steps(project) == [(commits[HALF], 1)]


def test_what_watch_fetched_continues_the_line(project, commits):
    merge_runs(project, *stepped(commits))
    project.git("checkout", "-q", "--detach", commits[3])
    assert steps(project) == []
    project.git("update-ref", "refs/benchreg/watch/origin/main", commits[-1])
    assert steps(project) == [(commits[HALF], 1)]
    assert "not on this branch" not in project.benchreg("history").out


def test_commits_that_git_lacks_keep_their_place_among_those_it_has(project, commits):
    mixed = [*commits[:HALF], "lost-b", "lost-a", *commits[HALF + 2:]]
    merge_runs(project, *stepped(mixed, linked=False))
    assert steps(project) == [("lost-b", 1)]
    assert listed(project) == mixed


def test_a_files_order_survives_export_and_merge(project):
    names = [f"build {number}" for number in range(2 * HALF, 0, -1)]
    sparse = write_document(project, "sparse.json",
                            *(sized(name, 5, machine="pi") for name in names[::5]))
    project.benchreg("merge", "--db", "first.db", sparse,
                     write_document(project, "all.json", *stepped(names, linked=False)))
    project.benchreg("export", "--db", "first.db", "-o", "exported.json")
    project.benchreg("merge", "exported.json")
    assert steps(project) == [(names[HALF], 1)]
    assert listed(project) == names


def test_parents_that_form_a_loop_are_survived(project):
    merge_runs(project, sized("a", 1, "b"), sized("b", 1, "a"), sized("c", 1, "c"))
    assert steps(project) == [] and len(exported(project)) == 3


def test_a_run_deleted_by_hand_leaves_the_series(project, commits):
    merge_runs(project, *stepped(commits))
    project.shell("/usr/bin/python3", "-c", f"""if True:
        import sqlite3
        sqlite3.connect({str(project.database)!r}).executescript(
            "PRAGMA foreign_keys = ON; DELETE FROM runs WHERE uid LIKE '%-200-%'")""")
    assert steps(project) == [] and project.sql("SELECT count(*) FROM points") == [(HALF,)]
