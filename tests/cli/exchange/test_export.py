"""`export` and `prune`."""

import csv
import io
import random
import re
import statistics
import struct

import pytest

from support.documents import benchmark, exported, merge_runs, metric, run
from support.suites import commit_sizes, untimed


def awkward_runs():
    rng = random.Random(1)
    doubles = [struct.unpack("d", struct.pack("Q", rng.getrandbits(62)))[0] for _ in range(50)]
    edges = [0, -2.5, 1 / 3, 1e-9, 0.1 + 0.2, 123456.000000001, 2.0 ** 62, 1.7976931348623157e308]
    metrics = {
        "cpu_time": metric(*doubles, mode="tandem", solo=metric(*edges)),
        "score": metric(1, 2, unit="points", meter="regex", better="higher", exact=True),
        "cycles": metric(7, unit="count", meter="perf", scope="user", uncounted_share=0.1),
        "lost": {"status": "missing", "reason": "no match", "better": "higher", "meter": "regex"},
    }
    return [
        run("a", "zz-first", benchmark("=1+1", metrics=metrics, caveats=["drift: by: 3%"],
                                       command="a\nb", method="m", sink="pipe", seconds=1 / 7),
            benchmark('say "é", twice', status="timeout", reason="too slow", metrics={}),
            subject="s\x1b", parents=["p", "q"], partial=True, started="2020-01-01T00:00:00Z",
            shard={"index": 2, "count": 3, "suite_size": 9, "digest": "abc"}),
        run("b", "aa-second", started="1970-01-01T00:00:00Z"),
        run("c", None, dirty=True),
    ]


def assert_contains(stored, given):
    if isinstance(given, dict):
        for key, value in given.items():
            assert_contains(stored[key], value)
    elif isinstance(given, list):
        assert len(stored) == len(given)
        for pair in zip(stored, given):
            assert_contains(*pair)
    else:
        assert stored == given


@pytest.mark.parametrize("command", ["merge", "import"])
def test_export_and_back_loses_nothing(project, command):
    acceptances = [{"suite": "s", "benchmark": "b*", "metric": "m", "machine": "", "commit": "c",
                    "reason": "why", "revision": 7}]
    merge_runs(project, *awkward_runs(), acceptances=acceptances)
    first = project.benchreg("export")
    assert_contains(first.json, {"runs": awkward_runs(), "acceptances": acceptances})
    project.benchreg(command, "--db", "copy.db", project.write("all.json", first.out.encode()))
    assert project.benchreg("export", "--db", "copy.db").out == first.out


def test_measured_runs_come_back_whole_too(project):
    commit_sizes(project, 100, 200)
    measured = project.benchreg_json("compare", "HEAD~1", "HEAD", "--mode=tandem", status=1).json
    project.benchreg("export", "-o", project.outside / "all.json")
    project.benchreg("merge", "--db", project.outside / "copy.db", project.outside / "all.json")
    copy = exported(project, "--db", project.outside / "copy.db")
    assert [each["benchmarks"][0]["metrics"] for each in copy] == [
        each["benchmarks"][0]["metrics"] for each in measured["runs"]]
    assert project.benchreg("history", "-v").out == project.benchreg(
        "history", "-v", "--db", project.outside / "copy.db").out


def test_csv_has_every_sample_and_failure_and_names_stay_text(project):
    merge_runs(project, *awkward_runs())
    project.benchreg("export", "-o", "all.csv")
    rows = list(csv.DictReader(io.StringIO((project.path / "all.csv").read_text())))
    given = awkward_runs()[0]["benchmarks"][0]["metrics"]["cpu_time"]
    for mode, samples in (("tandem", given["samples"]), ("solo", given["solo"]["samples"])):
        assert [float(row["value"]) for row in rows if row["benchmark"] == "'=1+1"
                and row["metric"] == "cpu_time" and row["mode"] == mode] == samples
    assert [(row["benchmark"], row["metric"], row["status"]) for row in rows
            if not row["value"]] == [("'=1+1", "lost", "missing"),
                                     ('say "é", twice', "", "timeout")]
    assert list(dict.fromkeys(row["commit"] for row in rows)) == ["zz-first", "aa-second", ""]


