"""`merge`: any order and any number of times, whole or not at all."""

import copy
import gzip
import json
import random
import signal
import subprocess

import pytest

from support.documents import benchmark, exported, merge_runs, metric, run, write_document
from support.suites import commit_sizes


def random_runs(rng):
    """Two machines, whose clocks disagree, along commits of which some name no parent."""
    runs = []
    for index in range(24):
        for machine in rng.sample(["pi", "x86"], rng.randint(1, 2)):
            level = 1 + (index >= 12)
            benchmarks = [benchmark(name, [level + rng.random() / 50 for _ in range(6)])
                          for name in ("zip", "alpha", "=mid")]
            if rng.random() < 0.3:
                twin = benchmarks[0]["metrics"]["cpu_time"]
                benchmarks[0]["metrics"] = {"cpu_time": metric(3, 4, mode="tandem", solo=twin),
                                            "max_rss": metric(4096, unit="bytes")}
            runs.append(run(f"{rng.getrandbits(32):x}", f"c{index}", *benchmarks, machine=machine,
                            parents=[f"c{index - 1}"] if index % 5 else [],
                            started=f"2020-01-{1 + index + rng.randint(0, 1):02}T00:00:00Z"))
    return runs


def lesser_copy(rng, whole):
    """As a filter, an interruption, a failure later on or another tool would leave it."""
    lesser = copy.deepcopy(whole)
    lesser["partial"] = rng.random() < 0.3
    lesser["subject"] = rng.choice([None, "", "one", "two", "three"])
    lesser["benchmarks"] = [kept for kept in lesser["benchmarks"] if rng.random() < 0.7]
    for kept in lesser["benchmarks"]:
        fate = rng.random()
        if fate < 0.3:
            del kept["metrics"]["cpu_time"]["samples"][rng.randint(1, 5):]
        elif fate < 0.4:
            kept["caveats"] = [f"drift: by {rng.randint(1, 2)}%"]
        elif fate < 0.5:
            kept["metrics"]["cpu_time"]["samples"].reverse()
        elif fate < 0.53:
            kept.update(status="failed", reason="it crashed", metrics={})
    return lesser


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_merging_is_commutative_associative_and_idempotent(project, seed):
    rng = random.Random(seed)
    runs = random_runs(rng)

    def merged(name, *inputs):
        project.benchreg("merge", "--db", name, *inputs)
        return name

    def shown(database):
        return [project.benchreg(*command, "--db", database).out for command in (
            ["export"], ["export", "--format=csv"], ["history", "-v", "-n", "0"],
            ["changes", "--format=json"])]

    a, b, c = (write_document(
        project, f"{name}.json", *(lesser_copy(rng, each) for each in runs if rng.random() < 0.8),
        acceptances=[{"benchmark": "zip", "commit": "c12", "revision": rng.randint(1, 2),
                      "reason": rng.choice([None, "wanted", "planned"])}]) for name in "abc")
    b = merged("b.db", b)
    project.benchreg("prune", "--db", b, "--keep", "5")

    expected = shown(merged("abc.db", a, b, c))
    assert json.loads(expected[-1])["changes"]
    for number, order in enumerate([(c, b, a), (b, a, c), (a, c, b)]):
        assert shown(merged(f"order{number}.db", *order)) == expected
    assert shown(merged("left.db", merged("ab.db", a, b), c)) == expected
    project.benchreg("export", "--db", merged("bc.db", b, c), "-o", "bc.json")
    assert shown(merged("right.db", a, "bc.json")) == expected
    again = project.benchreg_json("merge", "--db", "abc.db", c, a, b, "left.db", "bc.json").json
    assert again["added"] == again["completed"] == again["acceptances"] == 0 < again["known"]
    assert shown("abc.db") == expected


def test_a_filtered_or_interrupted_copy_yields_to_the_whole_run(project):
    whole = run("r", "c", benchmark("z", (1, 2, 3)), benchmark("a", (4, 5)))
    merge_runs(project, run("r", "c", benchmark("a", (4,)), partial=True))
    assert "1 completed" in merge_runs(project, whole).out
    assert "1 already there" in merge_runs(project, run("r", "c", benchmark("z", (1,)))).out
    (stored,) = exported(project)
    assert not stored["partial"]
    assert [(each["name"], each["metrics"]["cpu_time"]["samples"])
            for each in stored["benchmarks"]] == [("z", [1, 2, 3]), ("a", [4, 5])]


def test_a_later_copy_wins_though_it_dropped_some_rounds(project):
    merge_runs(project, run("r", "c", benchmark(cpu_time=(7, 8), seconds=9)),
               run("r", "c", benchmark(cpu_time=(1, 2, 3), seconds=4)))
    assert exported(project)[0]["benchmarks"][0]["metrics"]["cpu_time"]["samples"] == [7, 8]


def test_a_withdrawn_acceptance_is_not_revived(project):
    accepted = {"suite": "", "benchmark": "b*", "metric": "", "machine": "", "commit": "c",
                "reason": "wanted", "revision": 1}
    withdrawn = {**accepted, "reason": None, "revision": 2}
    for acceptance, standing in ((accepted, accepted), (withdrawn, withdrawn),
                                 (accepted, withdrawn)):
        merge_runs(project, acceptances=[acceptance])
        assert project.benchreg("export").json["acceptances"] == [standing]


