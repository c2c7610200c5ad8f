"""A full disk, a stalled pipe or a hung git loses nothing, and is no verdict."""

import json
import os
import shlex
import socket
import subprocess

import pytest

from support.documents import benchmark, merge_runs, run, write_document
from support.project import Outcome
from support.suites import commit_size, commit_sizes, sized, sizes_in, untimed

FILL = "cat /dev/zero > filler"


@pytest.fixture
def small_disk(project):
    """Runs a script in which $disk is a file system of 12 MB, and $benchreg the program."""
    disk = project.outside / "disk"
    disk.mkdir()
    mount = f"mount -t tmpfs -o size=12m none {disk}"
    if subprocess.run(["unshare", "-rm", *mount.split()]).returncode:
        pytest.skip("a private file system cannot be mounted here")

    def run_script(script):
        done = subprocess.run(["unshare", "-rm", "sh", "-c", f"{mount} && {script}"], text=True,
                              cwd=project.path, capture_output=True,
                              env={**project.env, "disk": disk, "benchreg": project.program})
        return Outcome(done.returncode, done.stdout, done.stderr)

    return run_script


def at_size(size, command):
    return f'[ "$(wc -c < data)" != {size} ] || {command}'


@pytest.mark.parametrize("keys, suite", [
    ({}, {"build": at_size(100, FILL)}),
    ({}, {"build": at_size(101, f"{FILL} 2>/dev/null || true")}),
    ({"setup": at_size(100, FILL)}, {}),
    ({"prepare": at_size(101, FILL)}, {}),
    ({"command": at_size(100, f"{FILL} 2>/dev/null"), "warmup": 1}, {}),
    ({"command": at_size(100, f"{FILL} || {{ rm filler; exit 1; }}")}, {}),
    ({"command": at_size(101, f"{FILL} 2>/dev/null || true"), "mode": "tandem"}, {}),
], ids=["base's build", "silent build", "setup", "prepare", "mute", "tidy", "ignored"])
def test_a_full_disk_is_an_error_on_either_side(project, small_disk, keys, suite):
    project.config(sized(**keys), **suite)
    commit_size(project, 100)
    commit_size(project, 101)
    outcome = small_disk("XDG_CACHE_HOME=$disk $benchreg compare HEAD~1 HEAD")
    assert outcome.status == 2 and "disk seems to be full" in outcome.err, outcome
    assert project.sql("SELECT * FROM benchmarks WHERE status != 'ok'") == []


@pytest.mark.parametrize("command", ["stat", "versus true", "profile --sampler timer --"])
def test_a_full_disk_is_an_error_of_ad_hoc_commands(small_disk, command):
    outcome = small_disk(f"cd $disk && $benchreg {command} '{FILL}'")
    assert outcome.status == 2 and "disk seems to be full" in outcome.err, outcome


def test_a_full_disk_does_not_let_a_suspected_change_pass(project, small_disk):
    project.config({"name": "bench", "command": "true", "runs": 2})
    project.commit()
    project.benchreg("run")
    project.commit()
    outcome = small_disk("cat /dev/zero > $disk/filler; XDG_CACHE_HOME=$disk $benchreg run")
    assert "confirming" in outcome.err and outcome.status == 2, outcome


@pytest.mark.parametrize("command", ["run", "export", "history", "report", "init --force"])
@pytest.mark.parametrize("linked", [False, True])
def test_a_full_disk_leaves_the_old_output(project, small_disk, command, linked):
    commit_sizes(project, 100)
    project.benchreg("run")
    outcome = small_disk(f"echo old > $disk/out; {'ln $disk/out $disk/twin;' * linked} "
                         f"cat /dev/zero > $disk/filler; $benchreg {command} -o $disk/out; "
                         "echo $? $(cat $disk/out) $(ls -A $disk)")
    assert outcome.out.split() == ["2", "old", "filler", "out"] + ["twin"] * linked, outcome


def test_an_output_keeps_its_mode_and_its_links(project):
    target = project.write("target.json", "old" * 10000)
    target.chmod(0o640)
    (project.path / "link.json").symlink_to("target.json")
    (project.path / "dangling.json").symlink_to("new.json")
    for name in ("link.json", "dangling.json"):
        project.benchreg("stat", "-o", name, "true")
        assert (project.path / name).is_symlink()
        assert json.loads((project.path / name).read_text())["kind"] == "stat"
    target.write_text("old" * 10000)
    os.link(target, project.path / "twin.json")
    project.benchreg("stat", "-o", "twin.json", "true")
    assert json.loads(target.read_text())["kind"] == "stat"
    assert target.stat().st_mode & 0o777 == 0o640


