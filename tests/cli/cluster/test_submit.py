"""`submit` against a stand-in. tests/full/test_slurm.py has the real Slurm."""

import json
import signal

import pytest

from support.project import wait_until
from support.shards import commit_suite, verdicts
from support.stand_in_slurm import StandInSlurm
from support.suites import UNTIMED, commit_size, commit_sizes, sized, sizes_in, untimed

COMPARE = ("compare", "HEAD~1", "HEAD")


@pytest.fixture
def slurm(project):
    return StandInSlurm(project)


def jobs_left(project):
    return list(project.path.glob(".benchreg/jobs/*"))


@pytest.mark.parametrize("arguments, message", [
    (["stat"], "run, compare or backfill"),
    (["compare"], "too few"),
    (["compare", "nowhere"], "nowhere"),
    (["run", "--variants"], "run has no flag --variants"),
    (["run", "--limit", "1"], "run has no flag --limit"),
    ([*COMPARE, "--stored"], "measures nothing"),
    (["run", "--shard", "1/2"], "did you mean --shards"),
    (["run", "--shards", "0"], "from 1 to 1000"),
    (["run", "--attempts", "many"], "from 1 to 100"),
    (["run", "--budget", "soon"], "--budget"),
    (["run", "--filter", "z"], "no benchmark matches"),
    (["run", "--sbatch", "qos=high"], "no option of sbatch's"),
    (["run", "--sbatch=--array=1-9"], "--array cannot be given"),
    (["run", "--sbatch=-W"], "-W cannot be given"),
    (["run", "--sbatch=--arr=1-9"], "--array cannot be given"),
    (["run", "--sbatch=--test"], "--test-only cannot be given"),
    (["run", "--sbatch=--quiet"], "--quiet cannot be given"),
    (["run", "--sbatch=-Q"], "-Q cannot be given"),
    (["run", "--folder", "a/jobs"], "--folder names"),
])
def test_mistakes_are_found_before_anything_is_queued(project, slurm, arguments, message):
    commit_suite(project)
    assert message in project.benchreg("submit", *arguments, status=2).err
    assert not slurm.told("jobs") and not jobs_left(project)


def test_a_host_without_slurm_is_named_as_the_cause(project):
    commit_suite(project)
    (project.outside / "git").symlink_to(project.shell("which", "git"))
    outcome = project.benchreg("submit", "run", env={"PATH": str(project.outside)}, status=2)
    assert "'sbatch' was not found" in outcome.err and "login node" in outcome.err
    assert not jobs_left(project)


def test_flags_go_to_sbatch_or_to_the_nodes_wherever_they_stand(project, slurm):
    commit_suite(project)
    before = project.state()
    outcome = project.benchreg_json(
        "submit", "-p", "big", "--time", "90s", "--", *COMPARE, "-C", "x&y", "--shards", "9",
        "--sbatch=--qos=high", "--sbatch", "-A my lab", "--filter", "[ab]", "-r", "3",
        "--threshold", "size=60%", "-v")
    words = slurm.told("sbatch.arguments").split("\0")
    assert {"--exclusive", "--array=1-2", "--partition=big", "--time=2", "--constraint=x&y",
            "--qos=high", "-A", "my lab"} <= set(words)
    assert [row[:3] for row in verdicts(outcome.json)] == [("a", "size", "unchanged"),
                                                           ("b", "size", "unchanged")]
    assert outcome.metric("cpu_time")["count"] == 3
    assert "shard 2/2: measuring b" in outcome.err
    assert project.state() == before and not jobs_left(project)
    assert not list(project.tmp.iterdir()) and not project.checkouts()


