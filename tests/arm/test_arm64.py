"""The kernel's real perf_event code, on the PMU that QEMU emulates: six counters and one for
cycles."""

import pytest
from guest import Guest, as_nobody, instructions, paranoid

TURNS = 1_000_000
PAST_32_BITS = 2_200_000_000
STAT = "benchreg stat --format json"
INSTRUCTION_NAMES = ["instructions:u", "r8:u", "r08:u", "r0x8:u", "inst_retired:u",
                     "INST_RETIRED:u", "arm_ac53::INST_RETIRED:u", "armv8_pmuv3/inst_retired/u",
                     "armv8_pmuv3/event=8/u", "armv8_pmuv3/config=0x8/:u"]
CYCLE_NAMES = ["cycles:u", "r11:u"]
TWELVE = ",".join(INSTRUCTION_NAMES + CYCLE_NAMES)


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    guest = Guest(tmp_path_factory.mktemp("guest"))
    guest.add_benchreg("benchreg32", "armhf")
    guest.add_loop("loop", TURNS)
    # Long enough that the kernel's part, which varies, is well inside the gate.
    guest.add_loop("before", 10 * TURNS)
    guest.add_loop("longer", 10 * TURNS * 101 // 100)
    guest.add_loop("family", TURNS, children=3)
    guest.add_loop("medium", 50 * TURNS)
    guest.add_loop("long", PAST_32_BITS)
    guest.add_loop("long32", PAST_32_BITS, architecture="armhf")
    return guest.run({
        "loop": f"{STAT} -r 3 -e instructions:u,cycles:u -- loop",
        "default": "benchreg stat -r 2 -- loop",
        "family": f"{STAT} -r 2 -e instructions:u -- family",
        "long": f"{STAT} -r 1 -e instructions:u -- long",
        "long32": "benchreg32 stat -x, -e instructions:u -- long32",
        "twelve": f"{STAT} -r 2 -e {TWELVE} -- loop",
        "multiplexed": f"{STAT} -r 1 --multiplex -e {TWELVE} -- medium",
        "intervals": f"{STAT} -I 20 -e instructions:u -- medium",
        "slower": "benchreg versus --format json --threshold off before longer",
        "same": "benchreg versus --format json --threshold off before before",
        "scaled": f"benchreg versus --format json -r 6 --mode interleaved --multiplex -e {TWELVE} "
                  "medium medium",
        "events": "benchreg events",
        "unimplemented": f"{STAT} -r 1 -e L1D_CACHE_REFILL -- loop",
        "topdown": "benchreg stat -r 1 --topdown -- loop",
        "paranoid3": f"{paranoid(3)}; " + as_nobody(f"{STAT} -r 1 -- loop"),
        "paranoid2": f"{paranoid(2)}; " + as_nobody(f"{STAT} -r 2 -- loop"),
        "doctor": as_nobody("benchreg doctor"),
    })


def samples(outcome, metric):
    assert outcome.status == 0, outcome
    return outcome.metric(metric)["samples"]


def test_a_loop_gives_its_exact_count(seen):
    assert samples(seen["loop"], "instructions:u") == [instructions(TURNS)] * 3
    assert samples(seen["loop"], "cycles:u") == [2 * instructions(TURNS)] * 3


def test_the_default_set_counts_what_a_partial_pmu_has(seen):
    assert "insn per cycle" in seen["default"].out
    assert "not supported" in seen["default"].out
    assert "benchreg events" in seen["default"].err


def test_children_count(seen):
    assert samples(seen["family"], "instructions:u") == [instructions(TURNS, children=3)] * 2


def test_counts_pass_32_bits(seen):
    assert instructions(PAST_32_BITS) > 2**32
    assert samples(seen["long"], "instructions:u") == [instructions(PAST_32_BITS)]
    count = seen["long32"].out.split(",")[0]
    assert count == str(instructions(PAST_32_BITS, architecture="armhf")), seen["long32"]


def test_twelve_events_on_six_counters_are_all_exact(seen):
    for name in INSTRUCTION_NAMES:
        assert samples(seen["twelve"], name) == [instructions(TURNS)] * 2, name
    for name in CYCLE_NAMES:
        assert samples(seen["twelve"], name) == [2 * instructions(TURNS)] * 2, name


def test_multiplexed_counts_are_scaled_and_marked(seen):
    for name in INSTRUCTION_NAMES:
        assert samples(seen["multiplexed"], name) == [
            pytest.approx(instructions(50 * TURNS), rel=0.05)]
        assert 0.2 < seen["multiplexed"].metric(name)["counted_share"] < 0.9


def test_a_multiplexed_count_is_never_gated(seen):
    comparison = seen["scaled"].comparison("instructions:u")
    assert not comparison["gated"] and "scaled" in comparison["note"]


def test_intervals_add_up_to_the_exact_count(seen):
    counts = [interval["metrics"]["instructions:u"].get("value", 0)
              for interval in seen["intervals"].json["intervals"]]
    assert len(counts) > 3
    assert sum(counts) == instructions(50 * TURNS)


def test_one_percent_more_instructions_is_a_regression(seen):
    comparison = seen["slower"].comparison("instructions")
    assert seen["slower"].status == 1
    assert comparison["gated"] and comparison["verdict"] == "regression"
    assert comparison["change"] == pytest.approx(0.01, abs=0.003)


def test_the_same_binary_passes(seen):
    assert seen["same"].status == 0
    assert seen["same"].comparison("instructions")["verdict"] == "unchanged"


def test_events_lists_only_what_counts(seen):
    listed = seen["events"].out.split()
    assert {"instructions", "cycles", "armv8_pmuv3/inst_retired/", "INST_RETIRED"} <= set(listed)
    assert not {"branches", "LLC-loads", "L1D_CACHE_REFILL"} & set(listed)


def test_an_event_that_the_pmu_lacks_is_not_zero(seen):
    assert seen["unimplemented"].metric("L1D_CACHE_REFILL")["status"] == "unsupported"


def test_topdown_says_that_it_does_not_know_the_cpu(seen):
    assert seen["topdown"].status == 0
    assert "no top-down model for this CPU (arm-41-d03-" in seen["topdown"].err


def test_without_root_at_paranoid_2_user_code_is_counted(seen):
    outcome = seen["paranoid2"]
    assert samples(outcome, "instructions") == [instructions(TURNS)] * 2
    assert outcome.metric("instructions")["scope"] == "user"
    assert outcome.metric("context-switches")["meter"] == "rusage"
    assert outcome.metric("cpu-migrations")["status"] == "unsupported"
    assert outcome.err.count("kernel.perf_event_paranoid = 1") == 1
    assert "armv8_pmuv3" in seen["doctor"].out


def test_without_root_at_paranoid_3_rusage_stands_in(seen):
    outcome = seen["paranoid3"]
    assert samples(outcome, "page-faults")[0] > 0
    assert outcome.metric("task-clock")["meter"] == "rusage"
    assert outcome.metric("instructions")["status"] == "unsupported"
    assert outcome.err.count("kernel.perf_event_paranoid = 2` in /etc/sysctl.d/") == 1
