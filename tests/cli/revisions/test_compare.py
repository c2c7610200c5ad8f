"""`compare`: verdicts, exit statuses, and the builds behind them."""

import os

import pytest

from support.suites import (UNTIMED, Tally, caveats_in, commit_size, commit_sizes, sized, sizes_in,
                            untimed)

PROGRAM = """
    /* {comment} */
    int main(void)
    {{
        volatile unsigned long sum = 1;
        for (unsigned long i = 0; i < {work}; i++)
            sum = sum * 31 + i;
        {ending}
    }}
"""


def commit_program(project, work=10_000_000, comment="first", ending="return 0;"):
    project.config({"name": "spin", "command": "./spin"}, build="cc -O1 -o spin spin.c")
    return project.commit({"spin.c": PROGRAM.format(work=work, comment=comment, ending=ending)})


@pytest.mark.slow
def test_half_as_much_work_again_is_a_regression(project, receiver):
    commits = [commit_program(project), commit_program(project, work=15_000_000)]
    before = project.state()
    outcome = project.benchreg("compare", "HEAD~1", "HEAD", "--webhook", receiver.url, status=1)
    assert "spin" in outcome.out and "regression" in outcome.out
    assert project.state() == before
    assert project.git("status", "--porcelain") == ""
    (request,) = receiver.requests
    assert request.json["type"] == "benchreg.regression"
    assert [run["commit"] for run in request.json["data"]["runs"]] == commits
    assert {c["verdict"] for c in request.json["data"]["comparisons"]
            if c["metric"] == "cpu_time"} == {"regression"}


def test_an_edited_comment_passes_and_the_builds_are_called_identical(project):
    commit_program(project)
    commit_program(project, comment="second")
    # The default thresholds allow a rare false alarm, which a test must not.
    outcome = project.benchreg_json("compare", "HEAD~1", "HEAD", "--budget", "3s",
                                    "--threshold", "25%", "--threshold", "wall_time=50%")
    assert "identical-builds" in caveats_in(outcome)


def test_a_head_that_crashes_fails_and_has_no_numbers(project):
    commit_program(project, work=1)
    commit_program(project, work=1, ending="__builtin_abort();")
    outcome = project.benchreg_json("compare", "HEAD~1", "HEAD", status=3)
    assert outcome.json["verdict"] == "failed"
    assert outcome.benchmark()["metrics"] == {}
    assert outcome.comparison("cpu_time")["change"] is None
    assert "signal 6" in outcome.err
    assert "identical-builds" not in caveats_in(outcome)


@pytest.mark.parametrize("head, verdict, status", [
    (150, "regression", 1), (101, "unchanged", 0), (100, "unchanged", 0), (50, "improvement", 0)])
def test_verdict_and_status(project, head, verdict, status):
    commits = commit_sizes(project, 100, head)
    outcome = project.benchreg_json("compare", "HEAD~1", "HEAD", status=status)
    assert outcome.json["verdict"] == verdict
    assert outcome.comparison("size")["change"] == pytest.approx(head / 100 - 1)
    assert [run["commit"] for run in outcome.json["runs"]] == commits
    assert project.sql("SELECT commit_hash FROM runs ORDER BY id") == [(c,) for c in commits]


@pytest.mark.parametrize("head, status", [(0, 0), (5, 1)])
def test_a_base_of_zero_has_a_delta_and_no_ratio(project, head, status):
    commit_sizes(project, 0, head)
    size = project.benchreg_json("compare", "HEAD~1", "HEAD", status=status).comparison("size")
    assert (size["change"], size["delta"]) == (None, head)


def test_a_failure_outranks_a_regression_and_stops_no_other_benchmark(project):
    project.config(untimed("test ! -e broken", name="first"), sized(name="second"))
    commit_size(project, 100)
    project.write("broken", "")
    commit_size(project, 200)
    outcome = project.benchreg_json("compare", "HEAD~1", "HEAD", status=3)
    assert outcome.benchmark("first")["status"] == "failed"
    assert outcome.comparison("size", "second")["verdict"] == "regression"


