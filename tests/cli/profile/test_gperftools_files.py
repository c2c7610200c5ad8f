"""Files in gperftools' format, of every word size. tests/full reads the real library's."""

import os
import struct

import pytest

from support.sampling import build_shapes, callers, caveats, cost

BASE = 0x40000000
LAYOUTS = pytest.mark.parametrize("layout", ["<Q", "<I", ">Q", ">I"])


@pytest.fixture
def address(project):
    """Of each function, in a program that is mapped as one piece."""
    build_shapes(project)
    return {words[2]: BASE + int(words[0], 16)
            for words in map(str.split, project.shell("nm", "shapes").splitlines())
            if len(words) == 3}


def encode(project, layout, *records, period_us=10000):
    words = [0, 3, 0, period_us, 0]
    for count, *stack in records:
        words += [count, len(stack), *stack]
    maps = (f"build={project.path}/shapes\n"
            f"{BASE:x}-{BASE + 0x100000:x} r-xp 00000000 00:00 12    {project.path}/shapes\n"
            "7e000000-7e021000 rw-p 00000000 00:00 0     [stack]\n")
    return b"".join(struct.pack(layout, word) for word in words + [0, 1, 0]) + maps.encode()


def read(project, content, form="json", **options):
    project.write("cpu.prof", content)
    return project.benchreg("profile", "--from", "cpu.prof", "--format", form, **options)


@LAYOUTS
def test_repeated_stacks_add_up(project, address, layout):
    heavy = [address["heavy"], address["middle"] + 8, address["main"] + 8]
    content = encode(project, layout, (20, *heavy), (5, address["light"] + 4), (10, *heavy),
                     period_us=4000)
    seen = read(project, content).json
    assert (seen["samples"], seen["total"], seen["unit"]) == (35, pytest.approx(0.14), "s")
    assert cost(seen, "heavy", column="samples") == 30
    assert callers(read(project, content, "folded").out, "heavy") == ["main", "middle"]


def test_a_return_address_belongs_to_the_call_before_it(project, address):
    content = encode(project, "<Q", (1, address["light"], address["heavy"]))
    assert cost(read(project, content).json, "heavy") == 0


def test_a_handlers_copy_of_the_sampled_address_is_dropped(project, address):
    content = encode(project, "<I", (1, *[address["heavy"] + 8] * 2, address["main"] + 8))
    assert read(project, content, "folded").out == "main;heavy 1\n"


@pytest.mark.parametrize("layout", ["<Q", ">I"])
def test_a_file_cut_anywhere_is_refused(project, address, layout):
    content = encode(project, layout, (3, address["heavy"], address["main"] + 8))
    maps_start = content.index(b"build=")
    for length in [*range(1, maps_start + 2, 5), maps_start, len(content) - 9]:
        assert "cut short" in read(project, content[:length], status=2).err
    at_a_line_end = content[:content.index(b"7e000000-")]
    assert "may be cut" in caveats(read(project, at_a_line_end).json)


@pytest.mark.parametrize("position, word", [(3, 0), (5, 2**63), (6, 2**61), (6, 0)])
def test_a_damaged_file_is_refused(project, address, position, word):
    content = bytearray(encode(project, "<Q", (3, address["heavy"])))
    struct.pack_into("<Q", content, 8 * position, word)
    assert "damaged" in read(project, bytes(content), status=2).err


def test_a_program_that_is_newer_or_gone_or_cut_is_a_caveat(project, address):
    content = encode(project, "<Q", (3, address["heavy"]))
    assert "shapes" not in caveats(read(project, content).json)
    program = project.path / "shapes"
    os.utime(program, (0, program.stat().st_mtime + 3600))
    assert "newer than the profile" in caveats(read(project, content).json)
    for spoil in (lambda: os.truncate(program, 3000), program.unlink, lambda: os.mkfifo(program)):
        spoil()
        assert "has no names" in caveats(read(project, content).json)