def test_text_stays_text(project, slurm):
    odd = "it's $(touch pwned) `touch pwned` \"%j\" \\ ;"
    project.config(sized(name=odd), file=f"{odd}.yaml")
    project.commit({"data": "x"})
    project.commit({"data": "xx"})
    project.clone(name="a 'b' $c %j")
    outcome = project.benchreg_json("submit", *COMPARE, "-c", f"{odd}.yaml", "--machine", odd,
                                    "--filter", "it's*", "--folder", odd, status=1)
    row = outcome.comparison("size")
    assert (row["suite"], row["machine"], row["benchmark"]) == (odd, odd, odd)
    assert not list(project.path.parent.rglob("pwned"))


def test_no_secret_reaches_a_job(project, slurm, receiver):
    secrets = {"HOOK": receiver.url + "-a", "KEY": "whsec_" + "c2VjcmV0" * 4,
               "GITHUB_TOKEN": "ghp_secret"}
    commit_suite(project, notify=[{"url_env": "HOOK", "secret_env": "KEY"}])
    outcome = project.benchreg("submit", "--keep", "--shards", "2", "--", "run", "--webhook",
                               receiver.url + "-b", env={**secrets, "PLAIN": "passed"})
    (folder,) = jobs_left(project)
    seen = (slurm.told("sbatch.env") + slurm.told("sbatch.arguments") + outcome.err).encode()
    seen += b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
    assert b"PLAIN=passed" in seen and str(folder) in outcome.err
    for secret in (*secrets.values(), receiver.url):
        assert secret.encode() not in seen


@pytest.mark.slow
@pytest.mark.parametrize("notify", [
    "notify: [{url: '%s'}, {url_env: OTHER}]",
    "notify: {url: \"%s\\x21\", when: always}",
    ".hook: &hook %s\nnotify:\n- url: *hook",
    "x-all: &all {notify: [{url: '%s'}]}\n<<: *all",
])
def test_a_url_in_the_config_stays_here_and_the_rest_arrives_unchanged(project, slurm, receiver,
                                                                       notify):
    odd = r'"a: [b] \" \\ \t\n\x7f\x85 \L é \uFFFE \U0001F600"'
    config = project.write("../outside/private.yaml", notify % (receiver.url + "-secret") + f"""
x-shared: &shared {{runs: 1, warmup: 0, stdin: ~, thresholds: {json.dumps(UNTIMED)}}}
env: {{url: {odd}, WORD: 'null'}}
inputs: []
build:
benchmarks:
- {{<<: *shared, name: b, command: printenv url WORD, metrics: {{size: {{file_size: data}}}}}}
""")
    project.commit({"data": "x"})
    project.commit({"data": "xx"})
    outcome = project.benchreg_json("submit", *COMPARE, "--keep", "-c", config, status=1)
    assert len(receiver.requests) == 1
    (folder,) = jobs_left(project)
    assert not [path for path in folder.rglob("*")
                if path.is_file() and b"-secret" in path.read_bytes()]
    here = project.benchreg_json(*COMPARE, "--no-notify", "-c", config, status=1)
    assert outcome.benchmark()["definition"] == here.benchmark()["definition"]


@pytest.mark.parametrize("command", [["run"], COMPARE])
def test_the_nodes_know_what_has_been_accepted(project, slurm, command):
    commit_sizes(project, 100)
    project.benchreg("run")
    commit_size(project, 150)
    project.benchreg("run", status=1)
    project.benchreg("accept", "HEAD", "-m", "why")
    assert project.benchreg_json("submit", *command).comparison("size")["accepted"] == "why"


def test_what_the_nodes_accept_is_remembered_here(project, slurm):
    commit_sizes(project, 100)
    project.benchreg("run")
    commit_size(project, 150)
    project.benchreg("submit", "run", "--accept", "* meant to grow")
    assert "meant to grow" in project.benchreg("accept", "--list").out


@pytest.mark.parametrize("named", ["relative", "{}/shared"])
def test_builds_are_kept_only_in_a_folder_that_is_named_in_full(project, slurm, named):
    commit_suite(project)
    project.benchreg("submit", *COMPARE, "--shards", "1", status=1,
                     env={"BENCHREG_CACHE": named.format(project.outside)})
    assert not project.checkouts()
    assert len(list(project.outside.glob("shared/builds/*/tree"))) == (2 if "/" in named else 0)


