"""The heap meter and sampler, on C programs whose allocations are known."""

import pytest

from support.exact import profile, stacks
from support.heap import METRICS, build, charged, kinds, measure, totals
from support.services import GET, compiled_server


def folded(project, event="allocated_bytes"):
    return stacks(project.benchreg("profile", "--sampler", "heap", "--event", event, "--format",
                                   "folded", "--", "./program").out)


def test_every_allocator_counts_and_what_fails_does_not(project):
    build(project, """int main(void) {
        void *a = malloc(1000), *b = calloc(10, 20), *c;
        if (posix_memalign(&c, 64, 30) || !posix_memalign(&c, 3, 1 << 20)) return 1;
        if (malloc(-1) || calloc(-1, 2) || realloc(a, -1) || errno != ENOMEM) return 2;
        a = realloc(a, 5000);  /* the peak: 5230 */
        free(a), free(b), free(0);
        if (realloc(c, 0)) return 3;
        errno = 0;
        aligned_alloc(64, 64), memalign(32, 7), valloc(8), pvalloc(9), malloc(0);
        reallocarray(realloc(0, 1), 2, 3);
        return errno;
    }""")
    assert totals(project) == (11, 6230 + 64 + 7 + 8 + 9 + 1 + 6, 5230)


def test_the_peak_is_of_the_blocks_that_were_live_then(project):
    build(project, """
        void *before(void) { return malloc(900); }
        void *held(void) { return malloc(300); }
        void *top(void) { return malloc(1000); }
        int main(void) {
            free(before());
            void *first = held(), *second = held();
            free(top());
            free(first), free(second), held(), before();
        }""")
    assert charged(project) == {"top": 1000, "held": 600}
    assert charged(project, "allocations") == {"before": 2, "held": 3, "top": 1}
    assert charged(project, "allocated_bytes") == {"before": 1800, "held": 900, "top": 1000}


def test_many_blocks_are_tracked_in_any_order(project):
    build(project, """enum { N = 50000 };
        void *blocks[N];
        int main(void) {
            for (int i = 0; i < N; i++) blocks[i] = malloc(1 + i % 10);
            for (long i = 0; i < N; i++) free(blocks[i * 7919 % N]);
            malloc(275001);
        }""")
    assert totals(project) == (50001, 550001, 275001)


def test_threads_lose_nothing_while_another_forks(project):
    build(project, """
        void *work(void *unused) { for (int i = 0; i < 30000; i++) free(malloc(10)); }
        void child(void) { malloc(5), _exit(0); }
        int main(void) {
            pthread_t threads[4];
            for (int i = 0; i < 4; i++) pthread_create(&threads[i], 0, work, 0);
            for (int i = 0; i < 20; i++) fork() ? wait(0) : child();
            for (int i = 0; i < 4; i++) pthread_join(threads[i], 0);
        }""")
    counts = charged(project, "allocations")
    assert (counts["work"], counts["child"]) == (120000, 20)


def test_a_child_inherits_the_heap_but_not_the_counts(project):
    build(project, """
        void *kept(void) { return malloc(4000); }
        void *dropped(void) { return malloc(2000); }
        void *grown(void) { return malloc(3000); }
        int main(void) {
            kept();
            void *block = dropped();
            if (!fork()) free(block), grown(), _exit(0);
            wait(0);
        }""")
    assert totals(project) == (3, 9000, 7000)
    assert charged(project) == {"kept": 4000, "grown": 3000}


@pytest.mark.parametrize("end, status, again", [
    ("_exit(0)", 0, 0), ("raise(SIGKILL)", 3, 0), ('execlp(self, self, "a", NULL)', 0, 1),
    ('execle(self, self, "a", NULL, environ)', 0, 1)])
def test_no_end_loses_anything(project, end, status, again):
    build(project, f"""int main(int argc, char **argv) {{
        char *self = argv[0];
        malloc(100);
        execl("/no/such/program", "it", NULL);
        if (argc == 1) {end};
    }}""")
    document = profile(project, "heap", "--event", "allocated_bytes", status=status)
    assert document["total"] == 100 + 100 * again
    assert "other-allocator" not in kinds(document)


@pytest.mark.parametrize("flags", ["-O0", "-O2", "-O2 -no-pie -fno-omit-frame-pointer"])
def test_stacks_are_whole_and_end_at_the_function_that_asked(project, flags):
    build(project, """
        void *xmalloc(size_t size) { return malloc(size); }
        void leaf(int size) { xmalloc(size), strdup("abc"); }
        void varying(int size) { memset(alloca(100 * size), 0, 100 * size); leaf(size); }
        void tree(int depth) { if (depth) tree(depth - 1), tree(depth - 1); else leaf(0); }
        void handler(int signal) { leaf(signal); }
        int main(int argc, char **argv) {
            for (int i = 1; i < 4; i++) varying(i * argc);
            tree(3 * argc);
            signal(SIGUSR1, handler), raise(SIGUSR1);
        }""", *flags.split())
    seen = folded(project)
    assert all(stack.startswith("_start;") for stack in seen)
    seen = {stack.split(";main;")[1]: size for stack, size in seen.items()}
    assert (seen.pop("varying;leaf"), seen.pop("tree;leaf")) == (18, 32)
    assert [(stack.split(";")[-2:], size) for stack, size in seen.items()] == [
        (["handler", "leaf"], 14)]


