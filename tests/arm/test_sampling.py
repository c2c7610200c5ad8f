"""Profiles on ARM: from the emulated PMU, and with no perf_event_open."""

import pytest
from guest import as_nobody, benchreg, cache, emulator, paranoid
from profiled import FOLDED, HEAP, JSON, TO_HEAVY, below_main, build_shapes, guest_with_programs

from support.sampling import callers, cost, is_whole


@pytest.fixture(scope="module")
def arm64(tmp_path_factory):
    guest = guest_with_programs(tmp_path_factory.mktemp("guest"), "arm64")
    guest.add_loop("loop", 50_000_000)
    outcomes = guest.run({
        "loop": f"{JSON} --event cycles:u --call-graph fp -- loop",
        "default": f"{JSON} -- shapes plain 50",
        "dwarf": f"{FOLDED} --call-graph dwarf -- shapes family 30",
        "fp": f"{FOLDED} --call-graph fp -- shapes plain 30",
        "timer": f"{FOLDED} --sampler timer -- sh -c 'shapes plain 30; shapes threads 30'",
        "handler": f"{FOLDED} -- shapes handler 30",
        "heap": HEAP,
        "paranoid3": f"{paranoid(3)}; " + as_nobody(f"{JSON} -- shapes plain 30"),
        "paranoid2": f"{paranoid(2)}; " + as_nobody(f"{JSON} -- shapes plain 30"),
    })
    assert all(outcome.status == 0 for outcome in outcomes.values()), outcomes
    return outcomes


def test_the_samples_of_a_loop_add_up_to_its_cycles(arm64):
    """Two instructions a turn, at two cycles each."""
    seen = arm64["loop"].json
    assert (seen["event"], seen["unit"]) == ("cycles:u", "count")
    assert seen["total"] == pytest.approx(200_000_000, rel=0.05)


def test_cycles_are_the_default_where_there_is_a_pmu(arm64):
    seen = arm64["default"].json
    assert (seen["source"], seen["event"]) == ("perf", "cycles")
    assert cost(seen, "heavy") == pytest.approx(3 * cost(seen, "light"), rel=0.25)


@pytest.mark.parametrize("step", ["dwarf", "fp", "timer"])
def test_64_bit_stacks_are_whole(arm64, step):
    path = callers(arm64[step].out, "heavy")
    assert (path[0], path[-3:]) == ("_start", TO_HEAVY)


def test_64_bit_stacks_of_threads_and_handlers_are_whole(arm64):
    assert is_whole(callers(arm64["timer"].out, "in_thread"))
    assert callers(arm64["handler"].out, "in_handler")[0] == "_start"


def test_the_heap_is_counted_by_stack(arm64):
    assert below_main(arm64["heap"]) == {"outer;inner": 2000, "outer": 40}


def test_a_user_gets_the_best_that_the_kernel_allows(arm64):
    assert arm64["paranoid2"].json["event"] == "cycles:u"
    assert arm64["paranoid3"].json["source"] == "timer"
    assert "perf_event_paranoid" in arm64["paranoid3"].err


@pytest.mark.parametrize("architecture, flag", [("armel", "-funwind-tables"), ("armel", "-g"),
                                                ("armel", "-g0"), ("armhf", "-funwind-tables"),
                                                ("armhf", "-g")])
def test_the_timer_profiles_under_qemu_user(project, architecture, flag):
    """By ARM's tables, by .debug_frame, and with neither. armhf's code is Thumb."""
    build_shapes(architecture, project.path / "shapes", flag)

    def folded(shape):
        return project.shell(*emulator(architecture), benchreg(architecture), "profile", "--format",
                             "folded", "--", *emulator(architecture), "./shapes", shape, 150)

    assert callers(folded("plain"), "heavy")[-3:] == TO_HEAVY
    if architecture == "armel":
        assert is_whole(callers(folded("threads"), "in_thread"))


def test_a_32_bit_libprofilers_file_is_read_on_this_machine(project):
    build_shapes("armel", project.path / "shapes", "-funwind-tables")
    library = cache("armel") / "root/usr/lib/arm-linux-gnueabi/libprofiler.so.0"
    project.shell(*emulator("armel"), "-E", f"LD_PRELOAD={library}", "-E", "CPUPROFILE=cpu.prof",
                  "./shapes", "plain", 150)
    outcome = project.benchreg("profile", "--from", "cpu.prof", "--format", "folded")
    assert callers(outcome.out, "heavy")[-3:] == TO_HEAVY