def test_a_cache_that_cannot_be_made_names_the_variable_that_chose_it(project, slurm):
    commit_suite(project)
    outcome = project.benchreg("submit", *COMPARE, "--shards", "1", status=2,
                               env={"BENCHREG_CACHE": str(project.path / "a/cache")})
    assert "BENCHREG_CACHE chooses" in outcome.err


@pytest.mark.slow
def test_the_advice_to_cancel_names_the_jobs_cluster(project, slurm):
    commit_suite(project)
    slurm.doom(1, 1, "TIMEOUT")
    slurm.doom(1, 2, "PENDING")
    project.write(slurm.folder / "scancel", "#!/bin/sh\nexit 1\n")
    outcome = project.benchreg("submit", *COMPARE, "--shards", "2", "--attempts", "1", status=2)
    assert "run `scancel --clusters=west 1` yourself" in outcome.err


@pytest.mark.slow
@pytest.mark.parametrize("command", [["run"], ["compare", "HEAD"]])
def test_the_working_tree_is_measured_in_a_copy(project, slurm, command):
    project.config(sized("out"), build="cat data new corpus/big > out", inputs=["corpus"])
    project.write("corpus/big", "x" * 10)
    project.commit({"data": "x" * 80, "new": "x" * 10, ".gitignore": "corpus/\n"})
    project.benchreg("submit", "run")
    project.write("data", "x" * 180)
    outcome = project.benchreg_json("submit", *command, status=1)
    assert sizes_in(outcome) == (100, 200) and outcome.json["runs"][-1]["dirty"]
    assert not (project.path / "out").exists()


def test_a_staged_file_makes_the_copy_dirty_and_an_unused_one_does_not(project, slurm):
    project.config(sized())
    project.commit({"data": "x"})
    project.write("new", "x")
    assert not project.benchreg_json("submit", "run").json["runs"][-1]["dirty"]
    project.git("add", "new")
    assert project.benchreg_json("submit", "run").json["runs"][-1]["dirty"]


def test_the_nodes_build_each_commit_by_its_own_config(project, slurm):
    for size in 100, 200:
        project.config(sized("product"), build=f"head -c {size} /dev/zero > product")
        project.commit()
    outcome = project.benchreg_json("submit", "compare", "HEAD~1", "HEAD", status=1)
    assert sizes_in(outcome) == (100, 200)


@pytest.mark.slow
def test_a_linked_worktree_with_a_submodule_is_copied_whole(project, slurm):
    project.commit({"data": "x" * 100})
    library, project.path = project.path, project.outside / "super"
    project.config(sized("lib/data"))
    project.commit()
    add = ("-c", "protocol.file.allow=always", "submodule", "--quiet")
    project.git(*add, "add", library, "lib")
    project.commit()
    project.git("worktree", "add", "-q", "../linked")
    project.path = project.outside / "linked"
    project.git(*add, "update", "--init")
    assert not project.benchreg_json("submit", "run").json["runs"][-1]["dirty"]
    project.write("lib/data", "x" * 200)
    assert sizes_in(project.benchreg_json("submit", "compare", "HEAD", status=1)) == (100, 200)


def test_the_nodes_check_out_as_sparsely_as_the_user(project, slurm):
    project.config(sized("listing"), build="cat */data >listing")
    for size in (100, 101):
        project.commit({"kept/data": "x" * size, "other/data": "x" * 1000})
    project.git("sparse-checkout", "set", "kept")
    outcome = project.benchreg_json("submit", "compare", "HEAD~1", "HEAD", status=(0, 1))
    assert sizes_in(outcome) == (100, 101)


