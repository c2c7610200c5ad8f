"""The timer's library lives inside the user's program, and must do it no harm."""

import shutil

import pytest

from support import ROOT
from support.sampling import build_shapes, callers, caveats, cost, sample


@pytest.fixture
def project(project):
    build_shapes(project)
    return project


def timed(project, *command, **options):
    return sample(project, "timer", "--", *command, **options)


@pytest.mark.slow
def test_200_runs_of_a_program_that_forks_and_execs_survive(project):
    seen = sample(project, "timer", "-r", 200, "--", "./shapes", "family", 3).json
    assert cost(seen, "family") > 0 and cost(seen, "heavy") > 0


@pytest.mark.parametrize("standard", ["gnu11", "c11"])
def test_a_program_may_close_its_files_and_reset_its_signals(project, standard):
    """Under strict ISO C, signal() is another function."""
    project.write("reset.c", """
        #include <signal.h>
        #include <time.h>
        int main(void) { signal(SIGPROF, SIG_DFL); while (clock() < CLOCKS_PER_SEC / 10) {} }
    """)
    project.shell("cc", f"-std={standard}", "reset.c", "-o", "reset")
    assert cost(timed(project, "sh", "-c", "./reset && ./shapes daemonic").json, "light") > 0


def test_a_programs_own_handler_gets_its_own_signals_and_no_ticks(project):
    assert cost(timed(project, "./shapes", "catcher").json, "light") > 0


def test_a_sigprof_that_is_sent_still_kills(project):
    assert "signal" in timed(project, "sh", "-c", "kill -PROF $$; sleep 5", status=3).err


def test_programs_that_tidy_up_and_die_on_sigprof_finish(project):
    script = 'trap "echo tidied" EXIT; for ((i = 0; i < 30000; i++)); do :; done; seq 200000 | sort'
    seen = timed(project, "bash", "-o", "pipefail", "-c", script).json
    assert "sort" in {thread["command"] for thread in seen["threads"]}


def test_the_handler_takes_no_lock_and_keeps_errno(project):
    seen = sample(project, "timer", "--timeout", "60s", "--", "./shapes", "locks", 400).json
    assert cost(seen, "locks") > 0


@pytest.mark.parametrize("start, result", [
    ("pthread_t it; pthread_create(&it, 0, routine, 0); pthread_join(it, 0);", "void *"),
    ("thrd_t it; thrd_create(&it, routine, 0); thrd_join(it, 0);", "int")], ids=["posix", "c11"])
def test_a_thread_may_start_another_while_a_library_is_being_loaded(project, start, result):
    """dlopen holds the loader's lock until the constructor returns."""
    project.write("plugin.c", f"""
        #include <pthread.h>
        #include <threads.h>
        static void run({result} (*routine)(void *)) {{ {start} }}
        static {result} worker(void *unused) {{ return 0; }}
        static {result} manager(void *unused) {{ run(worker); return 0; }}
        __attribute__((constructor)) static void load(void) {{ run(manager); }}
    """)
    project.write("host.c", """
        #include <dlfcn.h>
        int main(void) { return !dlopen("./plugin.so", RTLD_NOW); }
    """)
    project.shell("cc", "-shared", "-fPIC", "-pthread", "plugin.c", "-o", "plugin.so")
    project.shell("cc", "host.c", "-ldl", "-o", "host")
    sample(project, "timer", "--timeout", "20s", "--", "./host")


def test_a_coroutines_stack_is_not_read_past_its_end(project):
    assert cost(timed(project, "./shapes", "coroutine").json, "light") > 0


def test_time_that_it_cannot_see_is_a_caveat(project):
    assert "CPU time is missing" in caveats(timed(project, "./shapes", "blocker").json)


@pytest.mark.parametrize("linking", ["-static", "-static-pie"])
def test_a_static_program_gets_a_clear_message(project, linking):
    build_shapes(project, linking)
    refused = timed(project, "./shapes", "plain", 1, status=2)
    assert "shapes is statically linked" in refused.err and "--sampler perf" in refused.err


def test_a_static_program_behind_a_shell_is_not_missed_in_silence(project):
    build_shapes(project, "-static")
    outcome = timed(project, "sh", "-c", "./shapes plain 60; true", status=(0, 2))
    assert "cannot see programs that are static" in outcome.out + outcome.err


def test_the_users_own_preload_stays(project):
    project.write("mark.c", "#include <fcntl.h>\n__attribute__((constructor)) void mark(void) "
                            '{ creat("marked", 0600); }\n')
    project.shell("cc", "-shared", "-fPIC", "mark.c", "-o", "mark.so")
    project.config({"name": "one", "command": "./shapes plain 40",
                    "env": {"LD_PRELOAD": str(project.path / "mark.so")}})
    project.commit()
    assert cost(sample(project, "timer", "one").json, "heavy") > 0
    assert (project.path / "marked").exists()


def test_a_sanitized_program_is_sampled(project):
    build_shapes(project, "-fsanitize=address", "-g")
    assert cost(timed(project, "./shapes", "threads").json, "in_thread") > 0


def test_a_frequency_beyond_the_kernels_tick_is_a_caveat(project):
    seen = sample(project, "timer", "-F", 10000, "--", "./shapes", "plain", 20).json
    assert "only on the kernel's tick" in caveats(seen)


def test_only_cpu_time_can_be_asked_of_it(project):
    refused = sample(project, "timer", "--event", "cycles", "--", "true", status=2)
    assert "cpu-clock only" in refused.err


def test_pi_timer(project):
    shutil.copytree(ROOT / "configs", project.path / "configs")
    project.commit({".gitignore": "build/\n"})
    outcome = sample(project, "timer", "-c", "configs/pi-timer.yaml", "division", form="folded")
    assert callers(outcome.out, "is_prime")[-2:] == ["main", "count_by_division"]
    assert project.git("status", "--porcelain") == ""
