"""The calls sampler, on C programs whose counts are known."""

import json

import pytest

from support import BUILD
from support.exact import column, compile_source, paths, profile

HEADERS = "".join(f"#include <{name}.h>\n" for name in (
    "dlfcn", "errno", "pthread", "setjmp", "signal", "stdio", "stdlib", "sys/time", "sys/wait",
    "unistd"))
FIBONACCI = "int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }\n"
LEAF = "void leaf(void) {}\n"


def build(project, source, *flags, output="program"):
    return compile_source(project, f"{output}.c", "#define _GNU_SOURCE\n" + HEADERS + source, "cc",
                          "-O2", "-w", "-finstrument-functions", "-pthread", *flags, output=output)


def trace(project, *arguments, **options):
    return json.loads(project.benchreg("profile", "--sampler", "calls", "--format", "chrome-trace",
                                       *arguments, "--", "./program", **options).out)


@pytest.mark.parametrize("flags", [
    ["-O0"], ["-O3"], ["-no-pie"],
    [f"-L{BUILD}", "-lbenchreg-calls", f"-Wl,-rpath,{BUILD}"],
    [BUILD / "libbenchreg-calls.a"],
    ["-static", f"-L{BUILD}", "-lbenchreg-calls"],
], ids=["O0", "O3", "no-pie", "linked", "archive", "static"])
def test_each_path_has_its_exact_count(project, flags):
    build(project, LEAF + """
        static void twice(void) { leaf(); leaf(); }
        int main(void) { for (int i = 0; i < 1000; i++) twice(); leaf(); }""", *flags)
    assert paths(project) == {"main": 1, "main;twice": 1000, "main;twice;leaf": 2000,
                              "main;leaf": 1}
    project.shell("./program")


def test_runs_add_up_and_a_shell_is_followed(project):
    build(project, FIBONACCI + "int main(void) { return fib(10) != 55; }")
    document = profile(project, "calls", "-r", 3, command=["./program && ./program"])
    assert column(document) == {"fib": 6 * 177, "main": 6}


def test_time_goes_to_the_function_that_spent_it(project):
    build(project, """void nap(void) { usleep(100000); }
                      void caller(void) { nap(); }
                      int main(void) { caller(); }""")
    document = profile(project, "calls")
    own, total = column(document, "self"), column(document, "total")
    assert document["unit"] == "s" and own["nap"] >= 0.1
    assert total["caller"] == pytest.approx(own["caller"] + own["nap"])


def test_threads_are_counted_apart(project):
    build(project, LEAF + """
        void *work(void *n) {
            pthread_setname_np(pthread_self(), "worker");
            for (long i = 0; i < (long)n; i++) leaf();
            pthread_exit(0);
        }
        int main(void) {
            pthread_t threads[4];
            for (long i = 0; i < 4; i++) pthread_create(&threads[i], 0, work, (void *)(50000 + i));
            for (long i = 0; i < 4; i++) pthread_join(threads[i], 0);
        }""")
    threads = profile(project, "calls", "--by-thread")["threads"]
    counts = sorted(column(thread)["leaf"] for thread in threads if thread["command"] == "worker")
    assert counts == [50000, 50001, 50002, 50003]


def test_a_fork_counts_nothing_twice_and_an_exec_loses_nothing(project):
    build(project, LEAF + """
        void spawn(char *self) {
            if (!fork()) { leaf(); execl(self, self, "again", NULL); }
            wait(0);
        }
        int main(int argc, char **argv) { leaf(); if (argc == 1) spawn(argv[0]); }""")
    assert paths(project) == {"main": 2, "main;leaf": 2, "main;spawn": 1, "main;spawn;leaf": 1}


@pytest.mark.parametrize("end, status", [("exit(0)", 0), ("_exit(0)", 0), ("raise(SIGKILL)", 3)])
def test_calls_that_never_return_are_kept(project, end, status):
    build(project, LEAF + f"void last(void) {{ leaf(); {end}; }} int main(void) {{ last(); }}")
    assert paths(project, status=status) == {"main": 1, "main;last": 1, "main;last;leaf": 1}
    events = trace(project, status=status)["traceEvents"]
    assert [event["name"] for event in events if event["ph"] == "X"] == ["main", "last", "leaf"]


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_longjmp_does_not_deepen_the_stack(project, level):
    build(project, """
        jmp_buf back;
        void thrower(void) { longjmp(back, 1); }
        void middle(void) { thrower(); }
        int main(void) { for (volatile int i = 0; i < 5000; i++) if (!setjmp(back)) middle(); }""",
          level)
    assert paths(project) == {"main": 1, "main;middle": 5000, "main;middle;thrower": 5000}