@pytest.mark.slow
def test_a_lost_task_alone_is_submitted_again_even_through_an_outage(project, slurm):
    commit_suite(project)
    slurm.doom(1, 2, "NODE_FAIL")
    (slurm.folder / "outage").touch()
    (slurm.folder / "quota").touch()
    outcome = project.benchreg_json("submit", *COMPARE, "--shards", "3", status=1,
                                    env={"SQUEUE_STATES": "R", "SBATCH_WAIT": "1"})
    assert "Unable to contact" in outcome.err and "2/3 was lost (NODE_FAIL on n2)" in outcome.err
    assert "QOSMaxSubmit" in outcome.err
    assert "--array=2\0" in slurm.told("sbatch.arguments") and len(verdicts(outcome.json)) == 5
    assert "--clusters=west" in slurm.told("squeue.arguments")
    assert "SQUEUE_" not in slurm.told("sbatch.env") and "_WAIT" not in slurm.told("sbatch.env")


@pytest.mark.slow
def test_a_task_that_is_always_lost_is_an_error_and_ends_the_others(project, slurm, receiver):
    commit_suite(project, notify=[{"url": receiver.url, "when": "always"}])
    slurm.doom(1, 1, "TIMEOUT")
    slurm.doom(2, 1, "TIMEOUT")
    slurm.doom(1, 3, "PENDING")
    outcome = project.benchreg("submit", *COMPARE, "--shards", "3", "--attempts", "2", status=2)
    assert "at attempt 2 of 2; raise --time" in outcome.err and outcome.out == ""
    assert "3/3 is waiting (Priority)" in outcome.err
    assert slurm.told("scancel.arguments").split()[-2:] == ["--clusters=west", "1"]
    assert not receiver.requests and jobs_left(project)
    assert len(project.benchreg_json("history").json["runs"]) == 2


@pytest.mark.parametrize("flags, message", [
    (["--program", "/no/such/benchreg"], "cannot run /no/such/benchreg"),
    (["--events", "no-such-event"], "no-such-event")])
def test_an_error_on_a_node_is_shown_and_not_retried(project, slurm, flags, message):
    commit_suite(project)
    assert message in project.benchreg("submit", "run", "--shards", "1", *flags, status=2).err
    assert slurm.told("jobs") == "\n"


@pytest.mark.slow
def test_repeated_signals_still_cancel_the_job(project, slurm):
    commit_suite(project)
    slurm.doom(1, 1, "PENDING")
    process = project.start("submit", "run", "--shards", "1")
    wait_until(lambda: slurm.told("squeue.arguments"))
    for number in signal.SIGSTOP, signal.SIGINT, signal.SIGTERM, signal.SIGCONT:
        process.send_signal(number)
    project.finish(process, (130, 143))
    assert "CANCELLED" in slurm.told("queue-1")


@pytest.mark.slow
def test_a_backfill_goes_on_from_what_a_lost_task_finished(project, slurm):
    measured, struck = project.outside / "measured", project.outside / "struck"
    # The third commit to be measured stops its benchreg, as a time limit would.
    strike = (f"cat data >> {measured}; [ $(wc -l < {measured}) != 3 ] || "
              f"{{ touch {struck}; kill $(cut -d' ' -f4 /proc/$PPID/stat); sleep 99; }}")
    project.config(untimed(strike, runs=1))
    commits = [project.commit({"data": f"{number}\n"}) for number in range(4)]
    outcome = project.benchreg_json("submit", "backfill", "HEAD")
    assert struck.exists() and "was lost" in outcome.err
    assert sorted(run["commit"] for run in outcome.json["runs"]) == sorted(commits)
    assert len(measured.read_text().split()) == 5
    assert project.benchreg_json("submit", "backfill", "HEAD").json["runs"] == []


def test_a_backfill_with_a_broken_commit_says_so(project, slurm):
    project.config(untimed("test ! -e broken"))
    project.commit()
    project.commit({"broken": ""})
    assert len(project.benchreg_json("submit", "backfill", "HEAD", "--limit", "1",
                                     status=3).json["runs"]) == 1