def test_a_benchmark_whose_script_the_base_lacks_is_new(project):
    commit_sizes(project, 100)
    project.config(sized(command="sh added.sh", name="added"), sized(name="old"))
    project.commit({"added.sh": "exit 0"})
    outcome = project.benchreg_json("compare", "HEAD~1", "HEAD")
    assert outcome.comparison("size", "added")["verdict"] == "new"
    assert "added" in caveats_in(outcome, "added")
    assert outcome.comparison("size", "old")["verdict"] == "unchanged"


def test_a_broken_build_fails_the_head_but_lets_a_repair_pass(project):
    project.config(sized(), build="sh build.sh")
    project.commit({"data": "x", "build.sh": "echo missing semicolon >&2; exit 1"})
    project.commit({"build.sh": "exit 0"})
    repair = project.benchreg_json("compare", "HEAD~1", "HEAD")
    assert repair.json["verdict"] == "new"
    assert "missing semicolon" in repair.err and "build.sh" in caveats_in(repair)["base-failed"]
    assert "missing semicolon" in project.benchreg("compare", "HEAD", "HEAD~1", status=3).err
    assert len(project.checkouts()) == 1


def test_stored_judges_from_history_and_runs_nothing(project):
    tally = Tally(project)
    project.config(sized(command=tally.command), build=tally.command)
    commit_size(project, 100)
    commit_size(project, 150)
    project.benchreg("compare", "HEAD~1", "HEAD", status=1)
    ran = tally.count
    outcome = project.benchreg_json("compare", "HEAD~1", "HEAD", "--stored", status=1)
    assert sizes_in(outcome) == (100, 150)
    assert tally.count == ran
    assert project.sql("SELECT count(*) FROM runs") == [(2,)]


def test_stored_compares_separate_runs_and_names_a_commit_that_has_none(project):
    commit_sizes(project, 100)
    project.benchreg("run")
    head = commit_size(project, 50)
    assert head[:7] in project.benchreg("compare", "HEAD~1", "HEAD", "--stored", status=2).err
    project.benchreg("run")
    outcome = project.benchreg_json("compare", "HEAD~1", "HEAD", "--stored")
    assert outcome.json["verdict"] == "improvement"
    assert outcome.comparison("size")["mode"] == "history"


def test_the_sides_run_outside_the_tree_with_paths_of_equal_length(project):
    log = project.outside / "log"
    project.config(untimed(f'echo "$(pwd -P) $TMPDIR $(env | wc -c)" >> {log}', runs=1,
                           mode="interleaved"))
    project.commit()
    project.write("edit", "")
    project.benchreg("compare", "HEAD", env={"PWD": str(project.path)})
    one, other = [line.split() for line in log.read_text().splitlines()]
    assert one[0] != other[0] and one[1] != other[1]
    assert [len(word) for word in one] == [len(word) for word in other]
    assert one[2] == other[2]
    assert one[0].startswith(str(project.cache.resolve()))


class Builds:
    """Two commits, with a build that copies `data` to `product` and is counted."""

    def __init__(self, project, build="cp data product", benchmark=None, **suite):
        self.project, self.tally = project, Tally(project)
        self.configure(build, benchmark, **suite)
        commit_size(project, 100)
        commit_size(project, 101)

    def configure(self, build, benchmark=None, **suite):
        self.project.config(benchmark or sized("product"), build=[self.tally.command, build],
                            **suite)

    def needed(self, *flags, **options):
        before = self.tally.count
        self.outcome = self.project.benchreg_json("compare", "HEAD~1", "HEAD", *flags, **options)
        return self.tally.count - before


@pytest.mark.slow
def test_builds_are_reused_until_rebuild_is_asked_for(project):
    builds = Builds(project)
    assert builds.needed() == 2
    assert builds.needed(env={"GITHUB_RUN_ID": "2"}) == 0
    assert sizes_in(builds.outcome) == (100, 101)
    assert builds.needed("--rebuild") == 2
    commit_size(project, 102)
    assert builds.needed() == 1


