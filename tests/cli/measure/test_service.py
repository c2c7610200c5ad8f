"""`service`: a server's start and end, and what is measured of it."""

import os
import signal
import socket

import pytest

from support.project import is_alive, wait_until
from support.sandbox import denying
from support.services import CALM, GET, URL, add_server, compare, configure, needs
from support.suites import caveats_in

pytestmark = needs("curl")


@pytest.fixture
def taken_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener


def record_pids(project):
    path = project.outside / "pids.log"
    project.env["PIDS"] = str(path)
    return lambda: [int(pid) for pid in path.read_text().split()] if path.exists() else []


def test_a_user_without_privileges_gets_the_same(guest):
    configure(guest, "13", words="forks")
    assert 0.013 <= guest.benchreg_json("run").metric("service_cpu_time")["mean"] < 0.03


@pytest.mark.parametrize("words", ["slow-start", "threads", "forks", "forks daemon",
                                   "forks discards"])
def test_cpu_time_is_that_of_the_whole_tree_during_the_run(project, words):
    """Ticks of 10 ms would make 13 ms into 10 or 20."""
    pids = record_pids(project)
    configure(project, "13", words=words)
    outcome = project.benchreg_json("run", "-r", 2)
    assert pids() and not any(map(is_alive, pids()))
    if "not-measured" in caveats_in(outcome):
        pytest.skip(caveats_in(outcome)["not-measured"])
    samples = outcome.metric("service_cpu_time")["samples"]
    assert 0.013 <= min(samples) and (min(samples) < 0.018 or "discards" in words)


@pytest.mark.parametrize("call, words", [("ptrace", "forks"),
                                         ("perf_event_open", "forks discards")])
def test_a_time_that_cannot_be_exact_says_so(project, call, words):
    configure(project, words=words)
    project.env["ASAN_OPTIONS"] += ":detect_leaks=0"  # that check needs ptrace
    assert call in caveats_in(project.benchreg_json("run", wrapper=denying(call)))["not-measured"]


def test_each_block_has_a_new_server_which_is_warmed_up(project):
    pids = record_pids(project)
    log = project.outside / "served"
    configure(project, command=f"{GET} && tail -n1 $PIDS >>{log}", runs=3, warmup=2)
    project.benchreg("run")
    served = [int(pid) for pid in log.read_text().split()]
    assert len(set(served)) == 3 and [served.count(pid) for pid in pids()][1:] == [3, 3]


def test_the_port_reaches_steps_and_lists_of_words(project):
    log = project.outside / "ports"
    steps = {step: f"echo $PORT >>{log}" for step in ("setup", "cleanup")}
    configure(project, command=["curl", "-sf", URL], prepare=GET, **steps,
              service={"command": ["./server", "${PORT}"], "ready": GET})
    project.benchreg("run")
    first, last = log.read_text().split()
    assert first == last and int(first) > 1024


@pytest.mark.parametrize("how", ["port", "shared-file"])
def test_servers_that_would_collide_are_never_up_together(project, how):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    service = {"port": port} if how == "port" else {
        "command": f"flock -n {project.outside}/lock.db ./server $PORT"}
    configure(project, "2", "12", service=service, runs=2)
    cpu = compare(project).comparison("service_cpu_time")
    assert cpu["mode"] == "interleaved" and cpu["base"] < 0.007 and cpu["change"] > 1


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["tandem", "sliced"])
def test_a_server_is_pinned_only_while_the_sides_share_a_cpu(project, mode):
    record_pids(project)
    log = project.outside / "cpus"
    configure(project, "1", "2", mode=mode, runs=2,
              command=f"{GET} && grep Cpus_allowed: /proc/$(tail -n1 $PIDS)/status >>{log}")
    compare(project)
    counts = [bin(int(line.split()[1].replace(",", ""), 16)).count("1")
              for line in log.read_text().splitlines()]
    every = len(os.sched_getaffinity(0))
    assert set(counts) == ({1, every} if mode == "tandem" else {every})


@pytest.mark.slow
def test_a_port_that_another_holds_is_an_error(project, taken_port):
    configure(project, service={"port": taken_port.getsockname()[1]})
    assert "another program listens" in project.benchreg("run", status=2).err
    taken_port.setblocking(False)
    with pytest.raises(BlockingIOError):
        taken_port.accept()


def test_a_server_outside_the_tree_is_an_error(project):
    told = project.outside / "port"
    configure(project, service={"command": f"echo $PORT >{told}; sleep 60"})
    process = project.start("run")
    wait_until(lambda: told.exists() and told.read_text())
    with socket.create_server(("127.0.0.1", int(told.read_text()))):
        assert "no process of the service" in project.finish(process, status=2).err


def test_a_server_that_cannot_bind_its_port_again_gets_another(project):
    configure(project, words="no-reuse", runs=3, command=f"{GET} --ignore-content-length")
    assert len(project.benchreg_json("run").metric("service_cpu_time")["samples"]) == 3