def test_signal_handlers_are_counted_even_inside_a_hook(project):
    build(project, LEAF + """
        volatile long ticks;
        void tick(int signal) { ticks++; }
        int main(void) {
            stack_t stack = {malloc(1 << 18), 0, 1 << 18};
            sigaltstack(&stack, 0);
            sigaction(SIGALRM, &(struct sigaction){.sa_handler = tick, .sa_flags = SA_ONSTACK}, 0);
            setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, 0);
            long calls = 1;
            for (; ticks < 100; calls++) leaf();
            signal(SIGALRM, SIG_IGN);
            fprintf(fopen("expected", "w"), "%ld", calls + ticks);
        }""")
    counted = paths(project)
    assert sum(counted.values()) == int((project.path / "expected").read_text())
    assert "leaf" not in counted


@pytest.mark.parametrize("flags", ["0", "SA_ONSTACK"])
def test_counting_goes_on_after_a_handler_jumps_out_of_a_hook(project, flags):
    """The hooks read the program's own clock, which is how the signal comes inside one."""
    build(project, LEAF + """
        sigjmp_buf out;
        volatile int armed;
        void noted(void) {}
        void leave(int signal) { noted(); siglongjmp(out, 1); }
        __attribute__((no_instrument_function)) int clock_gettime(clockid_t id, struct timespec *t)
        {
            *t = (struct timespec){0};
            return armed ? armed = 0, raise(SIGALRM) : 0;
        }
        void work(void) { armed = 1; leaf(); }
        void guard(void) {
            char room[1 << 17];
            sigaltstack(&(stack_t){room, 0, sizeof room}, 0);
            sigaction(SIGALRM, &(struct sigaction){.sa_handler = leave, .sa_flags = FLAGS}, 0);
            if (!sigsetjmp(out, 1)) work();
            for (int i = 0; i < 100; i++) leaf();
        }
        int main(void) { guard(); }""", "-O0", "-rdynamic", f"-DFLAGS={flags}")
    assert paths(project) == {"main": 1, "main;guard": 1, "main;guard;work": 1,
                              "main;guard;leaf": 100, "[signal handlers]": 2}


def test_a_hook_is_no_cancellation_point(project):
    build(project, LEAF, "-shared", "-fPIC", output="libleaf.so")
    build(project, """
        void leaf(void);
        void *doomed(void *reached) { pthread_cancel(pthread_self()); leaf(); *(int *)reached = 1; }
        int main(void) {
            pthread_t thread;
            int reached = 0;
            pthread_create(&thread, 0, doomed, &reached);
            pthread_join(thread, 0);
            return !reached;
        }""", project.path / "libleaf.so")
    assert paths(project) == {"main": 1, "doomed": 1, "doomed;leaf": 1}


@pytest.mark.parametrize("flags", [["-pie", "-fPIE"], ["-no-pie", "-fno-pie"]], ids=["pie", "no"])
def test_a_librarys_function_keeps_its_name_when_the_program_takes_its_address(project, flags):
    build(project, LEAF, "-shared", "-fPIC", output="libleaf.so")
    build(project, "void leaf(void); int main() { void (*volatile call)(void) = leaf; call(); }",
          *flags, project.path / "libleaf.so")
    assert paths(project) == {"main": 1, "main;leaf": 1}


def test_a_stripped_program_is_pointed_out(project):
    build(project, FIBONACCI + "int main(void) { fib(9); }", "-s")
    assert "stripped" in "".join(profile(project, "calls")["caveats"])


@pytest.mark.slow
def test_a_program_that_changes_before_each_run_uses_up_no_descriptors(project):
    build(project, "int main(void) {}")
    document = profile(project, "calls", "-r", 220, "--prepare", "truncate -s +1 program",
                       wrapper=("prlimit", "--nofile=200"))
    assert column(document) == {"main": 220}


