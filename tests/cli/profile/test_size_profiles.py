"""Where a file's bytes are, and which symbols made it grow."""

import pytest

from support.suites import sized, untimed

SOURCE = """
    #include <stdio.h>
    %(before)s
    const char *words(void) { return "%(text)s"; }
    __thread int local[%(locals)d] = {1};
    int zeros[%(zeros)d];
    int look_up(int x) { static const int table[%(entries)d] = {1, 2}; return table[x]; }
    int other(int x) { static const int fixed[50] = {3, 4}; return fixed[x]; }
    int other_alias(int) __attribute__((alias("other")));
    int grown(volatile int x) { %(statements)s return x; }
    int main(void) { return 0; }
    """
PLAIN = {"before": "", "text": "a", "locals": 4, "zeros": 4, "entries": 100, "statements": ""}
TABLE = {"entries": 5100}
FUNCTION = {"statements": "x = x * 3 + 1;\n" * 300}
LINK = "cc -O1 -g -o app app.c"


def explain(project, change, build=LINK, head_build=None, benchmarks=(), **suite):
    for files, steps in (({}, build), (change, head_build or build)):
        project.config(*benchmarks, build=steps, **(suite or {"sizes": "app"}))
        project.commit({"app.c": SOURCE % {**PLAIN, **files}})
    outcome = project.benchreg_json("compare", "HEAD~1", "HEAD", "--explain", status=1)
    row = outcome.comparison("size")
    if row["explanation"]["status"] == "ok":
        assert all(row["explanation"][side] == row[side] for side in ("base", "head"))
        assert sum(sections(row).values()) == row["head"] - row["base"]
    return row


def culprits(row):
    return [(each["function"], each["module"], each["delta"]) for each in row["culprits"]]


def sections(row):
    return {each["section"]: each["delta"] for each in row["explanation"]["sections"]}


def caveat_kinds(row):
    return [caveat.split(":")[0] for caveat in row["explanation"]["caveats"]]


@pytest.mark.parametrize("build", [
    LINK, "cc -O1 -shared -fPIC -o app app.c",
    "cc -O1 -c -ffunction-sections -fdata-sections -o app app.c",
    "cc -O1 -c app.c; echo text > notes; ar rc app notes app.o",
    f"{LINK}; objcopy --only-keep-debug app app.debug; strip app; "
    "objcopy --add-gnu-debuglink=app.debug app",
], ids=["program", "library", "object", "archive", "separate symbols"])
def test_a_table_is_named_to_the_byte(project, build):
    # The new variable renumbers the others, as from fixed.0 to fixed.1 or the reverse.
    extra = "int extra(int x) { static const int one[2] = {5, 6}; return one[x]; }"
    row = explain(project, {**TABLE, "zeros": 100_000, "before": extra}, build)
    assert culprits(row)[0] == ("table", ".rodata", 20_000)
    assert {name for name, _, _ in culprits(row)} <= {"table", "extra", "one", "[.rodata]"}
    assert not any(each["head"] == 0 for each in row["explanation"]["savings"]
                   if not each["function"].startswith("["))
    assert row["explanation"]["rounds"] == 1 and not caveat_kinds(row)


def test_a_function_is_named_and_not_what_describes_it(project):
    row = explain(project, FUNCTION, "cc -O1 -g3 -o app app.c")
    assert [name for name, _, _ in culprits(row)] == ["grown"] and sections(row)[".debug_line"] > 0
    shown = project.benchreg("compare", "HEAD~1", "HEAD", "--explain", "--sampler", "timer",
                             status=1).out
    assert "grown" in shown and ".debug_line +" in shown
    project.benchreg("compare", "HEAD~1", "HEAD", "--explain", "--shard", "1/1", "-o", "one.json",
                     status=1)
    merged = project.benchreg_json("merge", "one.json", status=1).comparison("size")
    assert sections(merged) == sections(row)


def test_a_variable_of_each_thread_is_named(project):
    assert culprits(explain(project, {"locals": 5004})) == [("local", ".tdata", 20_000)]


def test_bytes_with_no_symbol_are_not_blamed_on_one(project):
    row = explain(project, {"text": "a" * 20_001, "entries": 101})
    assert [name for name, _, _ in culprits(row)] == ["[.rodata]", "table"]
    assert caveat_kinds(row) == ["no-symbols"]


def test_debug_information_is_named_when_it_is_the_cause(project):
    row = explain(project, {}, "cc -O1 -o app app.c", "cc -O1 -g3 -o app app.c")
    assert culprits(row)[0][0].startswith(".debug_")


def test_appended_data_is_named(project):
    row = explain(project, {}, LINK, f"{LINK}; head -c 9000 /dev/zero >> app")
    assert culprits(row) == [("[appended data]", "[appended]", 9000)]


def test_a_stripped_file_has_only_sections(project):
    row = explain(project, TABLE, f"{LINK} -s")
    assert culprits(row)[0] == ("[.rodata]", ".rodata", 20_000)
    assert caveat_kinds(row) == ["stripped"]


def test_symbols_that_one_side_lacks_have_not_grown(project):
    row = explain(project, {}, "cc -O1 -s -o app app.c", "cc -O1 -o app app.c")
    assert all(name.endswith(("tab", "[headers]")) for name, _, _ in culprits(row))
    assert culprits(row)[0][0] == ".symtab" and not row["explanation"]["savings"]


@pytest.mark.parametrize("build, why", [
    ("cp app.c app", "not an ELF file"),
    (f"{LINK}; truncate -s -100 app", "cut short"),
    ("cc -c app.c; ar rcT app app.o; cat app.c >> app", "thin archive"),
])
def test_what_cannot_be_told_is_said(project, build, why):
    row = explain(project, {"text": "a" * 9000}, build)
    assert row["explanation"]["status"] == "failed" and not row["culprits"]
    assert "cannot tell" in row["explanation"]["note"] and why in row["explanation"]["note"]


@pytest.mark.parametrize("benchmark", [
    sized("app"), sized("$TMPDIR/out.o", 'cc -c -o "$TMPDIR/out.o" app.c', runs=1)],
    ids=["built", "made by the command"])
def test_a_benchmarks_own_file_size_is_explained_alike(project, benchmark):
    row = explain(project, TABLE, benchmarks=[benchmark], name="suite")
    assert culprits(row)[0] == ("table", ".rodata", 20_000)


def test_a_file_that_a_benchmark_has_changed_since_is_doubted(project):
    project.config(untimed("echo more >> app", runs=1), build=LINK, sizes="app")
    for change in ({}, TABLE):
        project.commit({"app.c": SOURCE % {**PLAIN, **change}})
    row = project.benchreg_json("compare", "HEAD~1", "HEAD", "--explain",
                                status=1).comparison("size")
    assert culprits(row)[0][0] == "table" and caveat_kinds(row) == ["unlike-profiles"]


def test_profile_shows_every_byte_once(project):
    project.write("app.c", SOURCE % PLAIN)
    project.config(sized("app"), build=LINK, sizes="app")
    for arguments in (["app"], ["--sampler", "size"]):
        profile = project.benchreg_json("profile", *arguments).json
        assert profile["total"] == (project.path / "app").stat().st_size
        own = {each["function"]: each["self"] for each in profile["functions"]}
        assert (own["table"], own["fixed"]) == (400, 200) and own["other"] > 0
        assert "other_alias" not in own and "zeros" not in own
    assert "runs nothing" in project.benchreg("profile", "app", "--sampler", "timer", status=2).err
    assert "file_size" in project.benchreg("profile", "--sampler", "size", "--", "ls", status=2).err
