"""A failure anywhere in a shell command fails it, and all else runs as sh would run it."""

import subprocess
import sys

import pytest

from support.suites import untimed

CRASH = "sh -c 'kill -s SEGV $$'"
FLOOD = f"{sys.executable} -c 'while True: print(1)'"  # Python ignores SIGPIPE

FAILING = [
    "false\ntrue", "false; true", "false | true", "true | false | true", "true | false\ntrue",
    f"{CRASH} | wc -c", f"{CRASH} | head -1", "./absent | cat", "false |\n  # why\n  cat",
    "sh -c 'echo a; sleep 0.05; exit 1' | head -1", "sh -c 'kill -s PIPE $$' | cat",
    "false && true\ntrue", "true && false && true\ntrue", "cd absent && true; true",
    "[ -d . ] && false && true\ntrue", "false || false && true\ntrue", "false | cat && true",
    "(false; true)", "(false; true) && true", "{ false; true; } | cat", "(false | cat)",
    "true | { false; true; }", "for i in 1 2; do [ $i = 2 ]; done | cat",
    "if true; then false | cat; fi", "case a in a) false | cat;; esac",
    "f() { false | cat; }\nf", "f() { false | cat; }\nf || true\nf",
    "x=$(false)\ntrue", "x=$(false | cat)", "echo $(false)", 'echo "`false`"',
    "export x=$(false)", "for i in $(false); do :; done", 'echo "${absent:-$(false; true)}"',
    "false & true & wait", "false | cat & wait", 'false; echo "status $?"',
    "false | cat || exit 1", "false | cat; s=$?; exit $s",
    "sh <<END | cat\nexit 1\nEND", "cat <<END\nit's | (\nEND\nfalse | cat",
    "#!/bin/sh\n# it's\nfalse | cat # so\n", "trap 'echo bye' EXIT; false | cat",
    "cat <<END\n$(false)\nEND", 'cat <<-END >/dev/null\n\tit\'s " `false`\n\tEND\ntrue',
    "exec echo $(false)", 'true; exec echo "`false`" >/dev/null',
    "false & a=$!; true & b=$!; wait $a $b", "echo a | xargs false | head -1",
    'for c in false true; do $c & p="$p $!"; done; wait $p',
]

WORKING = [
    "yes | head -1", "yes | cat | head -1", "yes | (read -r x; echo $x)", "echo $(yes | head -1)",
    "while :; do echo y; done | head -1", f"{FLOOD} | head -1", f"{FLOOD} | cat | grep -q 1",
    "trap '' PIPE; yes | head -1", "false || true\necho a", "false | cat || true\necho a",
    "{ false || true; } | cat", "if false | true; then echo a; fi", "! true | false\necho a",
    "echo a | while false | read -r x; do :; done", "false && echo a || echo b\necho c",
    "[ -f absent ] && echo a\necho b", "command -v absent && echo a\necho b",
    "set +e\nfalse | cat\nfalse && true\necho $(false) a", "false; s=$?; echo $s",
    "sh -c 'exit 3'\nif [ $? = 3 ]; then echo a; fi", "! true; echo $? | cat",
    "f() { false | cat; echo $(false; echo a); }\nif f; then echo b; fi",
    "x=$(false | cat; false; echo a) || true; echo $x", '[ -z "$(false)" ]; echo a',
    "sleep 5 & kill $!; wait; echo a", "echo a & wait", "echo 'a | b' \"c && d\" e\\|f | cat",
    "echo 'a\\tb' {c,d} $((1 | 2)) ${#} $0 | cat", "x=a; echo b | read -r x; echo $x",
    "cat <<'END' | cat\na | b && $(c\nEND\necho d", "cat <<-END | head -1\n\ta\n\tEND",
    "echo $(case a in a|b) echo c;; esac) `echo \\`echo d\\``", "echo a >| $TMPDIR/f | cat",
    "echo $(cat <<END\na)\nEND\n)", "exec 9>&1; echo a >&9 | head -1", "echo a 2>&1|cat&&echo b",
    "for x in do done; do echo $x; done | cat; echo fi }", "set -u; echo a \\\n | cat",
    "cat <<END\n\"$(echo a | cat)' \\$(false) $(false || echo b) $((1 + 1))\nEND",
    "cat << \\END\n$(false)\nEND\necho a", "exec echo $(echo a) 2>&1",
    "exec 3>$(echo /dev/null); echo a >&3", "true & a=$!; echo a & wait $a $!; wait $absent",
    "false & wait $! || echo $?", "grep -Eq a /dev/null && echo a\necho b",
    "cmp -s /dev/null /bin/sh && echo a\nhash absent 2>/dev/null && echo b\necho c",
]


