"""Which metric gets which explanation, and how that leads to lines and to the diff."""

import re

import pytest

from support import counted, heap
from support.suites import UNTIMED, Tally, untimed

HOT = """\
{above}
volatile unsigned long sink;

static inline __attribute__((always_inline)) void helper(void)
{{
    for (long i = 0; i < {turns}; i++) sink += i;
}}

__attribute__((noinline)) void work(void)
{{
    for (long i = 0; i < 3000000; i++) sink ^= i;
    helper();
}}

int main(void)
{{
    work();
}}
"""


@pytest.mark.slow
def test_a_custom_metric_gets_no_profile_of_the_cpu(project):
    tally = Tally(project)
    metrics = {name: {"regex": r"(\d+)"} for name in ("score", "memory")}
    project.config(untimed(f"cat data; {tally.command}", mode="interleaved", metrics=metrics))
    for score in ("100", "200"):
        project.commit({"data": score})
    outcome = project.benchreg_json("compare", "HEAD~1", "HEAD", "--explain", "--sampler", "timer",
                                    status=1)
    for metric in metrics:
        row = outcome.comparison(metric)
        assert (row["culprits"], row["explanation"]["status"]) == ([], "none")
        assert "no sampler measures" in row["explanation"]["note"]
    assert tally.count == 2 * len(outcome.metric("cpu_time")["samples"])


@pytest.mark.slow
def test_metrics_that_need_one_profile_share_it_and_its_answer_is_given_once(project):
    counted.configure(project, metrics={"leaves": {"calls": "leaf"}})
    counted.commit_steps(project, 100, 200)
    outcome = project.benchreg_json("compare", "HEAD~1", "HEAD", "--explain", status=1)
    calls, leaves = (outcome.comparison(metric) for metric in ("calls", "leaves"))
    assert calls["culprits"] == leaves["culprits"] != []
    assert (calls["explanation"]["also"], leaves["explanation"]["metric"]) == (["leaves"], "calls")
    assert outcome.err.count("to explain its") == 1


@pytest.mark.slow
def test_the_line_that_gained_is_found_in_inlined_code_that_has_moved(project):
    project.config({"name": "bench", "command": "./work", "runs": 10, "layouts": "off",
                    "thresholds": {**UNTIMED, "cpu_time": "1%"}},
                   build="cc -O1 -g -o work src/hot.c")
    project.commit({"src/hot.c": HOT.format(above="", turns=100)})
    project.commit({"src/hot.c": HOT.format(above="// one\n// two\n// three", turns=20_000_000)})
    outcome = project.benchreg_json("compare", "HEAD~1", "HEAD", "--explain", status=1)
    culprit = outcome.comparison("cpu_time")["culprits"][0]
    assert (culprit["function"], culprit["touched"]) == ("work", True)
    line = culprit["lines"][0]
    assert (line["file"], line["line"], line["touched"]) == ("src/hot.c", 8, True)
    assert line["delta"] > culprit["delta"] / 2


@pytest.mark.slow
def test_an_untouched_culprit_leads_to_the_changed_function_that_calls_it(project):
    name = 'a "b" é.c'
    counted.configure(project, name)
    counted.commit_steps(project, 100, file=name)
    project.git("config", "diff.noprefix", "true")
    project.write(name, counted.source(200))
    outcome = project.benchreg_json("compare", "HEAD", "--explain", status=1)
    (culprit,) = outcome.comparison("calls")["culprits"]
    assert [culprit[key] for key in ("function", "touched", "touched_caller", "edited_file",
                                     "edited_line")] == ["leaf", False, "walk", name,
                                                         counted.LOOP_LINE]


@pytest.mark.slow
def test_a_changed_caller_that_is_on_no_stack_is_found_in_the_source(project):
    counted.configure(project)
    for steps in (100, 200):
        project.commit({"work.c": counted.source(steps).replace(
            "void walk", "__attribute__((no_instrument_function)) void walk")})
    outcome = project.benchreg_json("compare", "HEAD~1", "HEAD", "--explain", status=1)
    (culprit,) = outcome.comparison("calls")["culprits"]
    assert [culprit[key] for key in ("caller", "touched_caller", "edited_line")] == [
        "main", "walk", counted.LOOP_LINE]


