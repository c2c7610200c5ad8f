"""Every view of a profile, from files, so that each number is known."""

import csv
import io
import random
import re
from collections import Counter
from xml.etree import ElementTree

import pytest

from support.flames import HOSTILE, SVG, fold, frames_in, unfold

STACKS = {"main": 100, "main;parse": 300, "main;parse;parse": 200, "main;parse;lex": 150,
          "main;emit;lex": 250}
FORMATS = ["text", "markdown", "json", "csv", "svg", "folded", "perf-script"]


def view(project, *flags, stacks=STACKS, **options):
    project.write("in.folded", fold(stacks))
    return project.benchreg("profile", "--from", "in.folded", *flags, **options)


def costs_in(outcome):
    return {row["function"]: (row["self"], row["total"]) for row in outcome.json["functions"]}


def random_stacks(seed):
    draw = random.Random(seed)
    return {";".join(draw.choices("abcdef", k=draw.randint(1, 7))): draw.randint(1, 30)
            for _ in range(200)}


def perf_script(*samples):
    """Each is a heading's command and ids, an address, a function and its source line."""
    return "".join(f"{who} 1.{index:06}: 1000000 cpu-clock:\n\t{address:x} {name} (/bin/app)\n"
                   f"  {line}\n\t10 main (/bin/app)\n\n"
                   for index, (who, address, name, line) in enumerate(samples)).encode()


def test_the_table_has_self_and_total_shares_with_recursion_counted_once(project):
    rows = re.findall(r"(\S+%) +(\S+%) +(\d+) +(\w+)$", view(project).out, re.M)
    assert rows == [("50.00%", "65.00%", "500", "parse"), ("40.00%", "40.00%", "400", "lex"),
                    ("10.00%", "100.00%", "100", "main"), ("0.00%", "25.00%", "0", "emit")]


def test_a_table_says_what_it_leaves_out(project):
    out = view(project, "-n", 1).out
    assert "lex" not in out and "and 3 more, with 50.00%" in out
    many = {f"f{index}": 10 for index in range(40)}
    assert "and 15 more" in view(project, stacks=many).out
    assert len(view(project, "--format", "json", stacks=many).json["functions"]) == 40


@pytest.mark.parametrize("seed", range(3))
def test_every_format_agrees_with_a_plain_sum(project, seed):
    stacks = random_stacks(seed)
    own, total = Counter(), Counter()
    for stack, count in stacks.items():
        own[stack[-1]] += count
        total.update({name: count for name in stack.split(";")})
    expected = {name: (own[name], total[name]) for name in total}
    written = {name: view(project, "--format", name, stacks=stacks) for name in FORMATS[2:]}
    assert costs_in(written["json"]) == expected
    assert {row["function"]: (int(row["self"]), int(row["total"]))
            for row in csv.DictReader(io.StringIO(written["csv"].out))} == expected
    assert unfold(written["folded"].out) == stacks
    project.write("again", written["perf-script"].out.encode())
    again = project.benchreg("profile", "--from", "again", "--format", "folded")
    assert unfold(again.out) == stacks


def test_each_frame_is_as_wide_as_its_cost_and_lies_under_its_caller(project):
    stacks = random_stacks(7)
    root, *frames = frames_in(view(project, "--format", "svg", stacks=stacks).out)
    paths = {}
    for frame in sorted(frames, key=lambda frame: frame.y):
        middle = frame.x + frame.width / 2
        above = [path for path, other in paths.items()
                 if other.y < frame.y and other.x < middle < other.x + other.width]
        path = f"{max(above, key=len)};{frame.name}" if above else frame.name
        assert path not in paths
        paths[path] = frame
        cost = sum(count for stack, count in stacks.items() if stack.startswith(path))
        assert frame.width == pytest.approx(root.width * cost / sum(stacks.values()), abs=0.01)
        assert len(frame.label) * 7.2 <= frame.width
    assert set(stacks) <= set(paths)


def test_a_flame_graph_says_what_it_does_not_draw_and_loads_nothing(project):
    svg = view(project, "--format", "svg", stacks={"wide": 1000000, "sliver": 1}).out
    assert [frame.name for frame in frames_in(svg)] == ["all", "wide"]
    assert "neither drawn nor searched" in svg
    assert not re.search(r"href|src=|url\(|@import", svg)


@pytest.mark.parametrize("name", FORMATS)
def test_a_very_deep_stack_is_shown(project, name):
    assert "leaf" in view(project, "--format", name, stacks={"leaf;" * 50000 + "leaf": 1}).out


def test_max_stack_keeps_the_innermost_frames(project):
    assert unfold(view(project, "--max-stack", 1, "--format", "folded").out) == {
        "main": 100, "parse": 500, "lex": 400}
    frames = frames_in(view(project, "--max-stack", 2, "--format", "svg").out)
    assert len({frame.y for frame in frames}) == 3


