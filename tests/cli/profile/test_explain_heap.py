"""Which function --explain blames for memory."""

import pytest

from support.counting import need
from support.heap import METRICS, build, kinds

UNTIMED = ("--threshold", "off", "--threshold", "instructions=off", "--threshold", "wall_time=off")


def culprits(comparison):
    return [(culprit["function"], culprit["delta"]) for culprit in comparison["culprits"]]


SUSPECTS = """
    void *grab(size_t size) { return malloc(size); }
    void steady(void) { grab(5000); }
    void calm(void) { grab(5000); }
    void hoard(void) { grab(SIZE); }
    void churn(void) { for (int i = 0; i < TURNS; i++) free(malloc(1)); }
    int main(void) { churn(), steady(), calm(), hoard(); }"""


@pytest.mark.slow
def test_each_count_is_gated_and_explained_even_through_a_wrapper_of_any_name(project):
    build(project, SUSPECTS, "-DSIZE=1000", "-DTURNS=100", output="old")
    build(project, SUSPECTS, "-DSIZE=2100", "-DTURNS=110", output="new")
    outcome = project.benchreg_json("versus", "--meter", "heap", "--explain", "./old", "./new",
                                    status=1)
    assert {name: culprits(outcome.comparison(name)) for name in METRICS} == {
        "allocations": [("churn", 10)], "allocated_bytes": [("hoard", 1100), ("churn", 10)],
        "peak_heap": [("hoard", 1100)]}
    outcome = project.benchreg_json("versus", "--meter", "heap", "--explain=always", "./old",
                                    "./old")
    assert culprits(outcome.comparison("allocations")) == []


def test_a_function_that_takes_more_for_all_its_callers_is_itself_to_blame(project):
    for name, extra in {"old": 0, "new": 100}.items():
        build(project, SUSPECTS.replace("malloc(size)", f"malloc(size + {extra})"), "-DSIZE=1",
              "-DTURNS=1", output=name)
    outcome = project.benchreg_json("versus", "--meter", "heap", "--explain", "./old", "./new",
                                    status=1)
    assert culprits(outcome.comparison("peak_heap")) == [("grab", 300)]


def explain_max_rss(project, memory, *flags):
    source = f"""char all[SIZE];
        void *reserve(void) {{ malloc(SIZE / 100000); return {memory}; }}
        void touch(char *bytes) {{ for (long i = 0; i < SIZE; i += 4096) bytes[i] = 1; }}
        int main(void) {{ prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0), touch(reserve()); }}"""
    build(project, source, "-DSIZE=4096", *flags, output="old")
    build(project, source, "-DSIZE=20000000", *flags, output="new")
    return project.benchreg_json("versus", "--explain", "--explain-budget", "1ms", "-r", 8,
                                 *UNTIMED, "./old", "./new", status=1).comparison("max_rss")


@pytest.mark.slow
def test_peak_memory_is_explained_by_who_allocates_and_not_by_who_touches(project):
    memory = explain_max_rss(project, "malloc(SIZE)")
    assert memory["explanation"]["sampler"] == "heap"
    assert [name for name, _ in culprits(memory)] == ["reserve"]


@pytest.mark.slow
@pytest.mark.parametrize("memory, flags", [("all", []), ("malloc(SIZE)", ["-static"])],
                         ids=["static data", "static program"])
def test_other_memory_is_explained_by_page_faults_and_visibly(project, memory, flags):
    if project.benchreg("profile", "--sampler", "perf", "--", "true", status=None).status:
        pytest.skip("perf_event_open is forbidden here")
    memory = explain_max_rss(project, memory, *flags)
    assert memory["explanation"]["event"].startswith("page-faults")
    assert culprits(memory)[0][0] == "touch"
    assert any(each.startswith("other-sampler") and "heap" in each
               for each in memory["explanation"]["caveats"])


@pytest.mark.slow
def test_a_scripts_memory_is_explained_by_its_own_function(project):
    need("task-clock")
    project.write("main.py", """
        import ctypes, sys
        ctypes.CDLL(None).prctl(41, 1, 0, 0, 0)  # PR_SET_THP_DISABLE
        def hoard(size): return b"x" * size
        hoard(int(sys.argv[1]))
        """)
    commands = [f"/usr/bin/python3 -S main.py {size}" for size in (1, 20_000_000)]
    memory = project.benchreg_json("versus", "--explain", "--explain-budget", "1ms", "-r", 8,
                                   *UNTIMED, *commands, status=1).comparison("max_rss")
    assert culprits(memory)[0][0] == "hoard"
    assert "other-sampler" in kinds(memory["explanation"])
