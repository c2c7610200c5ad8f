"""perf stat's three forms, in any locale."""

import shutil
import subprocess

import pytest

from support.importing import read, read_file, refusal

# A locale's decimal mark, and how it groups 5057 and 20407428.
LOCALES = {
    "C": (".", "5057", "20407428"),
    "en_US": (".", "5,057", "20,407,428"),
    "en_IN": (".", "5,057", "2,04,07,428"),
    "de_DE": (",", "5.057", "20.407.428"),
    "de_CH": (".", "5\u2019057", "20\u2019407\u2019428"),
    "fr_FR": (",", "5\u202f057", "20\u202f407\u202f428"),
    "old fr_FR": (",", "5 057", "20 407 428"),
}
COUNTS = {"task-clock": [0.0125], "page-faults": [5057], "cpu/event=1,umask=2/u": [20407428],
          "cycles": [None]}


def counts(imported):
    return {metric: samples for (_, metric), samples in imported.samples.items()}


def check(imported, **more):
    assert counts(imported) == {**COUNTS, **more}
    (metrics,) = (benchmark["metrics"] for benchmark in imported.benchmarks.values())
    assert metrics["cycles"]["status"] == "unsupported"
    assert metrics["cpu/event=1,umask=2/u"]["counted_share"] == pytest.approx(0.495)
    assert "counted_share" not in metrics["page-faults"]


@pytest.mark.parametrize("locale", LOCALES)
def test_text(project, locale):
    mark, small, large = LOCALES[locale]
    imported = read(project, f"""3 files
 Performance counter stats for 'sh -c 'a b'' (2 runs):

             12{mark}50 msec task-clock   #    0{mark}294 CPUs utilized    ( +-  7{mark}77% )
{small:>18}      page-faults              #  432{mark}870 K/sec            ( +-  9{mark}85% )
                                          #    1{mark}2 more per cycle
{large:>18}      cpu/event=1,umask=2/u        ( +-  1{mark}90% )  (49{mark}50%)
   <not supported>      cycles

             2{mark}909 +- 0{mark}001 seconds time elapsed  ( +-  1{mark}93% )

       0{mark}500000000 seconds user
       0{mark}250000000 seconds sys
""")
    assert list(imported.benchmarks) == ["sh -c 'a b'"]
    check(imported, wall_time=[2.909], user_time=[0.5], sys_time=[0.25], cpu_time=[0.75])


@pytest.mark.parametrize("noise", ["", "8.56%|"])
@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize("mark", [".", ","])
def test_separated(project, mark, separator, noise):
    content = (f"# started on Monday\n\nits own output| 1| 2\n"
               f"12.50|msec|task-clock|{noise}10922541|100.00|0.58|CPUs utilized\n"
               f"5057||page-faults|{noise}10922541|100.00|506.1|K/sec\n|||||1.2|more per cycle\n"
               f"20407428||cpu/event=1,umask=2/u|{noise}5000000|49.50||\n"
               f"<not supported>||cycles|{noise}0|100.00||\n")
    imported = read(project, content.replace(".", mark).replace("|", separator))
    assert list(imported.benchmarks) == ["results"]
    check(imported)


@pytest.mark.parametrize("mark", [".", ","])
def test_json(project, mark):
    lines = [("12.500000", "msec", "task-clock", "100.00"),
             ("5057.000000", "", "page-faults", "100.00"),
             ("20407428.000000", "", "cpu/event=1,umask=2/u", "49.50"),
             ("<not supported>", "", "cycles", "100.00")]
    content = "# started on Monday\n\n" + "".join(
        f'{{"counter-value" : "{value}", "unit" : "{unit}", "event" : "{event}", "event-runtime" '
        f': 1, "pcnt-running" : {percent}, "metric-value" : -nan}}\n{{"metric-value" : "1.5"}}\n'
        for value, unit, event, percent in lines)
    imported = read(project, content.replace(".", mark), "--name", "mine")
    assert list(imported.benchmarks) == ["mine"]
    check(imported)


def test_old_text_with_no_header(project):
    assert counts(read(project, "   2932.500000 task-clock (msec)  # 0.9 CPUs utilized\n"
                                "         1,500 cycles    [83.30%]\n\n"
                                "   2.933000000 seconds time elapsed\n")) == {
        "task-clock": [2.9325], "cycles": [1500], "wall_time": [2.933]}


def block(command, count, table=""):
    return (f" Performance counter stats for '{command}':\n\n  {count}      cycles\n\n{table}"
            "   0.500000000 seconds time elapsed\n\n")


