"""`variants`: several ways to build and run one revision, each with a history of its own."""

import csv
import io

import pytest

from support.stand_in_slurm import StandInSlurm
from support.suites import sized, sizes_in, untimed

# Incremental, as a real build is: it does nothing when only a variable has changed.
MAKEFILE = "product: data\n\thead -c $$(($(N) + $$(cat data))) /dev/zero > product\n"
SIZES = {"small": 100, "large": 200}


def configure(project, sizes=SIZES, *benchmarks, **suite):
    variants = {name: {"env": {"N": size}} for name, size in sizes.items()}
    project.config(*(benchmarks or [sized("product")]), name="s",
                   **{"build": "make", "variants": variants, **suite})


def commit(project, extra=0, **options):
    return project.commit({"Makefile": MAKEFILE, "data": extra, ".gitignore": "product\n"},
                          **options)


def size_of(outcome):
    return outcome.metric("size")["mean"]


def against_first(outcome):
    return {row["side"]: (row["base"], row["head"], row["verdict"])
            for row in outcome.json["comparisons"] if row["metric"] == "size"}


def steps(project, *flags):
    found = project.benchreg_json("changes", "--metric", "size", *flags).json["changes"]
    return sorted((step["suite"], step["commit"], step["before"], step["after"]) for step in found)


def stored(project, *flags):
    return sorted(run["suite"] for run in project.benchreg_json("export", *flags).json["runs"])


@pytest.mark.slow
def test_variants_are_held_against_the_first(project):
    configure(project, {"a": 100, "b": 200, "c": 50})
    head = commit(project)
    outcome = project.benchreg_json("compare", "--variants", status=1)
    assert against_first(outcome) == {"b": (100, 200, "regression"), "c": (100, 50, "improvement")}
    runs = outcome.json["runs"]
    assert [(run["side"], run["variant"], run["suite"], run["commit"]) for run in runs] == [
        (name, name, f"s [variant {name}]", head) for name in "abc"]
    assert len({run["sitting"] for run in runs}) == 1
    assert {row["side"]: row["suite"] for row in outcome.json["comparisons"]} == {
        name: f"s [variant {name}]" for name in "bc"}
    chosen = project.benchreg_json("compare", "--variants=b,a")
    assert against_first(chosen) == {"a": (200, 100, "improvement")}
    assert "[variant" not in project.benchreg("compare", "--variants", status=1).out
    assert not (project.path / "product").exists()


@pytest.mark.slow
def test_a_named_revision_has_its_own_definitions_and_the_working_tree_its_edits(project):
    configure(project)
    commit(project)
    configure(project, {"small": 100, "large": 300})
    commit(project)
    project.write("data", "7")
    for arguments, sizes in (["HEAD~1"], (100, 200)), (["HEAD"], (100, 300)), ([], (107, 307)):
        assert sizes_in(project.benchreg_json("compare", "--variants", *arguments,
                                              status=1)) == sizes


def test_env_goes_from_the_top_level_through_the_variant_to_the_benchmark(project):
    log = project.outside / "log"
    show = f'echo "$A $B $C" >> {log}'
    project.config(untimed(show, name="b{n}", params={"n": [5]}, env={"C": "own"}, runs=1),
                   build="false", env=dict.fromkeys("ABC", "top"),
                   variants={"v": {"env": {"B": "v{n}", "C": "v"}, "build": show}})
    project.commit()
    project.benchreg("run")
    built, *ran = log.read_text().splitlines()
    assert built == "top v{n} v" and set(ran) == {"top v5 own"}


@pytest.mark.parametrize("edited", [False, True])
def test_no_variant_measures_what_another_has_built(project, edited):
    configure(project)
    commit(project)
    if edited:
        project.write("data", "00")
    project.shell("make", "N=7")
    before = project.state()["product"]
    for flags, size in ([], 100), (["--variant", "large"], 200), (["--variant", "small"], 100):
        outcome = project.benchreg_json("run", *flags)
        assert size_of(outcome) == size and outcome.json["runs"][-1]["dirty"] == edited
    assert project.state()["product"] == before


def test_outside_git_only_variants_with_no_build_are_run(project):
    configure(project)
    assert "git repository" in project.benchreg("run", status=2).err
    configure(project, SIZES, sized("product", "head -c $N /dev/zero > product"), build=None)
    assert size_of(project.benchreg_json("run", "--variant", "large")) == 200


