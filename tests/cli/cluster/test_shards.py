"""--shard, and the one verdict that `merge` makes of shards."""

import csv
import json
import random
import re
import signal
import xml.etree.ElementTree as xml

import pytest

from support.project import wait_until
from support.shards import NAMES, commit_suite, measured, verdicts
from support.suites import Tally, sized, untimed

COMPARE = ("compare", "HEAD~1", "HEAD")
BASE_LINE = re.compile(r"base  [0-9a-f]{10}")


def shard(project, which, *flags, machine="here", command=COMPARE, status=(0, 1)):
    path = project.outside / f"{len(list(project.outside.glob('*.json')))}.json"
    project.benchreg(*command, "--shard", which, "--machine", machine, "-o", path, "--db",
                     project.outside / f"{machine}.db", *flags, status=status)
    return path


def shards(project, count, *flags, **options):
    return [shard(project, f"{index}/{count}", *flags, **options) for index in range(1, count + 1)]


def load(path):
    return json.loads(path.read_text())


def edited(path, change):
    document = load(path)
    for run in document["runs"]:
        change(run)
    path.write_text(json.dumps(document))
    return path


def moved(path, machine, fingerprint=None):
    """A copy of a shard, as if another machine had measured it."""
    document = load(path)
    for run in document["runs"]:
        run.update(id=f"{run['id']}-{machine}", sitting=f"{run['sitting']}-{machine}")
        run["machine"].update(name=machine, fingerprint=fingerprint or machine)
    for row in document["comparisons"]:
        row["machine"] = machine
    copy = path.with_name(f"{path.stem}-{machine}.json")
    copy.write_text(json.dumps(document))
    return copy


def refusal(project, *arguments):
    outcome = project.benchreg("merge", *arguments, status=2)
    assert outcome.out == ""
    return outcome.err


def split(project, count, *flags):
    return [measured(load(path)) for path in shards(project, count, *flags, command=["run"])]


@pytest.mark.parametrize("seed", range(3))
def test_each_benchmark_is_in_one_shard_and_the_shards_are_even(project, seed):
    draw = random.Random(seed)
    names = [f"b{draw.randrange(10**9)}" for _ in range(draw.randint(5, 12))]
    project.config(*(untimed(name=name, runs=1) for name in names))
    parts = split(project, draw.randint(2, 4))
    assert sorted(sum(parts, [])) == sorted(names)
    assert max(map(len, parts)) - min(map(len, parts)) <= 1


def test_the_split_is_fixed_and_a_benchmark_added_at_the_end_moves_no_other(project):
    project.config(*(untimed(name=name) for name in "cab"))
    assert split(project, 2) == [["c", "b"], ["a"]]
    project.config(*(untimed(name=name) for name in "cabA"))
    assert split(project, 2) == [["c", "b"], ["a", "A"]]
    assert split(project, 2, "--filter", "[ab]") == [["a"], ["b"]]


def test_budgets_are_balanced(project):
    project.config(*(untimed(name=name) for name in "abc"), untimed(name="long", budget="90s"))
    assert split(project, 2) == [["long"], ["a", "b", "c"]]


@pytest.mark.parametrize("which, message", [
    ("0/2", "count from 1/2 to 2/2"), ("3/2", "no shard 3/2"), ("1", "I/N"), ("1/0", "I/N"),
    ("a/b", "I/N"), ("1/2/3", "I/N"), ("/2", "I/N"), ("-1/2", "I/N"), ("1/1001", "at most 1000")])
def test_a_bad_shard_is_refused(project, which, message):
    project.config(untimed())
    assert message in project.benchreg("run", f"--shard={which}", status=2).err


def test_what_is_stored_is_not_split(project):
    commit_suite(project)
    assert "--stored" in project.benchreg(*COMPARE, "--stored", "--shard", "1/2", status=2).err