def test_a_command_of_several_lines_names_its_block(project):
    first, second = "sh -c true\n\n7z a x", "python3 -c if 1:\n  print('a')"
    content = block(first, 1) + block(second, 2).replace("':\n", "' (5 runs):\n")
    assert read(project, content).samples == {
        (first, "cycles"): [1], (first, "wall_time"): [0.5],
        (second, "cycles"): [2], (second, "wall_time"): [0.5]}


def test_blocks_are_samples_of_their_commands(project):
    table = ("  # Table of individual measurements:\n  0.250 (-0.250) #\n  0.750 (+0.250) ##\n\n"
             "  # Final result:\n")
    assert read(project, block("a", 1) + block("b", 2, table) + block("a", 3)).samples == {
        ("a", "cycles"): [1, 3], ("a", "wall_time"): [0.5, 0.5],
        ("b", "cycles"): [2], ("b", "wall_time"): [0.25, 0.75]}


@pytest.mark.parametrize("content", [
    "  1.001000000,10,,cycles,9,100.00,,\n  2.001000000,<not counted>,,cycles,0,100.00,,\n"
    "  3.001000000,20,,cycles,9,100.00,,\n  summary,30,,cycles,9,100.00,,\n",
    "CPU0,10,,cycles,9,100,00,,\nCPU1,20,,cycles,9,100,00,,\n",
    "S0-D0-C0,2,10,,cycles,9,100,00,,\nS0-D0-C1,2,20,,cycles,9,100,00,,\n",
    "#   time   counts unit events\n  1.001000000    10      cycles\n"
    "  2.001000000    20      cycles\n",
    '{"interval" : 1.001000000, "counter-value" : "10.0", "unit" : "", "event" : "cycles"}\n'
    '{"interval" : 2.001000000, "counter-value" : "20.0", "unit" : "", "event" : "cycles"}\n',
    block("a", "CPU0    10      cycles\nCPU1    20"),
    block("a", "S0   2    10      cycles\nS1   2    20"),
], ids=range(7))
def test_intervals_and_cpus_are_added_up(project, content):
    assert counts(read(project, content))["cycles"] == [30]


def test_a_summary_replaces_its_intervals_and_has_no_cpu_times(project):
    content = ("  1.001000000    30      cycles\n" + block("a", 30)
               + "  0.000000000 seconds user\n  0.000000000 seconds sys\n")
    assert counts(read(project, content)) == {"cycles": [30], "wall_time": [0.5]}


def test_the_two_kinds_of_core_are_not_added_up(project):
    content = "1,,cpu_core/cycles/,9,60.00,,\n2,,cpu_atom/cycles/,9,40.00,,\n"
    assert counts(read(project, content)) == {"cpu_core/cycles/": [1], "cpu_atom/cycles/": [2]}


def test_a_number_that_nothing_explains_is_refused(project):
    content = "#   time   counts unit events\n  1.001000000    2.909      cycles\n"
    assert "--decimal" in refusal(project, content)
    assert counts(read(project, content, "--decimal", "comma")) == {"cycles": [2909]}


@pytest.mark.parametrize("content", [
    block("a", 1) + block("b", 2)[:55],
    "1,,cycles,9,100.00,,\n2,,instr",
    '{"counter-value" : "1", "event" : "cycles"}\n{"counter-val',
], ids=["text", "separated", "json"])
def test_a_cut_file_is_refused(project, content):
    assert "cut short" in refusal(project, content)


@pytest.mark.parametrize("row", ['"5,060",,faults,9,100.00,,', "n/a,,faults,9,100.00,,",
                                 "5,,faults,9,100,1,K/sec"])
def test_a_damaged_count_is_not_passed_over(project, row):
    assert "line 2 should be a count" in refusal(project, f"1,,cycles,9,100.00,,\n{row}\n")


def test_our_own_separated_output(project):
    project.benchreg("stat", "-x", ",", "-r", 2, "-e", "page-faults", "-o", "own.txt", "true")
    (samples,) = read_file(project, "own.txt").samples.values()
    assert samples == [float((project.path / "own.txt").read_text().split(",")[0])]


@pytest.mark.parametrize("form", [[], ["-x,"], ["-j"], ["-r2", "--table"], ["-x;", "-I10"]])
def test_the_real_perf(project, form):
    argv = ["perf", "stat", "-e", "task-clock,page-faults", "-o", "out", *form, "sleep", "0.03"]
    if not shutil.which("perf") or subprocess.run(argv, cwd=project.path).returncode:
        pytest.skip("perf stat does not work here in this form")
    found = {name.split(":")[0]: samples[0]
             for name, samples in counts(read_file(project, "out")).items()}
    assert 1e-6 < found["task-clock"] < 5
    assert 10 < found["page-faults"] < 10000