def test_a_merged_run_is_a_baseline_and_a_verdict_is_not_passed_on(project):
    first, second = commit_sizes(project, 100, 200)
    project.git("checkout", "-q", first)
    project.benchreg("run", "--db", project.outside / "lab.db")
    project.git("checkout", "-q", second)
    project.benchreg("merge", project.outside / "lab.db")
    project.benchreg("run", "--no-confirm", "-o", project.outside / "result.json", status=1)
    assert "0 runs added" in project.benchreg("merge", project.outside / "result.json").out


def test_twelve_merges_at_once_lose_nothing(project):
    files = [write_document(project, f"{n}.json", run("shared", "c", benchmark(f"b{n}")),
                            run(f"own{n}", "c")) for n in range(12)]
    for process in [project.start("merge", path) for path in files]:
        project.finish(process)
    runs = {each["id"]: each for each in exported(project)}
    assert len(runs) == 13 and len(runs["shared"]["benchmarks"]) == 12


def test_merging_the_history_into_itself_changes_nothing(project):
    merge_runs(project, run("r", "c"))
    before = exported(project)
    project.benchreg("merge", project.database)
    assert exported(project) == before


@pytest.mark.parametrize("save", [
    lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(),
    lambda text: gzip.compress(text.encode()),
    lambda text: json.dumps(json.loads(text), sort_keys=True, separators=",:").encode(),
], ids=["bom-crlf", "gzip", "sorted-keys"])
def test_a_document_as_other_tools_save_it_is_the_same(project, save):
    awkward = benchmark('a "}]\\ é' + "x" * 70000)
    merge_runs(project, run("r", "c", awkward), run("s", "d"))
    path = project.write("saved", save(project.benchreg_json("history").out))
    with path.open("rb") as piped:
        project.benchreg("merge", "--db", "piped.db", "-", stdin=piped)
    project.benchreg("merge", "--db", "named.db", path)
    assert exported(project, "--db=piped.db") == exported(project, "--db=named.db") == exported(
        project)


def document_of(*runs, **keys):
    return json.dumps({"schema": 1, **keys, "runs": [run("fine", "c"), *runs]}).encode()


@pytest.mark.parametrize("content, said", [
    (b"", "it is empty"),
    (b"commit,value\n", "`import` reads other formats"),
    (b'{"results": []}', "not a result document"),
    (b"PK\3\4rest", "zip archive"),
    (document_of().decode().encode("utf-16")[:-1], "UTF-16"),
    (document_of()[:-20], "cut short"),
    (gzip.compress(document_of())[:-20], "unexpected end of file"),
    (document_of() * 2, "more follows"),
    (document_of(schema=2), "newer benchreg"),
    (document_of(run("r", "c", benchmark(cpu_time=(float("nan"),)))), "line 1: it is not valid"),
    (document_of(run("r", "c", benchmark(cpu_time=("1",)))),
     "runs[1]: benchmarks[0]: metric 'cpu_time': 'samples' must be an array of numbers"),
    (document_of(run("r", "c", benchmark(cpu_time=()))), "no raw samples"),
    (document_of(run("r", "c", benchmark(), benchmark())), "different name"),
    (document_of(run("r", "c", benchmark(status="fine"))), "one of ok, failed, timeout"),
    (document_of(run("", "c")), "'id' must be given"),
    (document_of(run("r", "c", shard={"index": 3, "count": 2})), "from 1 to the count"),
    (document_of(run("r", "c", order=-1)), "'order' must be a whole number"),
    (document_of(run("kept", "c", machine="other")), "stored with another machine"),
    (document_of(kind="compare"), "lacks the runs"),
    (b'{"schema": 1, "runs": [' + b"[" * 100000 + b"]" * 100000 + b"]}", "not valid JSON"),
    (b"SQLite format 3\0" + bytes(200), "not a database"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_a_bad_input_is_named_and_nothing_is_merged(project, content, said):
    merge_runs(project, run("kept", "c"))
    good = write_document(project, "good.json", run("good", "c"))
    refusal = project.benchreg("merge", good, project.write("bad", content), status=2).err
    assert said in refusal and "bad" in refusal
    assert [each["id"] for each in exported(project)] == ["kept"]


def test_a_missing_input_starts_no_history(project):
    assert "typo.db" in project.benchreg("merge", "typo.db", status=2).err
    assert "folder" in project.benchreg("merge", project.outside, status=2).err
    assert not list(project.path.iterdir())


def test_a_signal_leaves_nothing_merged(project):
    merge_runs(project, run("kept", "c"))
    process = project.start("merge", "-", stdin=subprocess.PIPE)
    process.stdin.write(document_of()[:-2] + b"," + b" " * 300000)
    process.stdin.flush()
    process.send_signal(signal.SIGTERM)
    project.finish(process, 128 + signal.SIGTERM)
    assert [each["id"] for each in exported(project)] == ["kept"]