@pytest.mark.slow
def test_an_untracked_file_is_left_out_and_named_if_the_run_fails(project):
    configure(project, SIZES, sized("product"), untimed("cat input", name="reads"))
    commit(project)
    project.write("input", "x")
    assert not project.benchreg_json("run", "--filter", "bench").json["runs"][-1]["dirty"]
    assert "such as input" in project.benchreg("run", "-q", status=3).err
    project.git("add", "input")
    project.benchreg("run")


@pytest.mark.slow
def test_each_variant_has_its_own_history_whatever_their_order(project):
    commits = []
    for sizes, status in ((SIZES, 0), ({"large": 200, "small": 100}, 0),
                          ({"small": 100, "large": 300}, 1)):
        configure(project, sizes)
        commits.append(commit(project))
        project.benchreg("run", "--variant", "small")
        outcome = project.benchreg_json("run", "--variant", "large", status=status)
    assert sizes_in(outcome) == (200, 300)
    step = ("s [variant large]", commits[2], 200, 300)
    assert steps(project) == steps(project, "--variant", "large") == [step]
    assert steps(project, "--suite", "s") == [step] and steps(project, "--variant", "small") == []
    for command in ("compare", "HEAD~1", "HEAD"), ("compare", "--stored", "HEAD~1", "HEAD"):
        assert sizes_in(project.benchreg_json(*command)) == (100, 100)
        assert sizes_in(project.benchreg_json(*command, "--variant=large", status=1)) == (200, 300)
    assert project.benchreg_json("bisect", "HEAD~2", "HEAD",
                                 "--variant=large").json["culprit"] == commits[2]


@pytest.mark.slow
def test_the_history_of_a_variant_is_picked_moved_and_pruned_apart(project):
    configure(project, SIZES, sized("product", runs=6))
    commit(project)
    commit(project)
    for name in SIZES:
        assert len(project.benchreg_json("backfill", "HEAD", "--variant", name).json["runs"]) == 2
    assert project.benchreg_json("backfill", "HEAD").json["runs"] == []
    everything = stored(project)
    assert stored(project, "--variant", "large") == ["s [variant large]"] * 2
    shown = project.benchreg("history", "--variant", "large").out
    assert "variant large" in shown and "small" not in shown
    project.benchreg("report", "--variant", "large", "-o", project.outside / "report.html")
    page = (project.outside / "report.html").read_text()
    assert "variant large" in page and "variant small" not in page
    assert "did you mean 'large'" in project.benchreg("history", "--variant=larg", status=2).err
    for command, name in ("merge", "all.json"), ("import", "all.csv"):
        copy = ("--db", project.outside / f"{command}.db")
        project.benchreg("export", "-o", project.outside / name)
        project.benchreg(command, *copy, project.outside / name)
        assert stored(project, *copy) == everything
    project.benchreg("prune", "--keep", 1, "--variant", "large")
    assert project.sql("SELECT DISTINCT suite FROM runs JOIN benchmarks ON run = runs.id"
                       " JOIN metrics ON benchmark = benchmarks.id WHERE pruned_count"
                       ) == [("s [variant large]",)]


@pytest.mark.slow
def test_the_configs_thresholds_hold_for_every_variant(project):
    benchmark = sized("product")
    benchmark["thresholds"] = {**benchmark["thresholds"], "size": "30%"}
    configure(project, SIZES, benchmark)
    commit(project)
    commit(project, 50)
    for name in SIZES:
        project.benchreg("backfill", "HEAD", "--variant", name)
    found = project.benchreg_json("changes", "--metric", "size").json["changes"]
    assert {step["suite"]: (step["threshold"], step["alerts"]) for step in found} == {
        "s [variant small]": (0.3, True), "s [variant large]": (0.3, False)}


@pytest.mark.slow
@pytest.mark.parametrize("flags, passing", [(["--variant", "large"], ["large"]),
                                            (["--suite", "s"], list(SIZES))])