def test_libraries_that_share_an_address_are_told_apart(project):
    for name in ("one", "two"):
        build(project, f"void {name}(void) {{}}", "-shared", "-fPIC", output=f"{name}.so")
    build(project, """
        void use(char *file, char *name) {
            void *library = dlopen(file, RTLD_NOW);
            ((void (*)(void))dlsym(library, name))();
            dlclose(library);
        }
        int main() { for (int i = 0; i < 3; i++) use("./one.so", "one"), use("./two.so", "two"); }
        """, "-ldl")
    assert paths(project) == {"main": 1, "main;use": 6, "main;use;one": 3, "main;use;two": 3}


def test_the_hooks_leave_errno_and_descriptors_alone(project):
    build(project, LEAF + """
        int main(void) {
            int free = dup(0);
            for (int fd = 3; fd < 64; fd++) close(fd);
            errno = 77;
            leaf();
            return errno != 77 || free != 3;
        }""")
    assert paths(project) == {"main": 1, "main;leaf": 1}


def test_deep_recursion_keeps_its_count(project):
    build(project, "int down(int n) { return n ? down(n - 1) : 0; } int main() { down(20000); }")
    document = profile(project, "calls")
    assert column(document)["down"] == 20001
    assert "1000 deep" in "".join(document["caveats"])


def test_the_trace_nests_calls_in_time(project):
    build(project, LEAF + "void nap(void) { usleep(20000); } int main(void) { nap(); leaf(); }")
    document = trace(project, "--rename", 'leaf="</script>\\\\')
    main, nap, leaf = [event for event in document["traceEvents"] if event["ph"] == "X"]
    assert (main["name"], nap["name"]) == ("main", "nap") and '"</script>\\' in leaf["name"]
    assert nap["dur"] >= 20000
    assert main["ts"] <= nap["ts"] and nap["ts"] + nap["dur"] <= leaf["ts"] + 0.002
    assert leaf["ts"] + leaf["dur"] <= main["ts"] + main["dur"] + 0.002
    assert document["otherData"]["coverage"] == "every call is shown"


def test_the_trace_is_bounded_and_keeps_long_calls(project):
    build(project, FIBONACCI + "void nap(void) { usleep(99000); } int main() { fib(27); nap(); }")
    outcome = project.benchreg("profile", "--sampler", "calls", "-o", "x.trace", "--", "./program")
    assert "may be left out" in outcome.err
    names = [event["name"] for event in json.loads((project.path / "x.trace").read_text())[
        "traceEvents"]]
    assert 8000 < len(names) < 125000 and {"main", "nap"} <= set(names)


def test_a_trace_needs_a_source_with_a_timeline(project):
    project.write("stacks", "main 1\n")
    outcome = project.benchreg("profile", "--from", "stacks", "--format", "chrome-trace", status=2)
    assert "--sampler calls" in outcome.err and not outcome.out


@pytest.mark.parametrize("flags, advice", [
    (["-fno-instrument-functions"], "-finstrument-functions"), (["-static"], "-lbenchreg-calls")])
def test_a_program_that_cannot_count_is_told_how_to(project, flags, advice):
    build(project, "int main(void) {}", *flags)
    outcome = project.benchreg("profile", "--sampler", "calls", "--", "./program", status=2)
    assert advice in outcome.err


@pytest.mark.parametrize("damage, message", [
    ('rm "$BENCHREG_CALLS_V1"', "removed or changed"),
    ('truncate -s 100 "$BENCHREG_CALLS_V1"', "removed or changed"),
    ('yes | head -c 3000000 | dd of="$BENCHREG_CALLS_V1" bs=64k seek=64 oflag=seek_bytes '
     'conv=notrunc', "wrote over")])
def test_damaged_counts_are_refused(project, damage, message):
    build(project, "int main(void) {}")
    outcome = project.benchreg("profile", "--sampler", "calls", "--", f"./program; {damage}",
                               status=2)
    assert message in outcome.err


@pytest.mark.parametrize("flag, value, message", [
    ("--freq", 99, "leave out --freq"), ("--call-graph", "fp", "leave out --call-graph"),
    ("--event", "cycles", "time, calls")])
def test_flags_for_sampling_are_refused(project, flag, value, message):
    outcome = project.benchreg("profile", "--sampler", "calls", flag, value, "--", "true", status=2)
    assert message in outcome.err