def touched_after(project, files):
    project.commit(files)
    outcome = project.benchreg_json("compare", "HEAD~1", "HEAD", "--explain", status=1)
    (culprit,) = outcome.comparison("calls")["culprits"]
    return culprit["touched"]


@pytest.mark.slow
@pytest.mark.parametrize("above, other", [
    ("", "solver.F"), ('void leaf(void) __asm__("\\"<module>\\"");', "notes")],
    ids=["Fortran", "nameless"])
def test_a_function_whose_source_is_not_understood_is_not_called_unchanged(project, above, other):
    counted.configure(project)
    project.commit({"work.c": counted.source(100, above)})
    assert touched_after(project, {"work.c": counted.source(200, above), other: "new\n"}) is None


@pytest.mark.slow
def test_a_function_in_a_submodule_that_moved_is_not_called_unchanged(project):
    counted.configure(project, "lib/work.c")
    library = project.outside / "library"
    project.git("init", "-q", library)
    for steps in (100, 200):
        project.write(library / "work.c", counted.source(steps))
        project.git("add", ".", cwd=library)
        project.git("commit", "-q", "-m", "steps", cwd=library)
    project.commit()
    project.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", library, "lib")
    project.git("checkout", "-q", "HEAD~1", cwd=project.path / "lib")
    project.commit()
    project.git("checkout", "-q", "-", cwd=project.path / "lib")
    assert touched_after(project, {}) is None


def test_a_line_of_benchregs_own_environment_is_not_shown_as_source(project):
    heap.build(project, '#line 1 "/proc/self/environ"\nint main(void) { malloc(1); }', "-g")
    seen = project.benchreg_json("profile", "--sampler", "heap", "--annotate", "main", "--",
                                 "./program").json
    assert [line["source"] for line in seen["annotation"]["lines"]] == [None]


@pytest.mark.slow
def test_an_improvement_leads_with_its_main_saving(project):
    counted.configure(project)
    counted.commit_steps(project, 900)
    project.commit({"work.c": counted.source(100, "void extra(void) {}").replace(
        "    walk();", "    walk(), extra();")})
    out = project.benchreg("compare", "HEAD~1", "HEAD", "--explain=changed").out
    rows = re.findall(r"^ +([-+][\d,]+) .* (leaf|extra)\b", out, re.MULTILINE)
    assert rows == [("-800", "leaf"), ("+1", "extra")]
    assert "leaf is called by walk" in out and "no function's cost" not in out


def test_long_names_are_short_in_tables_and_whole_in_json(project):
    name = f"app::Table<{', '.join(['std::vector<int>'] * 20)}>::grow(int)"
    project.write("base.folded", f"main;{name} 1000\n")
    project.write("head.folded", f"main;{name} 5000\n")
    for view in ((), ("--diff", "base.folded")):
        flags = ("profile", "--from", "head.folded", *view)
        assert "app::Table<…>::grow(…)" in project.benchreg(*flags).out
        assert name in project.benchreg(*flags, "-v").out
        assert name in project.benchreg_json(*flags).out


def test_annotate_shows_instructions_or_says_what_to_install(project):
    project.write("hot.c", HOT.format(above="", turns=30_000_000))
    project.shell("cc", "-O1", "-g", "-o", "hot", "hot.c")
    flags = ("profile", "--annotate", "work", "--", "./hot")
    spots = project.benchreg_json(*flags).json["annotation"]["addresses"]
    listing = project.shell("objdump", "-d", "--no-show-raw-insn", "hot")
    truth = {int(address, 16): text.split()
             for address, text in re.findall(r"^ +(\w+):\t(.*)", listing, re.MULTILINE)}
    assert spots and all(spot["instruction"].split() == truth[int(spot["address"], 16)]
                         for spot in spots)
    rows = re.findall(r"0x(\w+)  +(?:hot\.c:\d+)? +(\w+)", project.benchreg(*flags).out)
    addresses = [int(address, 16) for address, _ in rows]
    assert rows and addresses == sorted(addresses)
    assert all(truth[int(address, 16)][0].startswith(word) for address, word in rows)
    assert "install binutils" in project.benchreg(*flags, env={"PATH": str(project.outside)}).out
