"""What `import` does to a history: commits, all or nothing, repeats, and our own exports."""

import gzip
import os
import subprocess

import pytest

from support.importing import read, save, stored

HEADER = "commit,benchmark,metric,value,unit\n"
GO = "BenchmarkA 9 250 ns/op\n"


def table(*commits, unit="s"):
    return HEADER + "".join(f"{commit},b,m,{value},{unit}\n"
                            for value, commit in enumerate(commits, 1))


def add(project, content, *flags, status=0):
    return project.benchreg("import", *flags, save(project, content), status=status)


def export(project, *flags):
    return project.benchreg("export", *flags).out


def test_commits_unknown_to_git_keep_their_order_with_no_repository(project):
    assert "3 samples in 3 runs, read as CSV; 3 runs added" in add(project, table(9, 10, "a b")).out
    add(project, table("0"))
    add(project, GO, "--commit", "v0.1")
    assert stored(project).commits == ["9", "10", "a b", "0", "v0.1"]


def test_a_second_import_changes_nothing_however_the_file_was_saved(project):
    content = table("c1", "c2") + "c1,other,m,5,s\n"
    add(project, content)
    before = export(project)
    lines = content.splitlines(keepends=True)
    for again in (content, content.replace("\n", "\r\n"), "".join([HEADER, lines[3], *lines[1:3]])):
        assert "2 runs were stored already" in add(project, again).out
        assert export(project) == before


def test_a_file_that_has_grown_adds_only_its_new_commits(project):
    add(project, table("c1", "c2"))
    assert "1 run added; 2 runs were stored already" in add(project, table("c1", "c2", "c3")).out
    assert stored(project).samples == {("b", "m"): [1, 2, 3]}


def test_one_bad_line_or_file_leaves_the_history_as_it_was(project):
    add(project, table("c0"))
    before = export(project)
    good = save(project, table("c1", "c2"), "good.csv")
    bad = save(project, table("c3", "c4") + "c5,b,m,oops,s\n", "bad file.csv")
    for paths in ([bad], [good, bad], [good, "absent.csv"], [good, "."]):
        project.benchreg("import", *paths, status=2)
        assert export(project) == before
    assert "bad file.csv: read as CSV: line 4" in project.benchreg("import", bad, status=2).err


def test_a_dry_run_shows_the_values_and_makes_no_database(project):
    assert "250.0 ns" in add(project, GO, "--dry-run", "--commit", "v1").out
    assert not project.database.parent.exists()


def test_a_unit_is_one_unit_however_its_accents_are_encoded(project):
    composed, decomposed = "requ\u00eates", "reque\u0302tes"
    add(project, HEADER + f"c1,b,m,1,{composed}\nc2,b,m,2,{decomposed}\n")
    add(project, table("c3", unit=decomposed))
    assert "stored already" in add(project, table("c3", unit=composed)).out
    units = [run["benchmarks"][0]["metrics"]["m"]["unit"] for run in stored(project).runs]
    assert units == [composed] * 3


def test_a_unit_is_converted_or_refused_across_imports_too(project):
    add(project, HEADER + "c1,b,m,990,us\n")
    add(project, HEADER + "c2,b,m,1.25,ms\n")
    assert "and in 's' in the history" in add(project, table("c3", unit="ticks"), status=2).err
    assert stored(project).samples == {("b", "m"): [0.00099, 0.00125]}
    add(project, table("c3", unit="ticks"), "--suite", "afresh")


def test_a_direction_can_be_corrected_and_is_then_remembered(project):
    content = HEADER + "".join(f"c{i},b,wins,{100 if i < 15 else 50},\n" for i in range(30))

    def verdicts():
        return [step["verdict"] for step in project.benchreg_json("changes").json["changes"]]

    assert "lower is assumed" in add(project, content).err
    assert verdicts() == ["improvement"]
    assert "30 runs' directions corrected" in add(project, content, "--better", "higher").out
    assert verdicts() == ["regression"]
    assert "assumed" not in add(project, content + "c30,b,wins,50,\n").err
    assert verdicts() == ["regression"]
    assert stored(project).commits == [f"c{i}" for i in range(31)]


def test_commits_that_git_knows_get_their_hashes_and_their_ancestry(project):
    first, second, third = (project.commit(message=f"step {i}") for i in range(3))
    project.git("tag", "-a", "-m", "release", "v1", first)
    add(project, table(third, second[:8], "v1"))
    history = stored(project)
    assert history.commits == [first, second, third]
    assert history.samples == {("b", "m"): [3, 2, 1]}
    assert (history.runs[1]["parents"], history.runs[1]["subject"]) == ([first], "step 1")


def test_a_short_name_is_a_hash_only_among_hashes(project):
    commit = project.commit()
    assert read(project, table(commit[:4], "HEAD")).commits == [commit, commit]
    odd = [commit[:4], "c0002", "--all", ":/change", "@{u}", "a b"]
    imported = read(project, table(*odd))
    assert imported.commits == odd
    assert "git does not know 6 of its commits" in imported.err


