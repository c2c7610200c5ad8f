"""Without root, and in sandboxes: it goes on where it can, and says what it lacks."""

import os

import pytest

from support.sandbox import denying
from support.suites import Tally, caveats_in, commit_size, commit_sizes, sized, sizes_in, untimed


def test_an_ordinary_user_can_run_and_compare(guest):
    guest.config(sized(command="test $(id -u) != 0", warmup=1))
    commit_size(guest, 100)
    assert guest.benchreg_json("run").metric("page_faults")["min"] > 0
    commit_size(guest, 150)
    assert sizes_in(guest.benchreg_json("run", status=1)) == (100, 150)
    assert sizes_in(guest.benchreg_json("compare", "HEAD~1", "HEAD", status=1)) == (100, 150)


def test_an_ordinary_user_sees_context_switches(guest):
    guest.config(untimed("sleep 0.001; sleep 0.001"))
    assert guest.benchreg_json("run").metric("context_switches")["min"] > 0


@pytest.mark.parametrize("locked", [".benchreg/history.db", ".benchreg"])
def test_an_unwritable_database_is_refused_first_but_can_be_read(guest, locked):
    guest.config(untimed())
    guest.benchreg("run")
    tally = Tally(guest)
    guest.config(untimed(tally.command), build=tally.command)
    (guest.path / locked).chmod(0o555)
    refusal = guest.benchreg("run", status=2).err
    assert "history.db" in refusal and "--db" in refusal
    assert tally.count == 0
    assert len(guest.benchreg_json("history").json["runs"]) == 1


def test_a_read_only_checkout_can_be_compared_with_a_database_elsewhere(guest):
    commit_sizes(guest, 100, 101)
    guest.shell("chmod", "-R", "a-w", ".")
    assert "--db" in guest.benchreg("compare", "HEAD~1", status=2).err
    outcome = guest.benchreg_json("compare", "HEAD~1", "--db", guest.outside / "db")
    assert sizes_in(outcome) == (100, 101)


@pytest.mark.parametrize("made", [".", "benchreg/builds"])
def test_an_unwritable_cache_names_the_variable_that_moves_it(guest, made):
    commit_sizes(guest, 100)
    (guest.cache / made).mkdir(parents=True, exist_ok=True)
    (guest.cache / made).chmod(0o555)
    assert "XDG_CACHE_HOME" in guest.benchreg("compare", "HEAD", status=2).err


@pytest.mark.slow
def test_read_only_folders_that_a_build_makes_can_be_removed(guest):
    guest.config(sized(), build="mkdir -p modules/a && touch modules/a/b && chmod -R a-w modules")
    commit_size(guest, 100)
    guest.write("edit", "")
    for flags in ([], ["--rebuild"]):
        guest.benchreg("compare", "HEAD", *flags)
    assert len(guest.checkouts()) == 1


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a folder to another user")
def test_a_repository_that_git_distrusts_is_an_error_with_the_fix(project):
    commit_sizes(project, 100)
    project.shell("chown", "-R", "65534", ".")
    assert "safe.directory" in project.benchreg("run", status=2).err


@pytest.mark.slow
def test_without_perf_event_open_it_measures_by_rusage_and_says_so_once(project):
    project.config(sized(name="one"), sized(name="two"))
    commit_size(project, 100)
    commit_size(project, 150)
    for command, status in ((["run"], 0), (["compare", "HEAD~1", "HEAD"], 1)):
        outcome = project.benchreg_json(*command, wrapper=denying("perf_event_open"),
                                        status=status)
        assert outcome.metric("cpu_time", "one")["meter"] == "rusage"
        assert outcome.metric("page_faults", "one")["min"] > 0
        instructions = outcome.metric("instructions", "one")
        assert instructions["status"] == "unsupported" and "samples" not in instructions
        (warning,) = [line for line in outcome.err.splitlines() if "perf_event_open" in line]
        assert len(warning) <= 100
    assert "seccomp" in project.benchreg("run", "-v", wrapper=denying("perf_event_open"),
                                         status=1).err


@pytest.mark.parametrize("call, keys, caveat", [
    ("personality", {"aslr": False}, "random-layout"),
    ("sched_setaffinity", {"cpu": min(os.sched_getaffinity(0))}, "not-pinned"),
    ("memfd_create", {}, "memory-floor"),
])
def test_what_a_sandbox_refuses_is_a_caveat(project, call, keys, caveat):
    project.config(untimed(**keys))
    outcome = project.benchreg_json("run", wrapper=denying(call))
    assert len(outcome.metric("wall_time")["samples"]) == 2
    assert "not permitted" in caveats_in(outcome)[caveat]
