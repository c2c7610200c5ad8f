"""profile --from, on other tools' text files."""

import gzip
import re
import shutil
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
    ("pool 2 4100 cycles:", 1), ("pool 2 4100         70 cycles:", 70), ("  3.5: 70 cycles:", 70),
    ("svc [worker] 41 cycles:", 1), ("dd 12 [000] U 2030-01-02 03:04:05.678 3.5: 70 cycles:", 70),
    ("a 1 b: 12 3.5: 70 cycles:", 70), ("app 12 3.5:         70", 70), ("app         70 ev:", 70),
    ("app 12 3.5: 70 faults:     7f0012345678 heap (/opt/app)", 70),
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


def folded(project, content, *flags):
    project.write("input", content)
    return project.benchreg("profile", "--from", "input", "--format", "folded", *flags)


@pytest.mark.parametrize("heading", ["dd 7 3.5: cycles:", "dd 7 cycles:", "dd 7"])
@pytest.mark.parametrize("frame, end", [
    ("\t  4005d0 {}", ""), ("4005d0 {} (/opt/app)", ""), ("    4005d0 {}+0x1f", ""),
    ("\t4005D0 {}  ([JIT app cache])", ""), ("\t0x4005d0 {} ([kernel.kallsyms].init.text)", ""),
    ("\t4005d0 {}+0x1 (/opt/app+0x5d0)", ""), ("\t4005d0 {}\n  my app.c:3 (inlined)", ""),
    ("\t4005d0 {} (/opt/app)", " ABI:2    AX:0x1"), ("\t4005d0 {} (/opt/app)", "\n|3   f();")])
def test_perf_script_frames(project, heading, frame, end):
    one = f"{heading}\n{frame.format('f')}\n{frame.format('main')}\n{end}\n"
    outcome = folded(project, one * 2)
    assert outcome.out == "main;f 2\n"
    assert "left out" not in outcome.err and "cut short" not in outcome.err


def test_calls_that_a_jit_compiler_inlined_are_frames(project):
    content = ("vm 1 3.5: cycles:\n\t10 LA;::b->LC;::d+0x1 (/tmp/perf-1.map)\n"
               "\t20 P::operator->() (/tmp/perf-1.map)\n\t30 call<fn()->u8> (/opt/vm)\n\n")
    assert folded(project, content).out == "call<fn()->u8>;P::operator->();LA:::b;LC:::d 1\n"


def test_other_lines_among_samples_are_named_and_passed_over(project):
    one = f"app 1 3.5: cycles:\n{FRAME.format('f')}\n"
    outcome = folded(project, f"Warning:\nlost 2 chunks!\n\n{one}no symbols in x\n{one}"
                              "app 1 3.6: cycles:\n\n")
    assert outcome.out == "[unknown] 1\nf 2\n"
    assert "line 1 " in outcome.err and "3 such" in outcome.err
    assert "ip and sym" in refusal(project, "app 1 3.5: cycles:\napp 1 3.6: cycles:\n")


@pytest.mark.slow
@pytest.mark.parametrize("chains", [["-g"], []], ids=["chains", "flat"])
def test_every_choice_of_the_real_perfs_fields_gives_the_same_functions(project, chains):
    shutil.copy(shutil.which("dash") or "/bin/sh", project.path / "cc 2")
    record = ["perf", "record", "-qNd", "-e", "cpu-clock:u", *chains, "--", "./cc 2", "-c",
              "i=0; while [ $i -lt 30000 ]; do i=$((i + 1)); done"]
    if not shutil.which("perf") or subprocess.run(record, cwd=project.path).returncode:
        pytest.skip("perf record does not work here")

    def samples(fields):
        text = subprocess.check_output(["perf", "script", "-F", fields], cwd=project.path)
        document = read(project, text)
        assert not any("left out" in caveat for caveat in document["caveats"])
        return {name: count for name, count in column(document, "samples").items()
                if not name.startswith("[")}, document["samples"], document["threads"][0]["command"]

    expected = samples("+pid")
    for fields in ("comm,tid,ip,sym", "comm,tid,period,ip,sym,dso", "comm,pid,tid,event,ip,sym",
                   "comm,tid,time,ip,sym", "+misc,+addr"):
        assert samples(fields) == expected, fields


@pytest.mark.parametrize("event", ["cycles", "cpu-clock"])
def test_light_stacks_keep_their_weight(project, event):
    periods = [("cold", 33), ("cold", 34), ("faint", 1), ("hot", 900000000)]
    for time in ("3.5: ", "[000] "):
        content = "".join(f"app 1 {time}{period} {event}:\n{FRAME.format(name)}\n"
                          for name, period in periods)
        written = folded(project, content).out
        assert written == "cold 67\nfaint 1\nhot 900000000\n"
        assert folded(project, content, "--diff", "input").out.startswith("cold 67 67\nfaint 1 1\n")
        script = project.benchreg("profile", "--from", "input", "--format", "perf-script").out
        assert folded(project, script).out == written
    project.write("base", written)
    difference = project.benchreg_json("profile", "--from", "input", "--diff", "base").json
    assert difference["explanation"]["base"] == pytest.approx(difference["explanation"]["head"])


def test_folded_counts_come_back_as_they_were(project):
    for content in ("a 0.25\nb 1.5\n", "a 1.5\nb 1.5\n", "a 1\nb 70000000000\n"):
        assert folded(project, content).out == content
    script = project.benchreg("profile", "--from", "input", "--format", "perf-script").out
    assert folded(project, script).out == content


def test_an_event_is_not_added_to_its_own_variant(project):
    content = "".join(f"app 1 3.5: 7 {event}:\n{FRAME.format(event)}\n"
                      for event in ("cycles", "cycles:k"))
    assert folded(project, content).out == "cycles 1\n"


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
    (b"PERFILE2" + bytes(96), "perf script"), (gzip.compress(gzip.compress(b"m 1\n")), "gunzip"),
    ("main 1\n".encode("utf-16")[:-1], "UTF-8"), (b"main;f 1 2\nmain 3 4\n", "two counts"),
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