@pytest.mark.parametrize("file, start", [
    ("p.svg", "<?xml"), ("p.JSON", "{"), ("p.folded", "main 100"), ("p.md", "### "),
    ("p.csv", "function,"), ("p.perf", "thread "), ("p", "in.folded")])
def test_the_extension_picks_the_format(project, file, start):
    assert view(project, "-o", file).out == ""
    assert (project.path / file).read_text().startswith(start)


def test_names_stay_text(project):
    stacks = {f"main;{name}": 100 for name in [*HOSTILE, "red\x1b[31m", "naïve→" * 90]}
    written = {name: view(project, "--format", name, stacks=stacks) for name in FORMATS}
    picture = ElementTree.fromstring(written["svg"].out)
    assert len(list(picture.iter(f"{SVG}script"))) == 1
    assert set(HOSTILE) < {frame.name for frame in frames_in(written["svg"].out)}
    assert set(HOSTILE) < set(costs_in(written["json"]))
    assert not re.search(r"(?<!\\)[<`]|@team|a\|b", written["markdown"].out)
    assert "\n'=1+1," in written["csv"].out
    assert not any("\x1b" in outcome.out for outcome in written.values())


def test_a_name_that_is_not_utf8_leaves_the_picture_valid(project):
    project.write("in.folded", b"caf\xe9;\xff\xef\xbf\xbe 5\n")
    svg = project.benchreg("profile", "--from", "in.folded", "--format", "svg").out
    assert frames_in(svg)[1].name == "caf\\xe9"


def test_what_would_break_another_viewer_is_rewritten(project):
    project.write("in", perf_script(("a 1/1", 1, "(anonymous namespace)::f<[u8; 4]>", "f.c:1")))
    folded, script = (project.benchreg("profile", "--from", "in", "--format", name).out
                      for name in ("folded", "perf-script"))
    assert folded == "main;(anonymous namespace)::f<[u8: 4]> 1\n"
    assert script == ("a  1/1 1.000000: 1000000 cpu-clock:\n"
                      "\t0 {anonymous namespace}::f<[u8; 4]> (app)\n\t0 main (app)\n\n")


@pytest.mark.parametrize("rules, expected", [
    (["<.*>=<>"], {"map<>": 30, "gen_12$x": 5}),
    ([r"^(\w+)<(\w+)>=$2.\1", r"_\d+=$"], {"int.map": 10, "char.map": 20, "gen$$x": 5}),
    (["map(?=<i)=set", "set=bag"], {"bag<int>": 10, "map<char>": 20, "gen_12$x": 5}),
    ([".*="], {"map<int>": 10, "map<char>": 20, "gen_12$x": 5}),
])
def test_rename(project, rules, expected):
    stacks = {"map<int>": 10, "map<char>": 20, "gen_12$x": 5}
    flags = [word for rule in rules for word in ("--rename", rule)]
    assert unfold(view(project, "--format", "folded", *flags, stacks=stacks).out) == expected


@pytest.mark.parametrize("rules", [{"^(lex|emit)$": "other"}, ["^lex$=other", "emit=other"]])
def test_the_config_renames_first_and_the_flag_after(project, rules):
    project.config({"name": "any", "command": "true"}, rename=rules)
    outcome = view(project, "-c", "benchreg.yaml", "--rename", "other=rest", "--format", "json")
    assert costs_in(outcome)["rest"] == (400, 400)


def test_threads_are_merged_unless_asked_apart(project):
    project.write("in", perf_script(("one 5/5", 1, "f", "f.c:1"), ("two 5/6", 1, "f", "f.c:1"),
                                    ("two 5/6", 2, "g", "f.c:2")))

    def shown(*flags):
        return project.benchreg("profile", "--from", "in", *flags)

    assert unfold(shown("--format", "folded").out) == {"main;f": 2, "main;g": 1}
    assert unfold(shown("--format", "folded", "--by-thread").out) == {
        "one 5/5;main;f": 1, "two 5/6;main;f": 1, "two 5/6;main;g": 1}
    assert "two 5/6: 66.67%" in shown("--by-thread").out
    threads = shown("--format", "json", "--by-thread").json["threads"]
    assert [len(thread["functions"]) for thread in threads] == [2, 3]


@pytest.fixture
def annotate(project):
    project.write("f.c", b"\xef\xbb\xbfint first;\r\n\tsecond();\r\n")
    project.write("in", perf_script(
        *[("app 1/1", 0xa0, "scan(int)", "f.c:2")] * 2, ("app 1/1", 0xa4, "scan(int)", "f.c:2"),
        ("app 1/1", 0x90, "scan(int)", "f.c:1"), ("app 1/1", 0xb0, "scan_more", "gone.c:9")))
    return lambda *flags, **options: project.benchreg("profile", "--from", "in", "--annotate",
                                                      *flags, **options)