@pytest.mark.slow
@pytest.mark.parametrize("service, why", [
    ({"command": "exec ./server $PORT dies"}, "signal 6"),
    ({"command": "echo $((6 * 7))th; exit 4"}, "status 4 before it was ready"),
    ({"command": "true"}, "status 0"),
    ({"command": "./absent"}, "not found"),
    ({"command": "sleep 60", "ready_timeout": "0.1s"}, "nothing accepted"),
    ({"ready": "false", "ready_timeout": "1s"}, "`false` exited"),
])
def test_a_server_that_dies_or_is_never_ready_fails(project, service, why):
    configure(project, service=service, command=f"{GET} && {GET}")
    outcome = project.benchreg_json("run", status=3)
    assert outcome.benchmark()["status"] == "failed" and why in outcome.out
    assert ("42th" in outcome.err) == ("6 * 7" in str(service)) and "42th" not in outcome.out


@pytest.mark.slow
def test_no_server_outlives_a_killed_benchreg(project):
    pids = record_pids(project)
    begun = project.outside / "begun"
    configure(project, words="daemon stubborn", command=f"touch {begun}; sleep 60")
    process = project.start("run")
    wait_until(lambda: begun.exists() and pids())
    process.send_signal(signal.SIGKILL)
    process.communicate()
    wait_until(lambda: not any(map(is_alive, pids())))


@pytest.mark.slow
def test_the_server_is_each_revisions_own_and_gets_no_secret(project):
    add_server(project)
    project.config({"name": "get", "command": GET, "runs": 1, "thresholds": CALM,
                    "service": f'[ -z "$HOOK" ] && cd {project.path} && ./server $PORT'},
                   notify=[{"url_env": "HOOK"}])
    project.commit({"settings": "2"})
    project.commit({"settings": "12"})
    outcome = compare(project, env={"HOOK": "http://127.0.0.1:1/"})
    assert outcome.comparison("service_cpu_time")["base"] < 0.007
    assert outcome.comparison("service_cpu_time")["change"] > 1


def test_a_changed_service_is_another_definition(project):
    definitions = set()
    for words in ("", "threads"):
        configure(project, words=words)
        definitions.add(project.benchreg_json("run", "--no-confirm").benchmark()["definition"])
    assert len(definitions) == 2


def test_a_metric_of_requests_makes_the_time_that_of_one(project):
    configure(project, "6", "3", command=f'curl -sf "{URL}[1-5]"; echo sent 5',
              metrics={"requests": {"regex": r"sent (\d+)"}})
    outcome = compare(project)
    assert outcome.comparison("service_cpu_time")["base"] == pytest.approx(0.006, rel=0.2)
    assert not outcome.comparison("requests")["gated"]
    assert outcome.metric("throughput")["samples"][0] < 1 / 0.003


def test_an_open_verdict_on_a_request_gives_its_cause(project):
    configure(project, "2", "3", command=f'curl -sf "{URL}"; echo sent 1',
              metrics={"requests": {"regex": r"sent (\d+)"}})
    row = project.benchreg_json("compare", "HEAD~1", "HEAD", "-r", 1,
                                status=(0, 1)).comparison("service_cpu_time")
    assert row["verdict"] == "inconclusive" and "too few" in row["note"]


@pytest.mark.slow
def test_an_explanation_says_that_it_is_of_one_request(project):
    configure(project, "2", command=f'curl -sf "{URL}[1-3]"; echo sent 3',
              metrics={"requests": {"regex": r"sent (\d+)"}})
    out = project.benchreg("compare", "HEAD", "--explain=always", "--explain-budget", "1ms",
                           status=(0, 1)).out
    assert " a request, over " in out and " a run, over " not in out


@needs("ab")
def test_a_server_that_answers_only_with_errors_fails(project):
    configure(project, words="errors", command=f"ab -n 2 {URL}")
    assert "only errors" in project.benchreg("run", status=3).err
    assert project.benchreg_json("run", "--threshold=failed_requests=off").metric(
        "failed_requests")["samples"] == [1]


def test_the_suites_thresholds_go_to_the_service(project):
    add_server(project)
    project.config({"name": "get", "service": "./server $PORT", "command": GET, "runs": 1},
                   thresholds={"cpu_time": "7%"})
    project.commit({"settings": "1"})
    outcome = project.benchreg_json("run")
    assert outcome.comparison("service_cpu_time")["threshold"] == pytest.approx(0.07)
    assert not outcome.comparison("cpu_time")["gated"]


def test_a_meter_that_counts_a_whole_program_is_refused(project):
    configure(project, meter="calls")
    assert "cannot measure the service" in project.benchreg("run", status=2).err


@pytest.mark.parametrize("sampler", ["auto", "timer"])
def test_a_profile_is_of_the_server_while_the_command_runs(project, sampler):
    configure(project, "60", words="slow-start")
    folded = project.benchreg("profile", "get", "--sampler", sampler, "--format", "folded").out
    assert ";work" in folded and "start_up" not in folded and "curl" not in folded