@pytest.mark.slow
def test_shards_give_the_verdicts_of_one_machine_and_one_notification(project, receiver):
    base, head = commit_suite(project, notify=[{"url": receiver.url, "when": "always"}])
    files = shards(project, 3)
    assert [[run["commit"] for run in load(path)["runs"]] for path in files] == [[base, head]] * 3
    assert not receiver.requests
    joint = project.benchreg_json("merge", *reversed(files), files[0], status=1).json
    (request,) = receiver.requests
    alone = project.benchreg_json(*COMPARE, "--no-notify", "--db", project.outside / "alone.db",
                                  status=1).json
    assert verdicts(joint) == verdicts(request.json["data"]) == verdicts(alone)
    assert joint["verdict"] == "regression" and len(joint["runs"]) == 6


def test_the_joint_verdict_comes_in_every_format(project):
    commit_suite(project)
    files = [shard(project, "1/2", machine="left"), shard(project, "2/2", machine="right")]

    def report(name):
        return project.benchreg("merge", *files, "--format", name, status=1).out

    for page in report("text"), report("markdown"):
        assert "regression: b size +50" in page.replace("\\", "") and "on left, right" in page
        assert len(BASE_LINE.findall(page)) == 1
    rows = [row for row in csv.DictReader(report("csv").splitlines()) if row["gated"] == "true"]
    assert {row["benchmark"]: row["machine"] for row in rows} == {
        "a": "left", "b": "right", "c": "left", "d": "right", "e": "left"}
    suite = xml.fromstring(report("junit"))[0]
    assert (suite.get("tests"), suite.get("failures")) == ("6", "1")  # the sixth is the mean
    stored = project.benchreg_json("history").json["runs"]
    assert {(run["machine"]["name"], benchmark["name"]) for run in stored
            for benchmark in run["benchmarks"]} == {(row["machine"], row["benchmark"])
                                                    for row in rows}


def test_merging_needs_no_repository_or_config(project, receiver):
    commit_suite(project)
    project.benchreg("merge", *shards(project, 2), "--webhook", receiver.url, cwd=project.outside,
                     status=1)
    assert len(receiver.requests) == 1


def test_a_failure_in_one_shard_is_the_verdict(project):
    project.config(sized(name="good"), sized(command="test ! -e broken", name="bad"))
    project.commit({"data": "x"})
    project.commit({"data": "xx", "broken": ""})
    outcome = project.benchreg("merge", *shards(project, 2, status=(1, 3)), status=3)
    assert "failed: bad" in outcome.out


@pytest.mark.parametrize("command", [COMPARE, ["run"]])
def test_an_empty_shard_builds_nothing_and_still_counts(project, command):
    builds = Tally(project)
    project.config(sized(), build=builds.command)
    project.commit({"data": "x"})
    project.commit()
    empty = shard(project, "2/2", command=command, status=0)
    assert builds.count == 0 and measured(load(empty)) == []
    assert "no benchmarks" in project.benchreg(*command, "--shard", "2/2").out
    full = shard(project, "1/2", command=command)
    assert "2/2 is missing" in refusal(project, full)
    assert "bench" in project.benchreg("merge", full, empty).out


def test_only_what_left_the_config_is_removed_and_only_once(project):
    project.config(*(sized(name=name) for name in "abc"))
    project.commit({"data": "x" * 100})
    project.benchreg("run", "--machine", "here", "--db", project.outside / "here.db")
    project.config(*(sized(name=name) for name in "ab"))
    project.commit({"data": "x" * 200})
    joint = project.benchreg_json("merge", *shards(project, 2, command=["run"]), status=1).json
    assert [(name, verdict) for name, _, verdict, _ in verdicts(joint)] == [
        ("a", "regression"), ("b", "regression"), ("c", "removed")]