def test_a_library_in_the_place_of_another_has_its_own_names(project):
    for name in ("one", "two"):
        build(project, f"void {name}(void) {{ malloc(77); }}", "-shared", "-fPIC", output=name)
    build(project, """int main(void) {
        char *names[] = {"./one", "./two"};
        for (int i = 0; i < 2; i++) {
            void *library = dlopen(names[i], RTLD_NOW);
            ((void (*)(void))dlsym(library, names[i] + 2))();
            dlclose(library);
        }
    }""", "-ldl")
    sizes = charged(project, "allocated_bytes")
    assert (sizes["one"], sizes["two"]) == (77, 77)


def test_lines_are_those_of_the_calls(project):
    build(project, """#line 10
        void *xmalloc(size_t size) { return malloc(size); }
        int main(void) {
            xmalloc(300);
            strdup("a");
        }""", "-g")
    lines = profile(project, "heap", "--annotate", "main")["annotation"]["lines"]
    assert {line["line"]: line["self"] for line in lines} == {12: 300, 13: 2}


ARENA = """int main(void) {
    malloc(%d), memset(mmap(0, 8 << 20, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1, 8 << 20);
}"""
OWN_MALLOC = """char pool[1 << 16], *top = pool;
    void *malloc(size_t size) { return (top += size + 16) - size; }
    void free(void *block) {}
    int main(void) { malloc(1); }"""


def reason(outcome):
    metrics = [outcome.metric(name) for name in METRICS]
    assert {metric["status"] for metric in metrics} == {"missing"}
    return metrics[0]["reason"]


def test_a_program_that_counts_nothing_is_no_zero_however_it_is_started(project):
    build(project, "int main(void) { malloc(1); }", "-static", output="fixed")
    build(project, """int main(int argc, char **argv) {
        posix_spawnp(0, argv[1], 0, 0, argv + 1, environ), wait(0);
    }""")
    for command in (["./fixed"], ["./fixed; true"], ["env", "./fixed"], ["./program", "./fixed"]):
        assert reason(measure(project, *command)).startswith("fixed did not load")
    assert reason(measure(project, "env", "-i", "true")).startswith("true did not load")
    assert totals(project, "./program", "true") == (0, 0, 0)
    assert "static" in project.benchreg("profile", "--sampler", "heap", "--", "./fixed",
                                        status=2).err


@pytest.mark.parametrize("call", [
    'system("true")', 'pclose(popen("true", "r"))',
    'execveat(AT_FDCWD, "/bin/sh", (char *[]){"sh", "-c", "", 0}, environ, 0)'],
    ids=["system", "popen", "execveat"])
def test_a_shell_that_libc_starts_is_counted_or_missed_aloud(project, call):
    build(project, f"""#include <fcntl.h>
        #include <stdio.h>
        int main(int argc, char **argv) {{ if (argc > 1) unsetenv(argv[1]); return {call}; }}""")
    assert totals(project)[0] > 2
    for variable in ("LD_PRELOAD", "BENCHREG_HEAP_TABLE"):
        assert reason(measure(project, "./program", variable)).startswith("sh did not load")


@pytest.mark.parametrize("source, word", [(ARENA % 100, "mmap"), (OWN_MALLOC, "own malloc")],
                         ids=["arena", "malloc"])
def test_another_allocator_is_no_zero(project, source, word):
    build(project, source)
    assert word in reason(measure(project))


@pytest.mark.parametrize("source", [
    ARENA % (2 << 20), "char all[40 << 20]; int main(void) { memset(all, 1, sizeof all); }"],
    ids=["arena", "static"])
def test_memory_beside_the_heap_is_a_caveat(project, source):
    build(project, source)
    outcome = measure(project)
    assert outcome.metric("peak_heap")["status"] == "ok"
    assert kinds(outcome.benchmark()) == {"other-allocator"}


def test_an_allocator_that_the_user_preloads_is_counted(project):
    build(project, OWN_MALLOC, "-shared", "-fPIC", output="pool.so")
    build(project, "int main(void) { return (char *)malloc(40) > (char *)sbrk(0) ? 0 : 1; }")
    project.config({"name": "it", "command": ["./program"], "meter": "heap",
                    "env": {"LD_PRELOAD": "./pool.so"}})
    assert project.benchreg_json("profile").json["total"] == 40


def test_a_service_has_the_sum_of_its_processes_peaks(project):
    project.write("server", compiled_server(), executable=True)
    build(project, """
        void first(void) { malloc(3000000); }
        void second(void) { malloc(2000000); }
        int main(int argc, char **argv) {
            int ends[2];
            pipe(ends);
            if (!fork()) first(), close(ends[1]), pause();
            if (!fork()) second(), close(ends[1]), pause();
            close(ends[1]), read(ends[0], ends, 1), execv(argv[1], argv + 1);
        }""")
    project.write("settings", "1")
    project.config({"name": "get", "service": {"command": "./program ./server $PORT"},
                    "command": GET})
    functions = project.benchreg_json("profile", "--sampler", "heap").json["functions"]
    assert [(each["function"], each["self"]) for each in functions[:2]] == [
        ("first", 3000000), ("second", 2000000)]
