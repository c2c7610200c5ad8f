"""Whole verdicts on a `service`, and the real load generators."""

import pytest

from support import ROOT
from support.services import CALM, GET, URL, compare, configure, needs

pytestmark = needs("curl")


def test_a_slower_and_larger_server_regresses_and_its_generator_is_not_gated(project):
    configure(project, "4 0", "8 8", runs=9)
    outcome = compare(project, status=1)
    cpu, memory = (outcome.comparison(f"service_{name}") for name in ("cpu_time", "max_rss"))
    assert (cpu["verdict"], cpu["primary"], cpu["mode"]) == ("regression", True, "tandem")
    assert cpu["head"] - cpu["base"] == pytest.approx(0.004, rel=0.2)
    assert memory["verdict"] == "regression"
    assert memory["head"] - memory["base"] == pytest.approx(8 << 20, rel=0.1)
    assert not any(outcome.comparison(name)["gated"] for name in ("cpu_time", "max_rss"))


def test_a_change_in_the_servers_code_is_judged_over_layouts(project):
    """The command's own files are the same for both sides."""
    source = (ROOT / "tests/programs/spinning_server.c").read_text()
    project.config({"name": "get", "service": "./server $PORT", "command": GET,
                    "thresholds": CALM}, build="cc -pthread server.c -o server")
    for times in (1, 2):
        slower = source.replace("SPIN(answer_ms)", f"SPIN({times} * answer_ms)")
        project.commit({"settings": "3", "server.c": slower})
    cpu = compare(project, status=1).comparison("service_cpu_time")
    assert cpu["verdict"] == "regression" and cpu["layouts"] > 1


@pytest.mark.parametrize("command", [
    pytest.param("wrk --latency -t1 -c1 -d1s", marks=needs("wrk"), id="wrk"),
    pytest.param("ab -n 5", marks=needs("ab"), id="ab"),
    pytest.param("hey -c 1 -n 20", marks=needs("hey"), id="hey"),
])
def test_a_generators_report_is_read(project, command):
    configure(project, "3", command=f"{command} {URL}", warmup=0, thresholds={})
    outcome = project.benchreg_json("run")
    value = {name: metric["samples"][0] for name, metric in outcome.benchmark()["metrics"].items()
             if metric.get("samples")}
    assert value["service_cpu_time"] == pytest.approx(0.003, rel=0.25)
    assert 0.0029 < value["latency_p50"] < 1 and 1 < value["throughput"] < 1 / 0.003
    assert value["failed_requests"] == 0
    gated = {row["metric"] for row in outcome.json["comparisons"] if row["gated"]}
    assert gated - {"latency_p99"} == {"service_cpu_time", "service_max_rss", "throughput",
                                       "latency_p50", "failed_requests"}


def test_bisect_finds_the_commit_that_grew_the_server(project):
    commits = configure(project, "0 0", "0 9", "0 9", runs="adaptive", mode="interleaved",
                        thresholds={**CALM, "service_cpu_time": "off"})
    outcome = project.benchreg_json("bisect", commits[0], commits[-1], status=(0, 1))
    assert outcome.json["culprit"] == commits[1]


def test_history_confirms_a_larger_server_and_passes_over_its_generator(project):
    configure(project, "0 0", runs="adaptive", mode="interleaved", budget="1s",
              thresholds={**CALM, "service_cpu_time": "off"})
    project.benchreg("run")
    project.commit({"settings": "0 9"})
    outcome = project.benchreg_json("run", status=1)
    assert outcome.comparison("service_max_rss")["verdict"] == "regression"
    assert not outcome.comparison("max_rss")["gated"]


FOR_A_TIME = f'timeout 0.6 curl -sf -w "x\\n" "{URL}[1-99999]" || true'


@pytest.mark.parametrize("command", [f"{GET} && {FOR_A_TIME}", f"sleep 0.8; {FOR_A_TIME}"])
def test_a_fixed_duration_with_no_count_is_never_passed(project, command):
    configure(project, "4", "8", command=command, mode="interleaved")
    outcome = compare(project)
    cpu = outcome.comparison("service_cpu_time")
    assert outcome.json["verdict"] == "inconclusive" and "fixed time" in cpu["note"]