def test_annotate_shows_lines_in_order_and_addresses_by_cost(annotate):
    out = annotate("scan").out
    assert re.findall(r"(\S+%) .* f\.c:\d +(.+)", out) == [("25.00%", "int first;"),
                                                           ("75.00%", "second();")]
    assert re.findall(r"0x\w+", out) == ["0xa0", "0x90", "0xa4"]
    found = annotate("scan", "--format", "json").json["annotation"]
    assert found["lines"][1] == {"file": "f.c", "line": 2, "self": 0.003, "source": "second();"}
    assert "gone.c cannot be read" in annotate("more").out


@pytest.mark.parametrize("wanted, advice", [
    ("sca", "fits several"), ("scan_mroe", "did you mean 'scan_more'"), ("zzz", "inlined"),
    ("main", "in what it calls")])
def test_annotate_refuses_what_it_cannot_find(annotate, wanted, advice):
    assert advice in annotate(wanted, status=2).err


BEFORE = {"main;parse.isra.0": 1000, "main;lex::h0123456789abcdef": 1000, "main;old": 400}
AFTER = {"main;parse.constprop.1": 1600, "main;lex::hfedcba9876543210": 1020, "main;new": 100}


def difference(project, *flags, after=AFTER):
    project.write("base.folded", fold(BEFORE))
    return view(project, "--diff", "base.folded", *flags, stacks=after)


def test_a_difference_matches_functions_across_builds(project):
    document = difference(project, "--format", "json").json
    assert [(each["function"], each["delta"], each["change"]) for each in document["culprits"]] == [
        ("parse", 600, 0.25), ("new", 100, pytest.approx(100 / 2400))]
    assert [each["function"] for each in document["explanation"]["savings"]] == ["old"]
    assert difference(project, "--format", "folded").out == (
        "main;lex 1000 1020\nmain;new 0 100\nmain;old 400 0\nmain;parse 1000 1600\n")
    assert "lex" not in difference(project).out
    assert "lex (within noise)" in difference(project, "-v").out
    out = difference(project, "-n", 2).out
    assert re.findall(r"^ +([-+]\d+) ", out, re.M) == ["+600", "-400"] and "and 1 more" in out


def test_a_difference_as_csv_has_every_function_that_changed(project):
    rows = csv.DictReader(io.StringIO(difference(project, "--format", "csv").out))
    assert {row["function"]: (row["base"], row["head"], row["beyond_noise"]) for row in rows} == {
        "parse": ("1000", "1600", "true"), "new": ("0", "100", "true"),
        "old": ("400", "0", "true"), "lex": ("1000", "1020", "false")}


def test_the_differential_graph_is_red_and_blue_only_beyond_noise(project):
    frames = {frame.name: frame for frame in frames_in(difference(project, "--format", "svg").out)}
    assert frames["parse"].redness > frames["new"].redness > 50
    assert frames["old"].redness < -100 and frames["old"].width > 100
    assert abs(frames["lex"].redness) < 10 and frames["main"].redness == 0


def test_normalize_compares_shares(project):
    longer = {stack: 3 * count for stack, count in BEFORE.items()}
    assert len(difference(project, "--format", "json", after=longer).json["culprits"]) == 3
    assert "no function's cost rose" in difference(project, "--normalize", after=longer).out


def test_bare_counts_take_the_other_sides_unit_and_say_so(project):
    project.write("base", "main;f 20\n")
    project.write("in", perf_script(*[("app 1/1", 1, "f", "f.c:1")] * 200))
    document = project.benchreg_json("profile", "--from", "in", "--diff", "base").json
    assert document["culprits"][0]["delta"] == pytest.approx(0.18)
    assert any("bare counts" in caveat for caveat in document["explanation"]["caveats"])


def test_files_add_up_only_if_they_hold_the_same_event(project):
    assert view(project, "--from", "in.folded", "--format", "json").json["total"] == 2000
    project.write("timed", perf_script(("app 1/1", 1, "f", "f.c:1")))
    assert "cannot be added" in view(project, "--from", "timed", status=2).err


@pytest.mark.parametrize("flags, advice", [
    (["--format", "junit"], "svg, folded"),
    (["-o", "p.html"], ".svg"),
    (["--rename", "no-equals"], "REGEX=TEXT"),
    (["--rename", "(=x"], "closing parenthesis"),
    (["--rename", "a=$1"], "no group 1"),
    (["--max-stack", "0"], "whole number"),
    (["-n", "-1"], "whole number"),
    (["--freq", "99"], "runs nothing"),
    (["--annotate", "lex"], "no addresses"),
    (["--annotate", "lex", "--format", "svg"], "text, markdown, json"),
    (["--annotate", "lex", "--by-thread"], "different views"),
    (["--diff", "absent"], "absent"),
    (["--normalize"], "--diff"),
    (["name"], "only one of"),
    (["-o", "no/folder/p.svg"], "no/folder"),
])
def test_what_cannot_be_done_is_refused(project, flags, advice):
    outcome = view(project, *flags, status=2)
    assert advice in outcome.err and outcome.out == ""
