"""Where a file's bytes are, and which symbols made it grow. tests/full has more kinds of file."""

import pytest

from support.growing import FUNCTION, LINK, PLAIN, SOURCE, TABLE, culprits, explain, sections
from support.suites import sized


@pytest.mark.slow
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


@pytest.mark.slow
def test_a_file_that_a_command_makes_is_explained_alike(project):
    benchmark = sized("$TMPDIR/out.a", 'ar rc "$TMPDIR/out.a" app.o app.c', runs=1)
    row = explain(project, TABLE, "cc -c app.c", benchmarks=[benchmark], name="suite")
    assert culprits(row)[0] == ("table", ".rodata", 20_000)
    assert row["culprits"][0]["touched"] is not False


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
