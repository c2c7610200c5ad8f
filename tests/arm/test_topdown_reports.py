"""Top-down from the kernel to the reports, on a Cortex-A76 whose stalls stalls.c supplies."""

import re

import pytest
from guest import Guest

BENCHREG = "LD_PRELOAD=/lib/stalls.so benchreg"
STALLS = "topdown.backend_stalls"


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    guest = Guest(tmp_path_factory.mktemp("guest"))
    guest.add_preload("stalls")
    guest.add_loop("short", 50_000)
    guest.add_loop("long", 20_000_000)
    return guest.run({
        "json": f"{BENCHREG} stat -r 2 --topdown --format json -- long",
        "tree": f"{BENCHREG} stat -r 2 --topdown=2 -- long",
        "versus": f"{BENCHREG} versus -r 8 --topdown short long",
        "plot": f"{BENCHREG} stat -I 10 --topdown -o plot.svg -- long >&2 && cat plot.svg",
    }, cpu="cortex-a76")


def test_a_fraction_is_a_metric(seen):
    assert seen["json"].metric(STALLS)["samples"] == [pytest.approx(0.5, abs=0.02)] * 2


def test_the_tree_marks_the_bottleneck_and_what_to_sample(seen):
    assert re.search(r"back-end stalls +(4[89]|50)\.\d%.*<== bottleneck", seen["tree"].out)
    assert "cache-misses" in seen["tree"].out
    assert "no deeper than level 1" in seen["tree"].err


def test_a_regression_says_which_share_rose(seen):
    assert seen["versus"].status == 1
    assert re.search(r"back-end stalls rose from \d+% to (4[89]|50)%", seen["versus"].out)


def test_the_plot_has_stacked_bars(seen):
    assert "top-down, level 1" in seen["plot"].out
    assert len(re.findall(rf"{STALLS}, [^:]*: (?:4[89]|50)\.\d%", seen["plot"].out)) > 3
