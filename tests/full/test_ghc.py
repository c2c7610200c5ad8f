"""The ghc sampler, with Debian's GHC."""

import re
import shutil
from xml.etree import ElementTree

import pytest

from support import ROOT
from support.exact import column, compile_source, needs, paths, profile, run_example
from support.project import Project

pytestmark = needs("ghc")

PROGRAM = """
    import Control.Monad
    import System.CPUTime
    import System.Environment
    fib :: Int -> Integer
    fib n = if n < 2 then toInteger n else fib (n - 1) + fib (n - 2)
    mean :: [Double] -> Double
    mean numbers = sum numbers / fromIntegral (length numbers)
    -- The heap is counted ten times a second, however fast the machine is.
    hold :: [Double] -> IO ()
    hold numbers = do
      picoseconds <- getCPUTime
      when (mean (map (+ fromIntegral picoseconds) numbers) > 0 && picoseconds < 10 ^ 12) $
        hold numbers
    main = do
      limit : holds <- getArgs
      print (fib 20)
      (if null holds then print . mean else hold) [1 .. read limit]
    """
SHORT, LONG = ["./program", "1000"], ["./program", "100000", "hold"]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Without -rtsopts, as most programs are."""
    return compile_source(Project(tmp_path_factory.mktemp("ghc")), "Main.hs", PROGRAM, "ghc", "-v0",
                          "-O", "-prof", "-fprof-auto")


@pytest.fixture
def program(project, built):
    return shutil.copy(built, project.path)


def test_the_tree_has_exact_entries_and_leaves_no_file(project, program):
    counted = paths(project, "ghc", SHORT)
    assert sum(n for path, n in counted.items() if path.endswith("Main.main;Main.fib")) == 21891
    assert [path.name for path in project.path.iterdir()] == ["program"]


@pytest.mark.parametrize("flag", ["-p", "-P", "-pj"])
def test_each_kind_of_report_reads_as_the_sampler_does(project, program, flag):
    sampled = profile(project, "ghc", "--event", "allocated", command=SHORT)
    assert sampled["unit"] == "bytes" and sampled["total"] == sampled["allocated"]
    project.shell(*SHORT, env={"GHCRTS": flag})
    read = project.benchreg_json("profile", "--from", "program.prof", "--event", "allocated").json
    assert column(read)["Main.fib"] == 21891
    assert column(read, "self")["Main.fib"] == pytest.approx(
        column(sampled, "self")["Main.fib"], abs=sampled["total"] / 1000)


def test_allocation_is_ghcs_own_total_and_is_gated(project, program):
    project.shell(*SHORT, "+RTS", "-p")
    stated = re.search(r"total alloc = +([\d,]+)", (project.path / "program.prof").read_text())[1]
    outcome = project.benchreg_json("versus", "--meter", "ghc", "--explain", "./program 1000",
                                    "./program 9000", status=1)
    allocated = outcome.comparison("allocated")
    assert allocated["base"] == int(stated.replace(",", ""))
    assert allocated["culprits"][0]["function"] in ("Main.main", "Main.mean")


def test_a_heap_profile_spares_the_users_own(project, program):
    own = project.write("program.hp", "mine")
    document = profile(project, "ghc", "--event", "heap", command=LONG)
    assert document["peak_heap"] == document["total"] > 1 << 20
    assert own.read_text() == "mine" and not document["caveats"]
    project.benchreg("profile", "--sampler", "ghc", "--event", "heap", "--",
                     "timeout -s KILL 0.5 ./program 1e12", status=3)
    assert own.read_text() == "mine"


@pytest.mark.parametrize("censuses, doubted", [(1, True), (2, True), (3, False)])
def test_a_peak_from_few_censuses_is_doubted(project, censuses, doubted):
    samples = "".join(f"BEGIN_SAMPLE {at}\n{bands}END_SAMPLE {at}\n" for at, bands in enumerate(
        ["", *["(1)main\t800\n(2)go\t90\n"] * censuses, ""]))
    project.write("a.hp", 'JOB "a"\nDATE "today"\nSAMPLE_UNIT "seconds"\nVALUE_UNIT "bytes"\n'
                  + samples)
    caveats = project.benchreg_json("profile", "--from", "a.hp").json["caveats"]
    assert [caveat.split(":")[0] for caveat in caveats] == ["few-samples"] * doubted


def test_a_program_that_is_not_haskell_gets_advice(project):
    outcome = project.benchreg("profile", "--sampler", "ghc", "--", "true", status=2)
    assert "ghc -prof" in outcome.err


def test_a_build_without_profiling_gets_advice(project):
    compile_source(project, "Main.hs", "main = return ()", "ghc", "-v0")
    outcome = project.benchreg("profile", "--sampler", "ghc", "--", "./program", status=3)
    assert "use ghc -prof" in outcome.err


def test_haskell(project):
    outcome = run_example(project, "haskell.yaml")
    first, second = outcome.metric("allocated", "two-passes")["samples"]
    assert first == second > 10 ** 7
    advised = re.search(r"haskell.yaml (.*heap.svg)", (ROOT / "configs/haskell.yaml").read_text())
    assert "warning" not in project.benchreg("profile", *advised[1].split()).err
    words = "".join(ElementTree.parse(project.path / "heap.svg").getroot().itertext())
    assert re.search(r"its peak is [\d.]+ MiB", words) and "main" in words
    assert not list(project.path.glob("*.hp"))