@pytest.mark.slow
def test_runs_that_were_confirmed_are_joined(project):
    project.config(*(untimed("cat value", name, runs=12, metrics={"n": {"regex": "([0-9]+)"}})
                     for name in "ab"))
    project.commit({"value": 100})
    shards(project, 2, command=["run"])
    project.commit({"value": 200})
    files = shards(project, 2, command=["run"])
    assert [len(load(path)["runs"]) for path in files] == [3, 3]
    page = project.benchreg("merge", *files, status=1).out
    assert "regression: a n +100" in page and "b n +100" in page
    assert len(BASE_LINE.findall(page)) == 1


@pytest.mark.slow
def test_false_alarms_are_shared_by_the_whole_suite(project):
    """Evidence that would do for a benchmark alone is too weak among a thousand."""
    drawn = "echo >> $TMPDIR/n; sed -n $(wc -l < $TMPDIR/n)p values"
    project.config(untimed(drawn, "noisy", runs=16, mode="interleaved",
                           metrics={"n": {"regex": "([0-9]+)"}}),
                   *(untimed(name=f"other-{n}") for n in range(999)))
    project.commit({"values": "100\n" * 16})
    project.commit({"values": "".join(f"{103 + 2 * n}\n" for n in range(16))})
    assert project.benchreg_json(*COMPARE, "--filter", "noisy", status=1)
    path = shard(project, "1/1000", status=0)
    assert load(path)["verdict"] == "inconclusive"


def test_an_inconclusive_joint_verdict_fails_only_under_strict(project):
    project.config(*(untimed(name=name, metrics={"n": {"regex": "([0-9]+)"}},
                             command="cat value") for name in "ab"))
    project.commit({"value": 100})
    project.commit({"value": 200})
    files = shards(project, 2, "-r", "1")
    assert project.benchreg_json("merge", *files).json["verdict"] == "inconclusive"
    project.benchreg("merge", *files, "--strict", status=4)


@pytest.mark.slow
def test_a_missing_shard_is_an_error_and_nothing_is_announced(project, receiver):
    commit_suite(project, notify=[{"url": receiver.url, "when": "always"}])
    first, third = shard(project, "1/4"), shard(project, "3/4")
    assert "shards 2/4, 4/4 are missing" in refusal(project, first, third)
    assert not receiver.requests
    assert len(project.benchreg_json("history").json["runs"]) == 4
    assert "4 already there" in project.benchreg("merge", first, third, "--store-only").out


def test_an_export_of_shards_is_history_and_gets_no_verdict(project):
    commit_suite(project)
    shard(project, "2/2")
    project.benchreg("export", "--db", project.outside / "here.db", "-o", "all.json")
    assert "regression" not in project.benchreg("merge", "all.json").out


def test_a_shard_that_was_interrupted_is_an_error(project):
    flag = project.outside / "began"
    project.config(untimed(name="a"), untimed(name="b"), untimed(f"touch {flag}; sleep 99", "c"))
    project.commit()
    cut = project.outside / "cut.json"
    process = project.start("run", "--shard", "1/2", "-o", cut)
    wait_until(flag.exists)
    process.send_signal(signal.SIGTERM)
    project.finish(process, 143)
    assert "cut short" in refusal(project, cut, shard(project, "2/2", command=["run"]))


@pytest.mark.slow
def test_shards_that_do_not_belong_together_are_an_error(project):
    commit_suite(project)
    first = shard(project, "1/2")
    for other, message in [
        (shard(project, "2/3"), "different splits"),
        (shard(project, "2/2", "--filter", "[a-d]"), "same config and flags"),
        (shard(project, "2/2", "--threshold", "size=90%"), "same config and flags"),
        (shard(project, "2/2", command=["compare", "HEAD", "HEAD"]), "one job's shards"),
        (shard(project, "2/2", command=["compare", "HEAD~1", "HEAD~1"]), "one job's shards"),
        (shard(project, "2/2", command=["run"]), "`run` and of `compare`"),
        (shard(project, "1/2"), "two results of shard 1/2"),
        (edited(shard(project, "2/2"), lambda run: run["benchmarks"].pop()), "the suite has 5"),
    ]:
        assert message in refusal(project, first, other)