def test_a_file_with_no_commit_is_of_head_or_of_the_flag(project):
    assert "joins no series" in read(project, GO).err
    first, second = project.commit({"code": 1}), project.commit({"code": 2})
    assert read(project, GO).commits == [second]
    assert read(project, GO, "--commit", "HEAD~1").commits == [first]
    assert read(project, "benchmark,metric,value\nb,m,1\n", "--commit", first).commits == [first]
    assert "git does not know 'mian'" in read(project, GO, "--commit", "mian").err
    project.write("code", "3")
    dirty = read(project, GO)
    assert dirty.runs[0]["dirty"] and "--commit HEAD" in dirty.err
    assert not read(project, GO, "--commit", "HEAD").runs[0]["dirty"]


def test_imported_results_can_be_compared(project):
    for nanoseconds in (100, 101, 99, 100, 101, 100, 200):
        project.commit()
        add(project, f"BenchmarkA 9 {nanoseconds} ns/op\n", "--commit", "HEAD")
    outcome = project.benchreg_json("compare", "--stored", "HEAD~1", "HEAD", status=1)
    assert outcome.comparison("wall_time")["change"] == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize("thresholds, gates", [
    ([], {"wall_time": 0.05, "m": 0.02}),
    (["10%"], {"wall_time": 0.1, "m": 0.1}),
    (["m=3%", "10%"], {"wall_time": 0.1, "m": 0.03}),
    (["off"], {}),
])
def test_a_bare_threshold_moves_every_imported_gate_in_each_command(project, thresholds, gates):
    content = HEADER
    for value in [100] * 8 + [200]:
        commit = project.commit()
        content += "".join(f"{commit},b,{metric},{value},{unit}\n" * 3 for metric, unit in (
            ("wall_time", "s"), ("m", "s"), ("branches", "count")))
    add(project, content)
    flags = [f"--threshold={threshold}" for threshold in thresholds]
    compared = project.benchreg_json("compare", "--stored", "HEAD~1", "HEAD", *flags,
                                     status=1 if gates else 0).json["comparisons"]
    changes = project.benchreg_json("changes", *flags).json["changes"]
    for found in (compared, changes):
        assert {each["metric"]: each["threshold"] for each in found if each["gated"]} == gates


@pytest.mark.parametrize("command", [["compare", "--stored", "HEAD~1", "HEAD"], ["changes"]])
def test_a_threshold_that_names_no_stored_metric_is_not_passed_over(project, command):
    add(project, HEADER + "".join(f"{project.commit()},b,latency,1,s\n" for _ in range(2)))
    assert "did you mean 'latency'" in project.benchreg(*command, "--threshold=latncy=9%").err
    for threshold in ("latency=9%", "9%"):
        assert "no effect" not in project.benchreg(*command, "--threshold", threshold).err


def test_standard_input(project):
    for content in (table("c1"), None):
        content = content or export(project)
        process = project.start("import", "-", stdin=subprocess.PIPE)
        process.communicate(content.encode())
        assert process.returncode == 0
    assert stored(project).commits == ["c1"]


@pytest.mark.parametrize("start, size, message", [(HEADER, (1 << 30) + 1, "1024 MiB"),
                                                  ('{"results"', (256 << 20) + 1, "256 MiB")])
def test_a_file_past_the_limit_is_not_read(project, start, size, message):
    path = save(project, start)
    os.truncate(path, size)
    assert f"past the limit of {message}" in project.benchreg("import", path, status=2).err


def measure(project):
    size = {"size": {"file_size": "code"}, "gone": {"file_size": "absent"},
            "rate": {"regex": "([0-9.]+)", "better": "higher", "unit": "ms"}}
    project.config({"name": '=1+1, "a";b', "command": "echo 0.1", "metrics": size},
                   {"name": "broken", "command": "false"}, runs=2, warmup=0)
    for code in ("a", "bb"):
        project.commit({"code": code})
        project.benchreg("run", "--no-confirm", status=3)
    add(project, table("c2", "c1"))


@pytest.mark.slow
def test_our_own_exports_come_back_whole(project):
    measure(project)
    document = export(project)
    forms = [("json", bytes), ("json", gzip.compress), ("csv", bytes)]
    for index, (form, pack) in enumerate(forms):
        content = export(project, "--format", form)
        copy = ("--db", project.outside / f"{index}.db")
        add(project, pack(content.encode()), *copy)
        assert export(project, "--format", form, *copy) == content
        assert stored(project, *copy).samples == stored(project).samples
        assert "4 runs were stored already" in add(project, content).out
        assert export(project) == document


def test_our_bencher_export_comes_back(project):
    add(project, {"a": {"latency": {"value": 1500}, "cpu_time": {"value": 0.5},
                        "throughput": {"value": 7}}}, "--commit", "v1")
    again = read(project, export(project, "--format", "bencher"))
    for metric in ("latency", "cpu_time", "throughput"):
        assert again.facts("a", metric) == stored(project).facts("a", metric)