def test_filters(project):
    merge_runs(project, run("1", "abc1", benchmark("x"), benchmark("y")),
               run("2", "abd2", machine="pi"), run("3", "abd2", suite="other"))

    def ids(*flags):
        return [each["id"] for each in exported(project, *flags)]

    assert ids("--machine=pi") == ["2"] and ids("--suite=other") == ["3"]
    assert ids("--commit=abc") == ["1"] and ids("-n", "1") == ["2", "3"]
    ((only,),) = [each["benchmarks"] for each in exported(project, "y")]
    assert (only["name"], only["position"]) == ("y", 2)
    for flag, said in (("--commit=ab", "give more"), ("--commit=f", "no run of 'f'"),
                       ("--suite=othre", "did you mean 'other'"), ("--format=xml", "bencher")):
        assert said in project.benchreg("export", flag, status=2).err


def test_benchers_format_is_one_commit_with_latency_in_nanoseconds(project):
    first, second = project.commit(), project.commit()

    def timed(identity, commit, *seconds, **keys):
        metrics = {"wall_time": metric(*seconds), "max_rss": metric(4096, unit="bytes")}
        return run(identity, commit, benchmark(metrics=metrics),
                   benchmark("broken", status="failed", metrics={}), **keys)

    merge_runs(project, timed("2", second, 0.5, 0.1, 0.3, 0.2, 0.4), timed("1", first, 9),
               timed("dirty", second, 7, dirty=True))
    assert project.benchreg("export", "--format=bencher").json == {"bench": {
        "latency": {"value": 3e8, "lower_value": 2e8, "upper_value": 4e8},
        "max_rss": {"value": 4096}}}
    older = project.benchreg("export", "--format=bencher", "--commit=HEAD~1").json
    assert older["bench"]["latency"] == {"value": 9e9}
    merge_runs(project, timed("pi", second, 2, machine="pi"))
    assert "--machine" in project.benchreg("export", "--format=bencher", status=2).err
    assert project.benchreg("export", "--format=bencher", "--machine=pi").json["bench"][
        "latency"] == {"value": 2e9}


@pytest.mark.parametrize("command", [
    ["export"], ["export", "--format=bencher"], ["history"], ["changes"], ["accept", "--list"],
    ["doctor"], ["stat"], ["versus", "true"], ["init", "--force"], ["watch", "--status"],
    ["merge", "--db", "other.db"], ["import", "--db", "other.db"]], ids=" ".join)
def test_no_history_is_ever_written_over(project, command):
    merge_runs(project, run("r", "c"))
    operands = ["true"] * (command[0] in ("stat", "versus", "merge", "import"))
    outcome = project.benchreg(*command, "-o", project.database, *operands, status=2)
    assert "is a database" in outcome.err
    assert len(exported(project)) == 1


def test_nor_is_one_that_the_same_command_starts(project):
    outcome = project.benchreg("versus", "--db", "new.db", "-o", "new.db", "true", "true", status=2)
    assert "is a database" in outcome.err


def test_a_full_disk_is_an_error(project):
    merge_runs(project, run("r", "c"))
    assert "No space" in project.benchreg("export", "-o", "/dev/full", status=2).err


@pytest.fixture
def samples(project):
    """Thirty commits with a step, ten years old but for the 6th to the 10th."""
    rng = random.Random(2)
    samples = [[rng.gauss(1 + (index > 14), 0.01) for _ in range(200 + index % 2)]
               for index in range(30)]
    merge_runs(project, *(run(f"r{index}", f"c{index}", benchmark(cpu_time=values),
                              started=f"{2999 if 5 <= index < 10 else 2010}-01-01T00:00:00Z")
                          for index, values in enumerate(samples)))
    return samples