@pytest.mark.slow
def test_kinds_of_machine_each_need_every_shard_and_stay_apart(project):
    commit_suite(project)
    pi4 = shards(project, 2, machine="pi4")
    pi5 = shards(project, 3, machine="pi5")
    joint = project.benchreg_json("merge", *pi4, *pi5, status=1).json
    assert sorted((row["machine"], row["benchmark"]) for row in joint["comparisons"]
                  if row["gated"]) == [(kind, name) for kind in ("pi4", "pi5") for name in NAMES]
    page = project.benchreg("merge", *pi4, *pi5, "--expect", "pi4", "--expect", "pi5", status=1).out
    assert "regression: b [pi4] size +50.0%, b [pi5] size +50.0%" in page
    assert "2/3 is missing on pi5" in refusal(project, *pi4, pi5[0], pi5[2])
    assert "every shard is missing on pi5" in refusal(project, *pi4, "--expect", "pi5")
    halves = pi4[0], moved(pi4[1], "pi5")
    project.benchreg("merge", *halves, status=1)
    assert "2/2 is missing on pi4" in refusal(project, *halves, "--expect", "pi4")


def test_boards_with_their_own_names_are_grouped_by_their_cpu(project):
    commit_suite(project)
    files = [moved(path, f"{cpu}-{index}", cpu) for index, path in enumerate(shards(project, 2))
             for cpu in ("a72", "a76")]
    assert len(verdicts(project.benchreg_json("merge", *files, status=1).json)) == 10
    assert "missing" in refusal(project, *files[:3])


def test_a_backfill_leaves_the_other_shards_benchmarks_to_them(project):
    commits = commit_suite(project)
    for which, names in ("1/2", ["a", "c", "e"]), ("2/2", ["b", "d"]):
        runs = project.benchreg_json("backfill", "HEAD", "--shard", which).json["runs"]
        assert {run["commit"]: [benchmark["name"] for benchmark in run["benchmarks"]]
                for run in runs} == {commit: names for commit in commits}
    assert project.benchreg_json("backfill", "HEAD", "--shard", "6/6").json["runs"] == []


@pytest.mark.slow
@pytest.mark.parametrize("command", [COMPARE, ["backfill", "HEAD"]])
def test_stored_shards_of_one_machine_are_judged_together(project, command):
    commit_suite(project)
    for which in "1/3", "2/3":
        project.benchreg(*command, "--shard", which, status=(0, 1))
    project.benchreg(*command, "--shard", "3/3", "--machine", "other")
    rows = verdicts(project.benchreg_json(*COMPARE, "--stored", status=1).json)
    assert [(name, verdict) for name, _, verdict, _ in rows] == [
        ("a", "unchanged"), ("b", "regression"), ("c", "inconclusive"), ("d", "improvement"),
        ("e", "unchanged")]


def test_chat_and_html_show_every_machine(project, receiver):
    commit_suite(project, notify=[{"url": receiver.url, "format": "slack"}])
    files = shards(project, 2, machine="pi4")
    files += [moved(path, "pi5") for path in files]
    project.benchreg("merge", *files, "-o", "joint.html", status=1)
    (request,) = receiver.requests
    for page in request.body.decode(), (project.path / "joint.html").read_text():
        assert "pi4, pi5" in page and page.count("[pi4]") == page.count("[pi5]") > 0


def test_a_shard_does_not_warn_of_a_waiver_for_another_shards_benchmark(project):
    commit_suite(project)
    arguments = ("compare", "HEAD~1", "HEAD", "--accept", "elsewhere it is meant")
    assert "matches no benchmark" in project.benchreg(*arguments, status=1).err
    outcomes = [project.benchreg(*arguments, "--shard", f"{i}/2", status=(0, 1)) for i in (1, 2)]
    assert sorted(outcome.status for outcome in outcomes) == [0, 1]
    assert not any("matches no benchmark" in outcome.err for outcome in outcomes)