@pytest.mark.slow
def test_another_recipe_or_flags_rebuild_both_sides(project):
    builds = Builds(project)
    builds.needed()
    assert builds.needed(env={"CFLAGS": "-O3"}) == 2
    builds.configure("cp data product", env={"LEVEL": "2"})
    assert builds.needed() == 2
    builds.configure("cat data data > product")
    assert builds.needed() == 2
    assert sizes_in(builds.outcome) == (200, 202)


@pytest.mark.slow
@pytest.mark.parametrize("word", [
    "$N", "-O$N", "$N.c", "$N-x", "$HOME$N", "$HOME/$N", "${HOME}_${N}", "${N%.c}", "${NONE:-$N}",
    "$((${N}+1))"])
def test_a_variable_anywhere_in_a_step_rebuilds_both_sides(project, word):
    builds = Builds(project, f"echo x {word} | cat data - > product")
    builds.needed(env={"N": "1"})
    assert builds.needed(env={"N": "1", "SHLVL": "7"}) == 0
    assert builds.needed(env={"N": "2"}) == 2


@pytest.mark.slow
@pytest.mark.parametrize("tool, build, variables", [
    ("mycc", "mycc", {}),
    ("gcc", "sh build.sh", {}),
    ("mycc", "sh build.sh", {"CC": "mycc"}),
    ("mycc", "$COMPILER", {"COMPILER": "mycc"}),
    ("mycc", "$HOME/outside/mycc", {}),
    ("mycc", '"$HOME"/outside/mycc', {}),
    ("mycc", "~/outside/mycc", {}),
    ("mycc", "${PREFIX}cc", {"PREFIX": "my"}),
    ("mycc", "${COMPILER:-mycc}", {}),
])
def test_an_upgraded_compiler_never_meets_a_stale_base(project, tool, build, variables):
    compiler = project.outside / tool
    env = {"PATH": f"{project.outside}:{project.env['PATH']}", **variables}
    project.write("build.sh", tool)
    builds = Builds(project, build)
    project.write(compiler, "#!/bin/sh\ncat data > product\n", executable=True)
    builds.needed(env=env)
    project.write(compiler, "#!/bin/sh\ncat data data > product\n", executable=True)
    assert builds.needed(env=env) == 2
    assert sizes_in(builds.outcome) == (200, 202)


def test_what_a_benchmark_adds_to_a_cached_build_is_cleared(project):
    builds = Builds(project, benchmark=sized("product", setup="mkdir litter"))
    builds.needed()
    assert builds.needed() == 0
    assert builds.outcome.benchmark()["status"] == "ok"


def test_a_cached_build_that_a_benchmark_changed_is_not_reused(project):
    builds = Builds(project, benchmark=sized("product", setup="cat data >> product"))
    builds.needed()
    assert builds.needed() == 2
    assert sizes_in(builds.outcome) == (200, 202)


def test_a_damaged_cache_is_rebuilt(project):
    builds = Builds(project)
    builds.needed()
    one, other = project.checkouts()
    (one / "product").unlink()
    os.truncate(other.parent / "manifest", 30)
    assert builds.needed() == 2
    assert sizes_in(builds.outcome) == (100, 101)


def test_the_cache_keeps_the_latest_builds(project):
    builds = Builds(project)
    folder = project.cache / "benchreg/builds"
    for age in range(20):
        project.write(folder / f"old{age:02}-00.lock", "")
        os.utime(project.write(folder / f"old{age:02}-00/manifest", ""), (9999 - age, 9999 - age))
    builds.needed()
    assert (folder / "old00-00").exists() and not (folder / "old19-00").exists()
    assert len(list(folder.glob("*/manifest"))) <= 17
    assert builds.needed() == 0


def test_a_cache_inside_the_tree_is_not_taken_for_a_change(project):
    builds = Builds(project)
    env = {"XDG_CACHE_HOME": str(project.path / ".cache")}
    builds.needed(env=env)
    assert project.git("status", "--porcelain") == ""
    project.benchreg("compare", "HEAD~1", env=env)
    assert builds.tally.count == 2


