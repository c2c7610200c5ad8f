"""The llvm sampler, with Debian's clang and rustc."""

import shutil

import pytest

from support.exact import SYSTEM_PATH, column, compile_source, needs, profile, run_example

needs_clang = needs("clang", "llvm-profdata")
needs_rust = needs("rustc")

C_PROGRAM = """
    #include <stdlib.h>
    #include <unistd.h>
    static int inner(int n) { return n % 2 ? 1 : 2; }
    int never(void) { return 3; }
    int main(int argc, char **argv) {
        int total = 0;
        for (int i = 0; i < 100; i++) total += inner(i);
        if (argc > 1) _exit(0);
        return total != 150 ? never() : 0;
    }"""

# The entry of a function that loops, or returns early, is what a compiler might not count.
RUST_PROGRAM = """
    mod text { pub fn halve(mut n: u64) -> u64 { while n > 1 { n /= 2 } n } }
    fn pick(n: u64) -> u64 { if n % 2 == 0 { return 1 } match n % 5 { 0 => 3, 1 => 4, _ => n } }
    fn never() { println!("never") }
    fn main() {
        let mut total = 0;
        for i in 0..70 { total += pick(i) }
        for _ in 0..7 { total += text::halve(100) }
        if total == 0 { never() }
    }"""


def build_c(project, flag="-fprofile-instr-generate"):
    compile_source(project, "main.c", C_PROGRAM, "clang", "-O0", flag)


def names(functions):
    return [function["function"] for function in functions]


@needs_clang
def test_clang_counts_calls_and_lists_what_never_ran(project):
    build_c(project)
    document = profile(project, "llvm", command=["./program && ./program"])
    assert column(document) == {"inner": 200, "main": 2}
    assert column(document, "module")["inner"] == "main.c"
    assert names(document["unreached"]) == ["never"]
    page = project.benchreg("profile", "--sampler", "llvm", "--", "./program").out
    assert "never" in page.split("1 of 3 functions never ran")[1]
    assert not list(project.path.glob("*.profraw"))


@needs_clang
def test_blocks_count_branches_and_loops_too(project):
    build_c(project)
    assert column(profile(project, "llvm", "--event", "blocks"), "self")["inner"] == 100 + 50


@needs_clang
def test_a_pgo_build_has_blocks_but_no_made_up_calls(project):
    build_c(project, "-fprofile-generate")
    document = profile(project, "llvm")
    assert document["event"] == "blocks" and "calls" not in document["functions"][0]
    metrics = project.benchreg_json("stat", "--meter", "llvm", "--", "./program").benchmark()[
        "metrics"]
    assert sorted(metrics) == ["blocks", "unreached_functions"]


@needs_clang
@pytest.mark.parametrize("command, advice", [(["true"], "-fprofile-instr-generate"),
                                             (["./program", "_exit"], "return from main")])
def test_no_counts_is_an_error_with_advice(project, command, advice):
    build_c(project)
    assert advice in project.benchreg("profile", "--sampler", "llvm", "--", *command, status=2).err


@needs_clang
def test_the_tool_is_found_by_trial_or_asked_for(project):
    build_c(project)
    tools = project.path / "tools"
    project.write("tools/llvm-profdata", "#!/bin/sh\necho other format >&2; exit 1\n", True)
    arguments = ("profile", "--sampler", "llvm", "--", "./program")
    error = project.benchreg(*arguments, env={"PATH": str(tools)}, status=2).err
    assert all(part in error for part in ("raw format", "rust-web-llvm", "other format"))

    real = shutil.which("llvm-profdata", path=SYSTEM_PATH)
    project.benchreg(*arguments, env={"PATH": str(tools), "LLVM_PROFDATA": real})
    (tools / "llvm-profdata-99").symlink_to(real)
    project.benchreg(*arguments, env={"PATH": str(tools)})
    error = project.benchreg(*arguments, env={"LLVM_PROFDATA": "false"}, status=2).err
    assert "$LLVM_PROFDATA cannot read" in error


@needs_rust
def test_rust_is_counted_through_its_own_tool(project):
    compile_source(project, "main.rs", RUST_PROGRAM, "rustc", "-O", "-Cinstrument-coverage")
    (project.outside / "rustc").symlink_to(shutil.which("rustc", path=SYSTEM_PATH))
    for search_path in (SYSTEM_PATH, str(project.outside)):
        document = profile(project, "llvm", env={"PATH": search_path})
        assert column(document) == {"main::pick": 70, "main::text::halve": 7, "main::main": 1}
        assert names(document["unreached"]) == ["main::never"]


@needs_clang
def test_c_coverage(project):
    outcome = run_example(project, "c-coverage.yaml")
    assert outcome.metric("calls", "sieve")["samples"] == [2262 + 2] * 2
    assert outcome.metric("unreached_functions", "sieve")["mean"] == 4
    assert names(project.benchreg_json("profile").json["unreached"]) == ["usage"]

    source = project.path / "configs/programs/primes.c"
    source.write_text(source.read_text().replace("multiple = 2 * prime", "multiple = prime"))
    outcome = project.benchreg_json("compare", "HEAD", "--explain", status=1)
    assert outcome.comparison("blocks", "division")["verdict"] == "unchanged"
    assert names(outcome.comparison("blocks", "sieve")["culprits"]) == ["strike_multiples"]


@needs_rust
def test_rust_pgo(project):
    outcome = run_example(project, "rust-pgo.yaml")
    assert outcome.metric("cpu_time", "pgo")["mean"] > 0
    plain, optimised = (f"build/examples/machine-{build}" for build in ("plain", "pgo"))
    assert (project.path / plain).read_bytes() != (project.path / optimised).read_bytes()
    assert project.shell(plain, 10) == project.shell(optimised, 10) == "61"
    compared = project.benchreg_json("versus", "-r", 2, f"{plain} 999", f"{optimised} 999",
                                     status=(0, 1))  # so brief a run is mostly noise
    assert compared.comparison("cpu_time")["change"] is not None