def test_an_acceptance_covers_the_variants_that_it_names(project, flags, passing):
    def passes():
        return [name for name in SIZES if not project.benchreg(
            "compare", "HEAD~1", "HEAD", "--variant", name, status=(0, 1)).status]

    configure(project)
    commit(project)
    commit(project, 50)
    assert passes() == []
    project.benchreg("accept", "HEAD", "-m", "meant", *flags)
    assert passes() == passing
    project.benchreg("accept", "HEAD", "--undo", *flags)
    assert passes() == []


@pytest.mark.slow
def test_a_revision_that_lacks_the_variant_gets_the_checkouts(project):
    configure(project, {}, env={"N": 100})
    commit(project)
    configure(project, {"other": 1})
    commit(project)
    configure(project)
    commit(project, 50)
    for base in "HEAD~2", "HEAD~1":
        outcome = project.benchreg_json("compare", base, "HEAD", "--variant", "large", status=1)
        assert sizes_in(outcome) == (200, 250) and "has no variant large" in outcome.err
        assert sizes_in(project.benchreg_json("compare", "--variants", base,
                                              status=1)) == (100, 200)


def test_a_checkout_with_no_variants_builds_a_revisions_first(project):
    configure(project)
    commit(project)
    configure(project, {}, env={"N": 100})
    commit(project)
    outcome = project.benchreg_json("compare", "HEAD~1", "HEAD")
    assert sizes_in(outcome) == (100, 100)
    assert [(run["suite"], run.get("variant")) for run in outcome.json["runs"]] == [("s", None)] * 2


@pytest.mark.slow
@pytest.mark.parametrize("name", ["default", "small"])
def test_the_history_from_before_the_variants_carries_on(project, name):
    configure(project, {}, env={"N": 100})
    commit(project)
    project.benchreg("run")
    configure(project, {name: 100, "large": 200})
    grown = commit(project, 50)
    unconfirmed = project.benchreg_json("run", "--no-confirm", status=None)
    assert sizes_in(unconfirmed) == (100, 150) and len(unconfirmed.json["runs"]) == 1
    assert sizes_in(project.benchreg_json("run", "--variant", "large", status=1)) == (200, 250)
    if name == "default":
        assert steps(project, "--variant", name) == [("s", grown, 100, 150)]


@pytest.mark.slow
def test_comparing_variants_says_nothing_of_the_commit(project, receiver):
    configure(project, notify=[{"url": receiver.url}])
    commit(project)
    project.benchreg("compare", "--variants", status=1)
    commit(project, message="Change\n\nBenchreg-Accept: bench it is meant")
    project.benchreg("accept", "HEAD", "-m", "meant")
    project.benchreg("compare", "--variants", status=1)
    project.benchreg("compare", "--variants", "--accept", "bench it is meant")
    assert steps(project) == [] and receiver.requests == []
    project.benchreg("compare", "--variants", "--webhook", receiver.url + "2", status=1)
    assert len(receiver.requests) == 1 and project.sql("SELECT * FROM announcements") == []


@pytest.mark.slow
def test_each_variants_regression_is_announced_once(project, receiver):
    configure(project, notify=[{"url": receiver.url}])
    commit(project)
    commit(project, 50)
    for name in (*SIZES, *SIZES):
        project.benchreg("compare", "HEAD~1", "HEAD", "--variant", name, status=1)
    assert [[name for name in SIZES if f"[variant {name}]".encode() in request.body]
            for request in receiver.requests] == [["small"], ["large"]]


@pytest.mark.parametrize("broken", list(SIZES))
@pytest.mark.parametrize("key", ["build", "command"])
def test_a_variant_that_fails_is_a_failure_and_no_ancestor_stands_in(project, broken, key):
    step = f"test $N$(cat data) != {SIZES[broken]}1"
    configure(project, SIZES, sized("product", step if key == "command" else "true"),
              build=["make", step] if key == "build" else "make")
    commit(project)
    head = commit(project, 1)
    result = project.benchreg_json("compare", "--variants", status=3).json
    assert [run["commit"] for run in result["runs"]] == [head, head]
    (row,) = result["comparisons"]
    assert row["verdict"] == "failed" and ("first variant" in row["note"]) == (broken == "small")