def cpu_times(project):
    return [each["benchmarks"][0]["metrics"]["cpu_time"] for each in exported(project)]


def test_prune_keeps_every_point_and_a_merge_brings_the_samples_back(project, samples):
    def shown():
        return [project.benchreg("history").out, project.benchreg_json("changes").json]

    before, size = shown(), project.database.stat().st_size
    assert before[1]["changes"]
    project.benchreg("export", "-o", "whole.json")
    assert "from 27 runs" in project.benchreg("prune", "--keep", "3").out
    assert shown() == before and project.database.stat().st_size < size
    pruned = cpu_times(project)
    assert [each["samples"] for each in pruned[27:]] == samples[27:]
    for thin, values in zip(pruned[:27], samples):
        assert thin["pruned"] and len(thin["samples"]) <= 4 and set(thin["samples"]) < set(values)
        assert (thin["count"], thin["mean"], thin["stddev"], thin["median"]) == pytest.approx(
            (len(values), statistics.fmean(values), statistics.stdev(values),
             statistics.median(values)))
    assert "Nothing to prune" in project.benchreg("prune", "--keep", "3").out

    project.benchreg("export", "-o", "pruned.json")
    project.benchreg("merge", "--db", "copy.db", "pruned.json")
    assert exported(project, "--db", "copy.db") == exported(project)
    assert "27 completed" in project.benchreg("merge", "whole.json", "pruned.json").out
    assert project.benchreg("export").out == (project.path / "whole.json").read_text()


def test_a_dry_run_changes_nothing_and_tells_the_truth(project, samples):
    before = project.database.read_bytes()
    flags = ("--keep", "10", "--older-than", "30")
    promised = project.benchreg("prune", "--dry-run", *flags).out
    assert project.database.read_bytes() == before
    project.benchreg("prune", *flags)
    after = cpu_times(project)
    gone = sum(map(len, samples)) - sum(len(each["samples"]) for each in after)
    assert f"Would remove {gone:,} samples from 15 runs" in promised
    assert [index for index, each in enumerate(after) if "pruned" in each] == [
        *range(5), *range(10, 20)]


def test_prune_spares_recent_commits_of_each_machine_and_what_was_not_named(project, samples):
    assert "Nothing to prune" in project.benchreg("prune").out
    many = tuple(range(9))
    merge_runs(project, *(run(f"pi{n}", f"c{n}", benchmark("x", many), benchmark("y", many),
                              machine="pi") for n in range(2)))
    assert re.match("Removed 6 samples from 1 run", project.benchreg("prune", "--keep=1", "y").out)
    assert "whole number" in project.benchreg("prune", "--keep=-1", status=2).err


def test_pruned_rounds_are_not_paired(project):
    commit_sizes(project, 100)
    project.write("data", "x" * 200)  # between commits, a chance step in time would keep the rounds
    project.benchreg("compare", "HEAD", "-r", "6", status=1)
    project.benchreg("prune", "--keep=0")
    outcome = project.benchreg_json("compare", "--stored", "HEAD", status=1)
    assert outcome.comparison("size")["mode"] == "history" and "pruned" in outcome.err


def test_csv_imports_to_the_same_series_and_adds_nothing_to_its_source(project, samples):
    before = project.benchreg("export").out
    project.benchreg("export", "-o", "all.csv")
    project.benchreg("import", "all.csv")
    assert project.benchreg("export").out == before
    project.benchreg("import", "--db", "copy.db", "all.csv")
    assert project.benchreg_json("changes", "--db", "copy.db").json["changes"] == (
        project.benchreg_json("changes").json["changes"]) != []


def test_chosen_benchmarks_keep_the_order_of_their_run(project):
    project.config(*(untimed(name=name) for name in "cab"))
    project.benchreg("run")
    (only,) = project.benchreg_json("export", "[bc]").json["runs"]
    assert [each["name"] for each in only["benchmarks"]] == ["c", "b"]