def statuses(project, benchmarks, status):
    project.config(*benchmarks, runs=1, meter="rusage")
    outcome = project.benchreg_json("run", status=status)
    return {each["command"]: each["status"] for each in outcome.json["runs"][0]["benchmarks"]}


def test_a_failure_anywhere_in_a_script_fails_the_benchmark(project):
    seen = statuses(project, [untimed(each, f"b{i}") for i, each in enumerate(FAILING)], 3)
    assert seen == {each.rstrip("\n"): "failed" for each in FAILING}


@pytest.mark.parametrize("script", WORKING)
def test_a_script_that_handles_its_failures_prints_what_sh_would(project, script):
    plain = subprocess.run(["/bin/sh", "-c", script], capture_output=True, text=True, check=True,
                           env={**project.env, "TMPDIR": str(project.outside)})
    shown = project.benchreg("stat", "-q", "--meter", "rusage", "--show-output", "--", script).err
    if plain.stderr:  # a writer's own complaint of the closed pipe
        assert plain.stdout in shown and "pipe" in shown
    else:
        assert shown == plain.stdout


@pytest.mark.parametrize("script", [
    "yes | xargs -n 1000 echo | head -c 1", f"true | {FLOOD} | sort -m | head -1",
    "yes | xargs -I@ yes | grep -Eq y"])
def test_a_writer_that_reports_its_closed_pipe_is_excused_anywhere(project, script):
    project.benchreg("stat", "--meter", "rusage", "--", script)


def test_only_the_end_of_a_script_can_give_the_expected_status(project):
    wanted = {"true | false": "ok", "true\nfalse": "ok", "yes | head -1 | grep n": "ok",
              "if true; then exit 1; fi\ntrue": "ok", "false; s=$?\nexit $s": "ok",
              "false\nfalse": "failed", "false | grep x": "failed", f"{CRASH} | false": "failed",
              "false | false\nexit 1": "failed"}
    benchmarks = [untimed(each, f"b{i}", expect_exit=1) for i, each in enumerate(wanted)]
    assert statuses(project, benchmarks, 3) == wanted
    project.benchreg("stat", "--expect-exit", 1, "--", "false; false", status=3)


@pytest.mark.parametrize("script", ["false\ntrue", "false | cat"])
@pytest.mark.parametrize("key", ["build", "prebuilt", "setup", "prepare"])
def test_a_failure_within_a_step_fails_it(project, key, script):
    project.config(untimed(), **{key: script})
    project.commit()
    assert project.benchreg_json("run", status=3).benchmark()["status"] == "failed"


def test_versus_and_cleanup_are_checked_too(project):
    project.benchreg("versus", "-r", 1, "true", f"{CRASH} | wc -c", status=3)
    outcome = project.benchreg_json("stat", "--cleanup", "false | cat", "--", "true")
    assert outcome.benchmark()["caveats"][0].startswith("cleanup-failed")


def test_the_checks_are_no_part_of_a_definition(project):
    """The hash is that of the first release, whose series must go on."""
    project.config(untimed("echo a | cat\ntrue\n", setup="true; true"), build="true | true")
    assert project.benchreg_json("run").benchmark()["definition"] == "30f8f6b0d19b06d4"
