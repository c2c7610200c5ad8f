"""Whether both sides of a comparison run the same files, or the same code, and what follows."""

import signal
import socket

import pytest

from support.project import is_alive, wait_until
from support.sameness import (GROWN, HARMLESS, HEADER, MAIN, RARE, REAL, WORK, both,
                              check_programs, compare, findings, version)
from support.sandbox import denying


@pytest.mark.slow
def test_only_code_that_did_not_run_may_differ(project):
    """tests/full has every case, with other compilers and linkers too."""
    harmless = ("added in the middle", "another path")
    real = ("a loop's bound", "swapped callees", "a table's entry", "in a thread", "in a handler")
    check_programs(project, both({name: HARMLESS[name] for name in harmless},
                                 {name: REAL[name] for name in real}), "cc -O2")


@pytest.mark.slow
def test_every_file_that_a_side_uses_counts(project):
    files = {"same.sh": "cat same.txt", "same.txt": "1", "other.txt": "@1|2@",
             "other.sh": "true @|again@", "sized.txt": "@1|22@", "v1/x": "1", "v2/x": "2",
             "module.py": "value = 1"}
    commands = {
        "same": "sh same.sh > $TMPDIR/out; pwd > $TMPDIR/where",
        "python": "/usr/bin/python3 -Sc 'import module'",
        "input": "cat other.txt", "script": "sh other.sh", "size": "test -s sized.txt",
        "listing": "ls made", "link": "cat current/x", "writable": "cat <> current/x"}
    benchmarks = [{"name": name, "command": command} for name, command in commands.items()]
    benchmarks += [{"name": "stdin", "command": "cat", "stdin": "other.txt"},
                   {"name": "setup", "command": "true", "setup": "cat other.txt"},
                   {"name": "prepare", "command": "true", "prepare": "cat other.txt"},
                   {"name": "blind", "command": "true", "warmup": 0}]
    with socket.create_server(("127.0.0.1", 0)) as server:
        benchmarks.append({"name": "server", "command": [
            "bash", "-c", f": > /dev/tcp/127.0.0.1/{server.getsockname()[1]}"]})
        outcome = compare(project, files, benchmarks, build=[
            "mkdir made && touch made/$(cat other.txt) && ln -s v$(cat other.txt) current"])
    assert findings(outcome) == {
        "same": "files", "python": "files", "input": "no", "script": "no", "stdin": "no",
        "setup": "no", "prepare": "no", "size": "unknown", "listing": "unknown", "link": "unknown",
        "writable": "unknown", "blind": "unknown", "server": "unknown"}


def test_a_variants_environment_counts(project):
    project.config({"name": "b", "command": "true"},
                   variants={"one": {"env": {"A": "1"}}, "two": {"env": {"A": "2"}}})
    project.commit()
    outcome = project.benchreg_json("compare", "--variants", "-r", "1")
    assert findings(outcome) == {"b": "no"}


@pytest.mark.slow
def test_a_binary_counts_as_code_only_where_it_is_run(project):
    files = {"lib.c": HEADER + GROWN + RARE + "int calm(void) { return sink; }",
             "main.c": """void rare(void); int calm(void); char folder[] = FOLDER;
                          int main(int count, char **words) { if (count > 1) rare(); calm(); }""",
             "own.c": HEADER + GROWN + WORK + MAIN,
             "reader.c": "int main(void) { volatile int version = @1|2@; }"}
    commands = {"calm": "./main", "rare": "./main rare | false || true",
                "library as data": "cksum libx.so", "program as data": "cksum own",
                "both": "./own < own", "folder": "./alone", "interpreter": "./script"}
    outcome = compare(
        project, files, [{"name": name, "command": command} for name, command in commands.items()],
        build=["cc -O2 -shared -fPIC -o libx.so lib.c", "cc -O2 -o own own.c",
               "cc -o reader reader.c", "echo '#!./reader' > script; chmod +x script",
               """cc -g -DFOLDER='"'$PWD'"' -o main main.c -L. -lx -Wl,-rpath,$PWD""",
               """echo "int main(void) { return !*\\"$PWD\\"; } char *p = \\"$PWD\\";" |
                  cc -g -gz -xc -o alone -"""])
    assert findings(outcome) == {"calm": "code", "rare": "no", "library as data": "unknown",
                                 "program as data": "unknown", "both": "unknown", "folder": "files",
                                 "interpreter": "no"}


