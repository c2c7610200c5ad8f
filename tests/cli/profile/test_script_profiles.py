"""Python's functions, and those in any compiler's map for perf. Node and Java are in tests/full."""

import os
import platform
from pathlib import Path

import pytest

from support.sampling import BOTH, callers, caveats, cost, sample
from support.sandbox import denying

PYTHON = "/usr/bin/python3"
SPIN = """
import time

def spin(seconds):
    until = time.thread_time() + seconds
    while time.thread_time() < until:
        sum(range(3000))
"""


def write(project, body, name="main.py"):
    project.write("spinner.py", SPIN)
    project.write(name, body)


def own(document, function, module=None):
    return cost(document, function, module, "self") / document["total"]


@BOTH
def test_threads_forks_generators_and_methods_are_named_under_a_shell(project, sampler):
    write(project, """
        import os, threading
        from spinner import spin

        class Till:
            def __getitem__(self, size):
                return sum(range(size))

            def count(self):
                for size in [0] * 99 + [3000000]:
                    self[size]

        def produce():
            try:
                yield
            except KeyError:
                yield spin(0.04)

        def in_child():
            os.closerange(3, 99)
            spin(0.04)
            os._exit(0)

        os.waitpid(os.fork() or in_child(), 0)
        thread = threading.Thread(target=Till().count)
        thread.start()
        thread.join()
        producer = produce()
        next(producer)
        producer.throw(KeyError())
        """)
    folded = sample(project, sampler, "--", "sh", "-c", f"{PYTHON} -S main.py; true",
                    form="folded").out
    paths = {line.rsplit(" ", 1)[0] for line in folded.splitlines()}
    assert {"<module>;in_child;spin", "<module>;produce;spin"} <= paths
    assert any(path.endswith("Thread.run;Till.count;Till.__getitem__") for path in paths)
    assert not any("Py" in path or "libc" in path for path in paths if "spin" in path)


def test_names_need_no_root(guest):
    write(guest, "from spinner import spin\nspin(0.1)\n")
    seen = guest.finish(guest.start("profile", "--format=json", "--", PYTHON, "main.py")).json
    assert own(seen, "spin", "spinner.py") > 0.5


def test_names_need_no_perf_event(project):
    write(project, "from spinner import spin\nspin(0.1)\n")
    seen = project.benchreg_json("profile", "--", PYTHON, "main.py",
                                 wrapper=denying("perf_event_open")).json
    assert seen["source"] == "timer" and own(seen, "spin", "spinner.py") > 0.5


def test_the_users_own_start_up_and_deep_recursion_still_work(project):
    write(project, """
        import sys
        from spinner import spin
        assert sys.customized

        def down(depth):
            return down(depth - 1) + 1 if depth else 0

        sys.setrecursionlimit(10 ** 6)
        assert down(200000) == 200000
        def afterwards():
            spin(0.05)
        afterwards()
        """)
    project.write("custom/sitecustomize.py", "import sys\nsys.customized = True\n")
    project.shell(PYTHON, "-m", "venv", "--without-pip", "venv")
    folded = project.benchreg("profile", "--format=folded", "--", "venv/bin/python", "-X", "dev",
                              "main.py", env={"PYTHONPATH": "custom"}).out
    assert callers(folded, "spin") == ["<module>", "afterwards"]


def test_the_hot_line_is_found(project):
    write(project, "from spinner import spin\nspin(0.1)\n")
    seen = project.benchreg_json("profile", "--annotate", "spin", "--", PYTHON, "main.py").json
    line = max(seen["annotation"]["lines"], key=lambda line: line["self"])
    assert (Path(line["file"]).name, line["line"], line["source"]) == (
        "spinner.py", 6, "sum(range(3000))")


def test_the_projects_own_native_code_keeps_its_names(project):
    project.write("own.c", "void churn(void) { for (volatile int i = 0; i < 30000000; i++); }\n")
    project.shell("cc", "-shared", "-fPIC", "-O1", "own.c", "-o", "own.so")
    project.write("main.py", "import ctypes\ndef call(): ctypes.CDLL('./own.so').churn()\ncall()\n")
    folded = project.benchreg("profile", "--format=folded", "--", PYTHON, "-S", "main.py").out
    assert callers(folded, "churn") == ["<module>", "call"]


