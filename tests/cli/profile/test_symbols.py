"""Names and lines, from programs as they are really built and shipped."""

import os
import shutil

import pytest

from support.sampling import SHAPES, build_shapes, caveats, cost, sample


def profile(project, *flags, program="./shapes", **options):
    return sample(project, "timer", *flags, "--", program, "plain", 50, **options)


def hottest_line(project):
    lines = profile(project, "--annotate", "heavy").json["annotation"]["lines"]
    return max(lines, key=lambda line: line["self"])


def split_debug_file(project, link):
    project.shell("objcopy", "--only-keep-debug", "--compress-debug-sections", "shapes",
                  "shapes.debug")
    project.shell("objcopy", "--strip-all", *["--add-gnu-debuglink=shapes.debug"] * link, "shapes")


def assert_is_the_loop_of_heavy(line):
    loop = SHAPES.read_text().splitlines().index("            sink += i;") + 1
    assert line["file"].endswith("/project/shapes.c") and line["line"] in (loop - 1, loop)


@pytest.mark.parametrize("flags", [["-gdwarf-4", "-no-pie"], ["-gdwarf-5"],
                                   ["-gsplit-dwarf", "-g"]])
def test_addresses_have_their_source_lines(project, flags):
    build_shapes(project, *flags)
    assert_is_the_loop_of_heavy(hottest_line(project))


def test_lines_are_found_without_the_index_that_llvm_leaves_out(project):
    build_shapes(project, "-g")
    project.shell("objcopy", "--remove-section=.debug_aranges", "shapes")
    assert_is_the_loop_of_heavy(hottest_line(project))


def test_addresses_are_those_that_objdump_shows(project):
    build_shapes(project)
    (start, size), = [(int(words[0], 16), int(words[1], 16))
                      for words in map(str.split, project.shell("nm", "-S", "shapes").splitlines())
                      if words[-1] == "heavy"]
    spots = profile(project, "--annotate", "heavy").json["annotation"]["addresses"]
    assert spots and all(start <= int(spot["address"], 16) < start + size for spot in spots)


@pytest.mark.parametrize("build_id, link, folder", [("sha1", True, "."), ("none", True, ".debug"),
                                                    ("sha1", False, ".")])
def test_a_separate_debug_file_gives_names_and_lines(project, build_id, link, folder):
    build_shapes(project, "-g", f"-Wl,--build-id={build_id}")
    split_debug_file(project, link)
    os.renames(project.path / "shapes.debug", project.path / folder / "shapes.debug")
    assert_is_the_loop_of_heavy(hottest_line(project))


@pytest.mark.slow
@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_the_debug_file_of_another_build_is_not_believed(project, build_id):
    build_shapes(project, "-g", f"-Wl,--build-id={build_id}")
    split_debug_file(project, link=True)
    build_shapes(project, "-g", "-O1", f"-Wl,--build-id={build_id}", output="shapes.debug")
    seen = profile(project).json
    assert cost(seen, "heavy") == 0 and "has no names" in caveats(seen)


def test_no_debuginfod_server_is_asked(project):
    """Its client would make a cache, and can read from a folder as well as from a server."""
    build_shapes(project, "-g", "-Wl,--build-id=0x1234567890abcdef")
    served = project.outside / "buildid/1234567890abcdef"
    served.mkdir(parents=True)
    shutil.copy(project.path / "shapes", served / "debuginfo")
    project.shell("strip", "shapes")
    seen = profile(project, env={"DEBUGINFOD_URLS": project.outside.as_uri()}).json
    assert cost(seen, "heavy") == 0 and not list(project.cache.glob("debuginfod*"))


def test_a_stripped_library_has_the_names_that_it_exports(project):
    build_shapes(project, "-shared", "-fPIC", "-s", output="lib shapes.so")
    project.write("empty.c", "")
    project.shell("cc", "empty.c", "./lib shapes.so", "-o", "shapes")
    assert cost(profile(project).json, "heavy", "lib shapes.so") > 0


@pytest.mark.slow
def test_a_program_that_is_rebuilt_between_runs_is_read_again(project):
    build_shapes(project, "-Dheavy=first", output="a")
    build_shapes(project, "-Dheavy=second", "-O1", output="b")
    swap = "rm -f shapes; cp a shapes; mv a c; mv b a; mv c b"
    seen = profile(project, "-r", 2, "--prepare", swap).json
    assert cost(seen, "first") > 0 and cost(seen, "second") > 0


def test_a_program_may_be_overwritten_as_soon_as_it_ends(project):
    build_shapes(project)
    script = "for i in 1 2 3; do cp shapes copy; ./copy plain 30; : >copy; sleep 0.1; done"
    seen = sample(project, "perf", "--", "sh", "-c", script).json
    assert "copy" in {row["module"] for row in seen["functions"]}