@pytest.mark.slow
def test_a_watcher_follows_one_variant(project):
    configure(project)
    commit(project)
    configure(project, {"small": 100, "large": 300})
    grown = commit(project)
    project.clone()
    project.benchreg("watch", "--once")
    assert grown[:10] in project.benchreg("watch", "--once", "--variant", "large", status=1).out
    watchers = project.benchreg_json("watch", "--status").json["watchers"]
    assert {each["suite"] for each in watchers} == {f"s [variant {name}]" for name in SIZES}


@pytest.mark.slow
def test_shards_of_variants_merge_only_with_their_like(project):
    configure(project, {"a": 100, "b": 200, "c": 100}, sized("product", name="x"),
              sized("product", name="y"))
    commit(project)
    files = []
    for part, names in ("1/2", "a,b"), ("2/2", "a,b"), ("2/2", "c,b"):
        files.append(project.outside / f"{len(files)}.json")
        project.benchreg("compare", f"--variants={names}", "--shard", part, "-o", files[-1],
                         status=1)
    merged = project.benchreg_json("merge", *files[:2], status=1)
    assert sizes_in(merged, "x") == sizes_in(merged, "y") == (100, 200)
    assert "[variant c]" in project.benchreg("merge", files[0], files[2], status=2).err


@pytest.mark.slow
def test_submit_takes_a_variant_or_compares_them(project):
    StandInSlurm(project)
    configure(project, SIZES, sized("product", name="x"), sized("product", name="y"))
    commit(project)
    for extra in 0, 5:
        project.write("data", str(extra))
        outcome = project.benchreg_json("submit", "compare", "--variants", status=1)
        assert sizes_in(outcome, "x") == sizes_in(outcome, "y") == (100 + extra, 200 + extra)
        assert {row["side"] for row in outcome.json["comparisons"]} == {"large"}
    outcome = project.benchreg_json("submit", "run", "--variant", "large", status=1)
    assert sizes_in(outcome, "x") == (200, 205)


@pytest.mark.slow
def test_profile_and_explain_see_each_variants_own_program(project):
    project.write("count.c", """
        void step(void) {}
        int main(void) { for (int i = 0; i < N; i++) step(); }""")
    configure(project, SIZES, untimed("./count", meter="calls", thresholds={}),
              build="cc -DN=$N -finstrument-functions -o count count.c")
    project.commit()
    for name, calls in SIZES.items():
        found = project.benchreg_json("profile", "bench", "--variant", name).json["functions"]
        assert {each["function"]: each["calls"] for each in found}["step"] == calls
    assert not (project.path / "count").exists()
    outcome = project.benchreg_json("compare", "--variants", "--explain", status=1)
    assert outcome.comparison("calls")["culprits"][0]["function"] == "step"


def test_a_config_from_a_pipe_and_csv(project):
    configure(project, {**SIZES, "same": 100})
    commit(project)
    out = project.shell("sh", "-c", f"cat benchreg.yaml | {project.program} compare --variants "
                                    "-c /dev/stdin --format csv; test $? = 1")
    assert {row["suite"]: row["verdict"] for row in csv.DictReader(io.StringIO(out))
            if row["metric"] == "size"} == {"s [variant large]": "regression",
                                            "s [variant same]": "unchanged"}


@pytest.mark.parametrize("arguments, advice", [
    ("run --variant larg", "did you mean 'large'"),
    ("check --variant other", "the variants are small, large"),
    ("compare --variants=small,larg", "did you mean 'large'"),
    ("compare --variants=small", "--variants=small,large"),
    ("compare --variants=small,small", "twice"),
    ("compare --variants small,large", "with the '='"),
    ("compare --variants HEAD HEAD", "one revision"),
    ("compare --variants --variant small", "takes no --variant"),
    ("compare --variants --stored", "takes no --stored"),
    ("submit compare --variants=small,larg", "did you mean 'large'"),
    ("profile --variant small -- true", "name one"),
])
def test_a_mistake_is_refused_before_anything_is_built(project, arguments, advice):
    configure(project)
    commit(project)
    assert advice in project.benchreg(*arguments.split(), status=2).err
    assert not project.checkouts()


def test_check_lists_them_and_a_config_with_none_takes_no_name(project):
    configure(project)
    assert project.benchreg("check").out.split()[-1] == "large"
    project.config(untimed())
    project.commit()
    assert "lists none" in project.benchreg("run", "--variant", "small", status=2).err
    assert "two or more" in project.benchreg("compare", "--variants", status=2).err