def test_an_output_may_be_a_file_in_a_closed_folder(guest):
    target = guest.write("closed/out.json", "old" * 10000)
    target.parent.chmod(0o555)
    guest.benchreg("stat", "-o", target, "true")
    assert json.loads(target.read_text())["kind"] == "stat"


def test_an_output_may_be_a_descriptor_that_the_shell_appends_to(project):
    log = project.write("log", "earlier\n")
    with open(log, "ab") as out:
        project.benchreg("stat", "--format", "json", "-o", "/dev/stdout", "true", stdout=out)
    assert log.read_text().startswith("earlier\n{")


def merge_as_told(project, outcome):
    (line,) = [line for line in outcome.err.splitlines() if "benchreg merge" in line]
    words = shlex.split(line)
    project.benchreg("merge", words[-1])
    return words[-1]


@pytest.mark.parametrize("command", [("run", "--no-confirm"), ("compare", "HEAD~1", "HEAD")])
def test_a_run_that_cannot_be_stored_is_judged_and_set_aside(project, command):
    project.config(sized(), sized(name="second"))
    commit_size(project, 100)
    project.benchreg("run")
    head = commit_size(project, 150)
    project.sql("CREATE TRIGGER broken BEFORE INSERT ON runs BEGIN SELECT RAISE(FAIL, 'no'); END")
    outcome = project.benchreg_json(*command, status=2)
    assert outcome.json["verdict"] == "regression" and sizes_in(outcome, "second") == (100, 150)
    project.sql("DROP TRIGGER broken")
    assert os.path.dirname(merge_as_told(project, outcome)) == str(project.database.parent)
    assert project.sql("SELECT partial FROM runs WHERE commit_hash = ?", head) == [(0,)]


def test_a_run_goes_elsewhere_if_the_databases_disk_is_full(project, small_disk):
    project.config(untimed(cleanup='cat /dev/zero > "$disk/filler" 2>/dev/null || true'))
    project.commit()
    outcome = small_disk("$benchreg run --db $disk/history.db --format json")
    assert outcome.status == 2 and outcome.json["verdict"] == "new", outcome
    assert merge_as_told(project, outcome).startswith(str(project.cache))
    assert len(project.sql("SELECT * FROM runs")) == 1


@pytest.mark.parametrize("command", ["merge", "import"])
def test_a_stalled_input_blocks_no_writer(project, command):
    commit_sizes(project, 100)
    project.benchreg("run")
    first = write_document(project, "first.json", run("first", "c1", benchmark()))
    document = write_document(project, "piped.json", run("piped", "c2", benchmark())).read_bytes()
    stalled = project.start(command, first, "-", stdin=subprocess.PIPE)
    stalled.stdin.write(document[:-1] + b" " * 300000)  # more than a pipe holds
    stalled.stdin.flush()
    project.benchreg("run")
    stalled.stdin.write(b"}")
    project.finish(stalled)
    assert len(project.sql("SELECT * FROM runs")) == 4


@pytest.mark.parametrize("command", [["export"], ["history", "--format", "json"],
                                     ["report", "-o", "-"]], ids=lambda words: words[0])
def test_a_stalled_output_blocks_no_writer(project, command):
    commit_sizes(project, 100)
    merge_runs(project,
               *(run(f"r{i}", f"c{i}", benchmark(cpu_time=range(1, 200))) for i in range(300)))
    stalled = project.start(*command)
    assert stalled.stdout.read(1)
    project.benchreg("run")
    assert stalled.poll() is None
    project.finish(stalled)


@pytest.mark.slow
def test_a_hung_checkout_is_an_error_and_not_held_against_the_commit(project):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        project.config(untimed(), build="true", build_timeout="1s")
        project.commit({".gitmodules": '[submodule "s"]\npath = s\n'
                                       f"url = http://127.0.0.1:{mute.getsockname()[1]}/s.git\n"})
        project.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},s")
        project.git("commit", "-qm", "submodule")
        project.commit(message="no submodule")
        assert "timed out" in project.benchreg("backfill", "HEAD~2..HEAD~1", status=2).err
    assert project.sql("SELECT * FROM runs") == []


@pytest.mark.slow
def test_the_actions_fetch_never_shortens_a_clone(site):
    depth = 40
    site.commit(100)
    site.project.shell("sh", "-c", "for i in $(seq 50); do git commit --allow-empty -qm $i; done")
    site.switch("topic", "main")
    site.switch("main")
    site.commit(100)
    site.push()
    site.switch("topic")
    site.commit(100, "topic")
    count = site.project.outside / "count"
    site.run(site.push("topic"), [{"uses": "actions/checkout@v6", "with": {"fetch-depth": depth}},
                                  {"uses": "OWNER/benchreg@main", "with": {"history": "none"}},
                                  {"run": f"git rev-list --count HEAD > {count}", "shell": "bash"}])
    assert int(count.read_text()) >= depth