@pytest.mark.slow
def test_the_culprit_is_the_caller_of_the_library_in_its_own_file(project):
    work = "import fractions\ndef run():\n    sum(fractions.Fraction(i, 7) for i in range({}))\n"
    project.config({"name": "b", "command": [PYTHON, "-S", "-B", "main.py"]},
                   thresholds={"cpu_time": "20%", "wall_time": "off", "max_rss": "off"})
    main = "import os, first, second\nfirst.run()\nsecond.run()\n" \
           f"open({str(project.outside / 'seen')!r}, 'a').write(str('LD_PRELOAD' in os.environ)[0])"
    project.commit({"main.py": main, "first.py": work.format(3000), "second.py": work.format(3000)})
    project.commit({"second.py": work.format(40000)})
    outcome = project.benchreg_json("compare", "HEAD~1", "HEAD", "--explain", status=1)
    culprit = outcome.comparison("cpu_time")["culprits"][0]
    assert culprit["function"] in ("run (second.py)", "run.<locals>.<genexpr> (second.py)")
    seen = (project.outside / "seen").read_text()
    timed_runs = 2 * len(outcome.metric("cpu_time")["samples"])
    assert seen.startswith("F" * timed_runs) and seen.endswith("T")


def test_native_shows_the_interpreter_and_leaves_the_environment_alone(project):
    write(project, "import os, spinner\nassert 'LD_PRELOAD' not in os.environ\nspinner.spin(0.05)")
    seen = sample(project, "perf", "--native", "--", PYTHON, "-S", "main.py").json
    assert cost(seen, "_PyEval_EvalFrameDefault") > 0 and not cost(seen, "spin")


def test_an_interpreter_that_could_not_be_reached_is_reported(project):
    write(project, "from spinner import spin\nspin(0.2)\n")
    seen = sample(project, "perf", "--", "env", "-i", PYTHON, "-S", "main.py").json
    assert "LD_PRELOAD" in caveats(seen) and not cost(seen, "spin")


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the system call is x86-64's")
def test_a_program_with_no_c_library_can_load_ours(project):
    project.write("bare.c", 'void _start(void) { __asm__("syscall" :: "a"(60), "D"(0)); }\n')
    project.shell("cc", "-nostdlib", "-pie", "-fPIE", "bare.c", "-o", "bare")
    assert "error" not in sample(project, "perf", "--", "./bare").err


JIT = r"""
    #include <stdio.h>
    #include <string.h>
    #include <sys/mman.h>
    #include <unistd.h>
    #include <utime.h>
    int main(int argc, char **argv) {
        /* push %rbp; mov %rsp,%rbp; 1: dec %rdi; jnz 1b; pop %rbp; ret */
        static const char loop[] = "\x55\x48\x89\xe5\x48\xff\xcf\x75\xfb\x5d\xc3";
        void *code = mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        memcpy(code, loop, sizeof loop);
        mprotect(code, 4096, PROT_READ | PROT_EXEC);
        char path[64];
        sprintf(path, "/tmp/perf-%d.map", getpid());
        symlink(path, "map");
        unlink(path);
        if (!strcmp(argv[1], "linked"))
            symlink(argv[2], path);
        FILE *map = fopen(path, "w");
        if (!strcmp(argv[1], "foreign"))
            chown(path, 65534, 65534);
        fprintf(map, "%lx %zx count down\n", (long)code, sizeof loop);
        fclose(map);
        if (!strcmp(argv[1], "stale"))
            utime(path, &(struct utimbuf){1, 1});
        ((void (*)(long))code)(150000000);
    }"""


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the generated code is for x86-64")
@pytest.mark.parametrize("sampler, kind", [("perf", "own"), ("timer", "own"), ("perf", "stale"),
                                           ("perf", "linked"), ("perf", "foreign")])
def test_a_map_is_read_and_removed_only_if_it_is_this_runs(project, sampler, kind):
    if kind == "foreign" and os.geteuid():
        pytest.skip("only root can give a file away")
    project.write("jit.c", JIT)
    project.shell("cc", "-w", "jit.c", "-o", "jit")
    folded = sample(project, sampler, "--", "./jit", kind, project.outside / "target",
                    form="folded").out
    left = Path(os.readlink(project.path / "map"))
    was_left = os.path.lexists(left)
    left.unlink(missing_ok=True)
    assert was_left == (kind != "own")
    if kind == "own":
        assert callers(folded, "count down")[-1] == "main"
    else:
        assert "count down" not in folded
