"""profile --from, on other tools' text files."""

import gzip
import re
import subprocess
from xml.etree import ElementTree

import pytest

from support import BENCHREG, ROOT
from support.exact import column, stacks

SAMPLES = ROOT / "tests/profiles"
FRAME = "\t  4005d0 {} (/opt/app)\n"


def read(project, content, *arguments):
    project.write("input", content if isinstance(content, bytes) else content.encode())
    return project.benchreg_json("profile", "--from", "input", *arguments).json


def refusal(project, content, *arguments):
    project.write("input", content)
    outcome = project.benchreg("profile", "--from", "input", *arguments, status=2)
    assert not outcome.out and "input" in outcome.err
    return outcome.err


def sample(name):
    return (SAMPLES / name).read_bytes()


def test_folded_stacks_are_summed(project):
    document = read(project, sample("parser.folded"))
    assert column(document, "self") == {"Vec<T, A>::push": 55, "next token": 35, "parse": 10,
                                        "main": 0}
    assert column(document, "total")["parse"] == 45


def test_standard_input(project):
    with open(SAMPLES / "parser.folded") as file:
        assert project.benchreg_json("profile", "--from", "-", stdin=file).json["total"] == 100


def test_perf_script_has_the_shares_that_perf_report_gave(project):
    document = read(project, sample("primes.perf"))
    shares = column(document, "self_share")
    assert (round(shares["divides"], 4), round(shares["is_prime"], 4)) == (0.8286, 0.0857)
    assert (document["unit"], document["samples"]) == ("s", 35)
    assert document["threads"][0]["command"] == "my primes 2"


@pytest.mark.parametrize("heading, cost", [
    ("app 12 3.5: 70 cycles:u: ", 70), ("app 12/13 [002] 3.5: 70 cycles:u:", 70),
    ("Pool 2 worker 12 3.5: cycles:", 1), ("app 12 cycles:", 1), ("app 12 3.5:", 1), ("app 12", 1),
    (":-1 -1 [000] 3.5: 70 cycles:", 70), ("app 12 [000] 3.5: sched:sched_switch: prev=app", 1)])
def test_perf_script_headings(project, heading, cost):
    frames = FRAME.format("f(int, char (*)(int))+0x1f") + "  app.c:7\n" + FRAME.format("main")
    document = read(project, f"# a header\n{heading}\n{frames}\n" * 2)
    assert column(document, "self") == {"f(int, char (*)(int))": 2 * cost, "main": 0}


def test_perf_script_without_call_chains(project):
    document = read(project, "     app 1 3.5: 7 cycles:  4005d0 f+0x1 (/a/app (deleted))\n"
                             "     app 1 3.6: 2 cycles:  7f00 [unknown] ([unknown])\n"
                             "     app 1 3.7: PERF_RECORD_LOST lost 5\n")
    assert column(document, "self") == {"f": 7, "[unknown]": 2}
    assert document["lost_samples"] == 5


def test_events_are_never_added_to_each_other(project):
    content = (f"app 1 3.5: 7 cycles:u:\n{FRAME.format('f')}\n"
               f"app 1 3.6: 9 branches:u:\n{FRAME.format('g')}\n").encode()
    first = read(project, content)
    assert column(first, "self") == {"f": 7} and "--event branches" in "".join(first["caveats"])
    assert column(read(project, content, "--event", "branches"), "self") == {"g": 9}
    assert "no sample of faults" in refusal(project, content, "--event", "faults")


def test_ghc_reports(project):
    exact = read(project, sample("mean-ticks.prof"))
    assert column(exact, "samples")["Main.twoPasses"] == 125
    assert column(exact, "total")["Main.main"] == pytest.approx(0.256)
    assert exact["allocated"] == 256108264
    assert column(read(project, sample("mean-ticks.prof"), "--event", "allocated"),
                  "self")["GHC.Float.CAF"] == 46136
    rounded = read(project, sample("mean-p.prof"))
    assert column(rounded, "self_share")["Main.twoPasses"] == pytest.approx(0.397)
    assert "rounds" in "".join(rounded["caveats"])
    assert column(read(project, sample("small-json.prof"))) == {"Main.go": 7, "MAIN": 0}


