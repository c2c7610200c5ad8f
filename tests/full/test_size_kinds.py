"""Growth is explained in each kind of file, and for each kind of cause."""

import pytest

from support.growing import LINK, PLAIN, SOURCE, TABLE, caveat_kinds, culprits, explain
from support.relinking import BASE, HEAD, SOURCES
from support.suites import sizes_in, untimed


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


def test_a_file_that_a_benchmark_has_changed_since_is_doubted(project):
    project.config(untimed("echo more >> app", runs=1), build=LINK, sizes="app")
    for change in ({}, TABLE):
        project.commit({"app.c": SOURCE % {**PLAIN, **change}})
    row = project.benchreg_json("compare", "HEAD~1", "HEAD", "--explain",
                                status=1).comparison("size")
    assert culprits(row)[0][0] == "table" and caveat_kinds(row) == ["unlike-profiles"]


def test_other_layouts_do_not_count(project):
    project.config(untimed("./app", warmup=1, runs=4, layouts=4), sizes="app",
                   build=f"cc -o app {SOURCES}")
    expected = []
    for files in (BASE, HEAD):
        project.commit(files)
        project.shell("cc", "-o", project.outside / "app", *SOURCES.split())
        expected.append((project.outside / "app").stat().st_size)
    for _ in ("built", "from the cache"):
        outcome = project.benchreg_json("compare", "HEAD~1", "HEAD", status=(0, 1))
        assert outcome.comparison("cpu_time")["layouts"] == 4
        assert list(sizes_in(outcome, "app")) == expected
