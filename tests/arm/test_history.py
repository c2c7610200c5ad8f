"""Instructions as a gate on commits, with the default config, in a repository in the guest."""

import pytest
from guest import Guest, as_nobody, paranoid

TURNS = 1_000_000
CONFIG = "{runs: 8, benchmarks: [{name: loop, command: ./program}]}"
RUN = "benchreg run --format json --strict"


def commit(program):
    return f"cd repository; cp /bin/{program} program; git add .; git commit -q --allow-empty -m m"


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    guest = Guest(tmp_path_factory.mktemp("guest"))
    guest.add_git()
    guest.add_loop("loop", TURNS)
    guest.add_loop("longer", TURNS * 101 // 100)
    steps = {
        "init": f"git init -q repository; echo '{CONFIG}' >repository/benchreg.yaml",
        "first": f"{commit('loop')}; {RUN}",
        "longer": f"{commit('longer')}; {RUN}",
        "compare": "cd repository; benchreg compare --format json HEAD~1 HEAD",
        "gone": f"{commit('longer')}; {RUN}",
    }
    # The clock is right at first, and then back in 1970, as after a board's reboot.
    clocks = {"first": "date -s @1800000000 >&2; ", "longer": "date -s @600 >&2; "}
    return guest.run({
        name: f"{clocks.get(name, '')}{paranoid(3 if name == 'gone' else 2)}; {as_nobody(script)}"
        for name, script in steps.items()
    })


@pytest.mark.parametrize("step", ["longer", "compare"])
def test_one_percent_more_instructions_fails_the_commit(seen, step):
    assert seen[step].status == 1, seen[step]
    comparison = seen[step].comparison("instructions")
    assert comparison["verdict"] == "regression"
    assert comparison["change"] == pytest.approx(0.01, abs=1e-6)


def test_instructions_that_can_no_longer_be_counted_do_not_pass_in_silence(seen):
    assert seen["gone"].status == 4, seen["gone"]
    assert "gone now: perf_event_paranoid" in seen["gone"].comparison("instructions")["note"]


def test_a_clock_in_1970_is_named_and_does_not_reorder_history(seen):
    assert "clock is not set" in seen["longer"].err and "clock" not in seen["first"].err
    assert seen["longer"].json["runs"][-1]["started"].startswith("1970-")
    assert seen["longer"].json["verdict"] == "regression"
