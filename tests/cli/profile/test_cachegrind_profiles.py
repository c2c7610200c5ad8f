"""Exact instructions by function: the `cachegrind` sampler, and valgrind's files."""

import pytest

from support.exact import column, needs

SOURCE = """
    __attribute__((noinline)) static void steady(void) { for (volatile int n = 9000; n; n--); }
    __attribute__((noinline)) static void grown(void) {
        for (volatile int n = %d; n; n--);
    }
    int main(void) { steady(); grown(); return 0; }
    """
FILE = """\
desc: I1 cache:         32768 B, 64 B, 8-way associative
cmd: /bin/sh -c echo
events: Ir is what this script prints
fn=nothing
events: Ir I1mr
fl=/src/a.cc
fn=_ZN4work4stepEi
3 100 1
4 . 0
fl=/src/inlined.h
fn=_ZN4work4stepEi
3 50 0
fl=???
fn=memcpy@@GLIBC_2.14
0 30 0
fn=???
0 40 0
summary: 220 1
"""


@pytest.mark.slow
@needs("valgrind")
def test_the_difference_is_exact_over_the_process_tree(project):
    project.config({"name": "app", "command": "./app\n./app\n:"}, meter="cachegrind",
                   build="cc -O1 -g -o app app.c")
    for steps in (1000, 3000):
        project.commit({"app.c": SOURCE % steps})
    row = project.benchreg_json("compare", "HEAD~1", "HEAD", "--explain",
                                status=1).comparison("instructions")
    (culprit,) = row["culprits"]
    assert (culprit["function"], culprit["noise"]) == ("grown", 0)
    assert culprit["delta"] % (2 * 2000) == 0
    assert culprit["delta"] == pytest.approx(row["head"] - row["base"], rel=0.02)
    explanation = row["explanation"]
    assert [(line["file"], line["line"]) for line in culprit["lines"]] == [("app.c", 3)]
    assert explanation["sampler"] == "cachegrind"
    assert explanation["head"] == pytest.approx(row["head"], rel=1e-3)


def test_a_missing_valgrind_is_named(project):
    outcome = project.benchreg("profile", "--sampler", "cachegrind", "--", "/bin/true", status=2,
                               env={"PATH": "/nowhere"})
    assert "apt-get install valgrind" in outcome.err


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_valgrinds_own_file_is_read(project, line_end):
    project.write("cachegrind.out.1", FILE.replace("\n", line_end).encode())
    profile = project.benchreg_json("profile", "--from", "cachegrind.out.1").json
    assert column(profile, "self") == {"work::step": 150, "[unknown]": 40, "memcpy": 30}
    assert profile["event"] == "instructions" and "no-symbols" in profile["caveats"][0]


@pytest.mark.parametrize("old, new, cause", [
    ("summary: 220 1\n", "", "cut short"), ("3 50", "3 51", "do not add up"),
    ("3 50", "3 x", "line 12")])
def test_a_damaged_file_is_refused(project, old, new, cause):
    project.write("cachegrind.out.1", FILE.replace(old, new))
    assert cause in project.benchreg("profile", "--from", "cachegrind.out.1", status=2).err