@pytest.mark.slow
def test_comparisons_at_once_share_no_folder(project):
    commit_sizes(project, 100, 101)
    project.config(sized(setup="mkdir mine", cleanup="rmdir mine"))
    processes = [project.start("compare", "HEAD~1", "HEAD", "--format", "json") for _ in range(4)]
    assert [sizes_in(project.finish(process)) for process in processes] == [(100, 101)] * 4


def test_inputs_reach_both_sides_and_a_changed_one_rebuilds(project):
    project.write(".gitignore", "/big files\n")
    project.write("big files/a/b", "x" * 100)
    builds = Builds(project, "cat data 'big files/a/b' > product", inputs=["big files/"])
    builds.needed()
    assert sizes_in(builds.outcome) == (200, 201)
    project.write("big files/a/b", "x" * 900)
    assert builds.needed() == 2
    assert sizes_in(builds.outcome) == (1000, 1001)


@pytest.mark.parametrize("linked", [False, True])
def test_a_benchmark_cannot_damage_the_users_inputs(project, linked):
    project.config(untimed("echo spoilt > corpus/file"), inputs=["corpus"])
    project.commit({".gitignore": "corpus"})
    original = project.write((project.outside if linked else project.path) / "corpus/file", "mine")
    if linked:
        (project.path / "corpus").symlink_to(original.parent)
    project.benchreg("compare", "HEAD", "HEAD")
    assert original.read_text() == "mine"


@pytest.mark.parametrize("arguments, suite, named", [
    (["nonesuch", "HEAD"], {}, "nonesuch"),
    (["HEAD", "nonesuch"], {}, "nonesuch"),
    (["HEAD", "HEAD", "--filter", "nothing*"], {}, "nothing*"),
    (["HEAD", "HEAD", "-o", "no/folder/out"], {}, "no/folder/out"),
    (["HEAD", "HEAD", "--db", "benchreg.yaml/db"], {}, "benchreg.yaml"),
    (["HEAD", "HEAD"], {"inputs": ["corpus"]}, "corpus"),
    (["HEAD", "HEAD"], {"threshold": UNTIMED}, "thresholds"),
])
def test_what_is_wrong_is_refused_before_anything_runs(project, arguments, suite, named):
    tally = Tally(project)
    project.config(untimed(tally.command), build=tally.command, **suite)
    project.commit()
    outcome = project.benchreg("compare", *arguments, status=2)
    assert named in outcome.err
    assert (outcome.out, tally.count) == ("", 0)


def test_stored_takes_the_fullest_run_and_names_what_it_lacks(project):
    project.config(sized(name="x"), sized("benchreg.yaml", name="y"))
    commit_size(project, 100)
    commit_size(project, 150)
    project.benchreg("compare", "HEAD~1", "HEAD", "--filter", "y")
    lacking = project.benchreg_json("compare", "--stored", "--strict", "HEAD~1", "HEAD", status=4)
    assert "lacks" in lacking.comparison("cpu_time", "x")["note"]
    project.benchreg("compare", "HEAD~1", "HEAD", status=1)
    project.benchreg("compare", "HEAD~1", "HEAD", "--filter", "y")
    project.benchreg("compare", "--stored", "HEAD~1", "HEAD", status=1)


def test_stored_warns_that_uncommitted_changes_may_have_been_others(project):
    commit_sizes(project, 100)
    project.write("data", "x" * 50)
    project.benchreg("compare", "HEAD")
    assert "may not be those" in project.benchreg("compare", "--stored", "HEAD").err


def test_a_head_with_untracked_files_is_no_run_of_its_commit(project):
    commit_sizes(project, 100)
    assert not project.benchreg_json("compare", "HEAD").json["runs"][1]["dirty"]
    project.write("extra.c", "")
    assert project.benchreg_json("compare", "HEAD").json["runs"][1]["dirty"]


def test_a_branch_with_no_commit_is_refused(project):
    commit_sizes(project, 100)
    project.git("checkout", "-q", "--orphan", "fresh")
    assert "no commit yet" in project.benchreg("compare", "main", status=2).err


def test_an_input_that_hides_tracked_changes_is_named(project):
    commit_sizes(project, 100, 150, inputs=["data"])
    assert "pinning data" in project.benchreg("compare", "HEAD~1", "HEAD").err