def test_a_heap_profile_gives_its_peak_and_a_plot(project):
    content = sample("mean.hp").replace(b"(253)main", b"(253)<b>&/outer/Main.CAF")
    assert read(project, content)["peak_heap"] == 77867816
    folded = project.benchreg("profile", "--from", "input", "--format", "folded").out
    assert "Main.CAF;outer;<b>&" in stacks(folded)
    project.benchreg("profile", "--from", "input", "--rename", "outer=o", "-o", "heap.svg")
    words = list(ElementTree.parse(project.path / "heap.svg").getroot().itertext())
    assert "<b>&/o/Main.CAF" in words and any("its peak is 74.26 MiB" in word for word in words)


@pytest.mark.parametrize("name", sorted(path.name for path in SAMPLES.iterdir()))
def test_files_as_editors_save_them(project, name):
    clean = sample(name)
    expected = read(project, clean)["functions"]
    for saved in (clean.replace(b"\n", b"\r\n"), b"\xef\xbb\xbf" + clean, clean.rstrip(),
                  b"\n" + clean + b"\n\n", re.sub(rb"\n", b" \n", clean.expandtabs())):
        assert read(project, saved)["functions"] == expected


@pytest.mark.parametrize("name, marker", [
    ("parser.folded", b"push"), ("primes.perf", b"is_pr"), ("mean-ticks.prof", b" main   "),
    ("mean-p.prof", b"total al"), ("small-json.prof", b"children"), ("mean.hp", b"PINNED")])
def test_a_cut_file_is_called_that(project, name, marker):
    content = sample(name)
    assert "cut short" in refusal(project, content[:content.rindex(marker)])


@pytest.mark.parametrize("content, cause", [
    (b"", "empty"), (b"Dear diary,\nnothing happened.\n", "folded stacks"),
    (b'{"results": []}', "not a profile"), (bytes(range(256)), "not a profile"),
    (b"PERFILE2" + bytes(96), "perf script"), (gzip.compress(b"main 1\n", mtime=0), "gunzip"),
    ("main 1\n".encode("utf-16"), "UTF-8"), (b"main;f 1 2\nmain 3 4\n", "two counts"),
    (b"main 1\nmain;f -2\n", "line 2"), (b"main 1\nmain;f 1,200\n", "line 2"),
    (b'JOB "m"\nBEGIN_SAMPLE 0\nEND_SAMPLE 0\n', "no census")], ids=range(11))
def test_a_foreign_file_is_refused_with_its_cause(project, content, cause):
    assert cause in refusal(project, content)


def test_what_is_no_file_to_read(project):
    with open(project.path / "huge", "wb") as file:
        file.truncate(2 << 30)
    for path, cause in ((BENCHREG, "after --"), ("huge", "1 GiB"), (".", "directory")):
        assert cause in project.benchreg("profile", "--from", path, status=2).err


@pytest.mark.parametrize("command", [("profile", "--from"), ("import", "--dry-run")])
def test_an_endless_pipe_is_refused_early(project, command):
    with subprocess.Popen(["yes", "main 1"], stdout=subprocess.PIPE) as source:
        said = project.benchreg(*command, "-", stdin=source.stdout, status=2).err
    assert "131072 KiB; save it to a file" in said


@pytest.mark.parametrize("stack_of", [
    lambda depth: ";".join(["f"] * depth) + " 1\n",
    lambda depth: "app 1 1.0: 1 cpu-clock:\n" + FRAME.format("f") * depth + "\n",
], ids=["folded", "perf script"])
def test_a_stack_is_read_up_to_the_stated_depth(project, stack_of):
    project.write("input", stack_of(65536))
    out = project.benchreg("profile", "--from", "input", "--format", "folded").out
    assert out.count("f") == 65536
    assert "past the limit of 65536 frames" in refusal(project, stack_of(65537))


@pytest.mark.parametrize("inner", ["</>", "/", "/=", ">>=", "main.\\"])
def test_a_heap_band_is_split_after_an_operator_or_a_lambda(project, inner):
    project.write("input", f'JOB "m"\nBEGIN_SAMPLE 0\n(7){inner}/main\t64\nEND_SAMPLE 0\n')
    out = project.benchreg("profile", "--from", "input", "--format", "folded").out
    assert out.endswith(f"main;{inner} 64\n")