@pytest.mark.slow
def test_a_run_that_reaches_a_trap_does_what_it_always_does(project):
    log = project.outside / "log"
    source = HEADER + RARE + """int main(void) {
        if (!fork()) { rare(); return 0; }
        int status; wait(&status); rare(); rare(); printf("%d %d\\n", status, sink); }"""
    outcome = compare(project, {"p.c": source}, [{"name": "b", "command": f"./p >> {log}"}],
                      build=["cc -O2 -o p p.c"])
    assert findings(outcome) == {"b": "no"}
    # A warm-up and a round on each side, and the head's run with traps.
    assert sorted(log.read_text().splitlines()) == ["0 2"] * 2 + ["0 4"] * 3
    again = project.benchreg("compare", "HEAD~1", "HEAD", "-v", "-r", "1")
    assert again.err.count("using the cached build") == 2


@pytest.mark.slow
def test_without_ptrace_nothing_is_known_and_nothing_is_harmed(project):
    compare(project, {"p.c": HEADER + RARE + "int main(void) { rare(); }"},
            [{"name": "b", "command": "./p"}], build=["cc -o p p.c"])
    project.env["ASAN_OPTIONS"] += ":detect_leaks=0"  # which needs ptrace itself
    outcome = project.benchreg_json("compare", "HEAD~1", "HEAD", "-r", "1",
                                    wrapper=denying("ptrace"))
    assert findings(outcome) == {"b": "unknown"}
    assert "ptrace" in outcome.benchmark()["same_reason"]


@pytest.mark.slow
def test_an_interrupt_under_ptrace_ends_the_program_and_restores_the_build(project):
    log = project.outside / "log"
    project.config({"name": "b", "command": f"./p >> {log}"}, build=["cc -o p p.c"])
    source = HEADER + RARE + """int main(void) {
        char status[2000] = "";
        fread(status, 1, 1999, fopen("/proc/self/status", "r"));
        rare();
        if (!strstr(status, "TracerPid:\\t0")) { printf("%d\\n", getpid()); fflush(0); pause(); }
    }"""
    for side in (0, 1):
        project.commit({"p.c": version(source, side)})
    process = project.start("compare", "HEAD~1", "HEAD")
    wait_until(lambda: log.exists() and log.read_text())
    process.send_signal(signal.SIGINT)
    project.finish(process, status=(130, -signal.SIGINT))
    assert not is_alive(int(log.read_text()))
    again = project.benchreg("compare", "HEAD~1", "HEAD", "-v", "-r", "1", "--layouts", "off")
    assert again.err.count("using the cached build") == 2


# Its time follows where `main` lies, as if by the luck of layout: the head's is so much greater.
LUCKY = HEADER + """
    extern char begin[] __asm__("unused");
    KEEP void unused(void) { __asm__(".skip @16|2000@, 0x90"); }
    int main(void) {
        printf("took %f\\n", ((char *)main - begin > 1000 ? FACTOR : 1) + getpid() % 97 * 1e-5);
    }"""


def measure_luck(project, factor, *flags, extra="", status=0):
    benchmark = {"name": "b", "command": "./p", "metrics": {"took": {"regex": r"took (\S+)"}},
                 "thresholds": {"cpu_time": "off", "wall_time": "off", "max_rss": "off"}}
    # The build changes the program after its link, so it cannot be relinked.
    return compare(project, {"p.c": LUCKY + extra}, [benchmark], "--budget", "60s", *flags,
                   build=[f"cc -DFACTOR={factor} -o linked p.c && (cat linked; echo) > p",
                          "chmod +x p"], status=status)


@pytest.mark.slow
def test_a_small_change_in_the_same_code_is_unchanged_at_once_and_stays_so_when_stored(project):
    outcome = measure_luck(project, 1.06)
    took = outcome.comparison("took")
    assert (took["verdict"], took["same"]) == ("unchanged", "code")
    assert took["change"] > 0.05 and took["evidence"] <= 8
    assert outcome.benchmark()["code_moved"]
    stored = project.benchreg_json("compare", "--stored", "HEAD~1", "HEAD")
    assert stored.comparison("took")["same"] == "code"
    as_built = project.benchreg_json("compare", "HEAD~1", "HEAD", "--layouts", "off", status=1)
    assert "same" not in as_built.comparison("took")


@pytest.mark.slow
def test_timing_has_the_last_word_on_a_large_change(project):
    outcome = measure_luck(project, 1.3, status=1)
    assert findings(outcome) == {"b": "code"}
    assert "same" not in outcome.comparison("took")


def test_in_one_layout_a_small_change_of_unknown_cause_is_left_open_at_once(project):
    outcome = measure_luck(project, 1.06, extra="int data = @1|2@;")
    assert findings(outcome) == {"b": "unknown"}
    assert outcome.comparison("took")["verdict"] == "inconclusive"
    assert outcome.benchmark()["stop"] == "early"


def test_in_one_layout_a_small_change_counts_if_other_code_ran(project):
    measure_luck(project, 1.06, extra="__attribute__((constructor)) " + RARE, status=1)
