"""docs/recipes.md: `init` and at most one edited line catch and explain 10%, and pass a harmless
commit.

Each program spends nine tenths of its time in `parse`, and the rest in `checksum`, whose work the
last commit doubles. Both are chains of multiplications, which neither layout nor a busy neighbour
changes much. Only CPU time is gated, at 4%, and measuring goes on until it is sure."""

import re
import shutil
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from support.exact import needs

BLANK = "<FILL-IN>"
GATE = ("--threshold", "cpu_time=4%", "--threshold", "wall_time=off", "--threshold", "max_rss=off")
MAVEN_REPOSITORY = Path("/usr/share/maven-repo")
PLUGINS = MAVEN_REPOSITORY / "org/apache/maven/plugins"


def having(present, package):
    return pytest.mark.skipif(not present, reason=f"there is no {package}; ci/bootstrap test-full "
                                                  "installs it")


@dataclass
class Recipe:
    source: str  # the file that has both functions
    function: str  # with NAME, TIMES and FACTOR
    files: dict
    filled_in: str = ""
    head: str = ""
    tail: str = ""
    env: dict = field(default_factory=dict)

    def commit(self, project, checksums, *unused):
        functions = [self.function.replace("NAME", name).replace("TIMES", str(times))
                     .replace("FACTOR", str(1000003 + 2 * len(name)))
                     for name, times in [*((name, 1) for name in unused), ("parse", 9),
                                         ("checksum", checksums)]]
        project.commit({**self.files, self.source: self.head + "".join(functions) + self.tail})


C_FUNCTION = """
__attribute__((noinline)) unsigned long NAME(unsigned long x, long size)
{
    for (long i = 0; i < size * TIMES; i++)
        x = (x ^ x >> 9) * FACTOR;
    return x;
}
"""
C_MAIN = """
    #include <stdlib.h>
    unsigned long parse(unsigned long, long), checksum(unsigned long, long);
    int main(int argc, char **argv) { return !checksum(parse(1, atol(argv[1])), atol(argv[1])); }
"""
C = Recipe("src/codec.c", C_FUNCTION, {"src/main.c": C_MAIN, "Makefile": (
    "CFLAGS = -Wall\nOBJECTS = src/main.o src/codec.o\n\ncodec: $(OBJECTS)\n\t$(CC) -o $@ $^\n")},
    filled_in="3000000")

GOOGLE = Recipe("codec.cc", C_FUNCTION, {
    "CMakeLists.txt": """
        cmake_minimum_required(VERSION 3.10)
        project(codec CXX)
        option(CODEC_BUILD_BENCHMARKS "Build the benchmarks" OFF)
        add_library(codec codec.cc)
        if(CODEC_BUILD_BENCHMARKS)
          add_subdirectory(bench)
        endif()
    """,
    "bench/CMakeLists.txt": """
        add_executable(codec_bench decode.cc)
        target_link_libraries(codec_bench codec benchmark)
    """,
    "bench/decode.cc": """
        #include <benchmark/benchmark.h>
        unsigned long parse(unsigned long, long), checksum(unsigned long, long);
        static void decode(benchmark::State &state)
        {
            for (auto _ : state) benchmark::DoNotOptimize(checksum(parse(1, 2000), 2000));
        }
        BENCHMARK(decode);
        BENCHMARK_MAIN();
    """})

RUST = Recipe("tools dir/codec/src/lib.rs", """
#[inline(never)]
pub fn NAME(mut x: u64, size: u64) -> u64 {
    for _ in 0..size * TIMES { x = (x ^ x >> 9).wrapping_mul(FACTOR); }
    x
}
""", {"tools dir/codec/Cargo.toml": '[package]\nname = "codec"\nversion = "0.1.0"\n'
      'edition = "2021"\n[profile.release]\nstrip = true\n',
      "tools dir/codec/src/main.rs": """
        fn main() {
            let size = std::env::args().nth(1).unwrap().parse().unwrap();
            println!("{}", codec::checksum(codec::parse(1, size), size));
        }
      """}, filled_in="3000000", env={"CARGO_NET_OFFLINE": "true"})

GO = Recipe("codec/codec.go", """
//go:noinline
func NAME(x uint64, size int) uint64 {
    for i := 0; i < size*TIMES; i++ { x = (x ^ x>>9) * FACTOR }
    return x
}
""", {"go.mod": "module example.invalid/codec\n\ngo 1.19\n", "codec/codec_test.go": """
        package codec

        import "testing"

        var sink uint64

        func BenchmarkDecode(b *testing.B) {
            for i := 0; i < b.N; i++ { sink = checksum(parse(1, 2000), 2000) }
        }
    """}, head="package codec\n", env={"GOPROXY": "off"})

PYTHON = Recipe("src/codec/__init__.py", """
def NAME(x, size):
    for _ in range(size * TIMES):
        x = (x ^ x >> 9) * FACTOR & 0xfffffff
    return x
""", {"pyproject.toml": '[project]\nname = "codec"\nversion = "1"\n'},
    filled_in='-c "import codec; codec.checksum(codec.parse(1, 150000), 150000)"')

NODE = Recipe("lib/codec.js", """
function NAME(x, size) {
  for (let i = 0; i < size * TIMES; i++) x = Math.imul(x ^ x >>> 9, FACTOR);
  return x;
}
""", {"package.json": '{"name": "codec", "version": "1.0.0", "bin": {"codec": "bin/codec.js"}}',
      "bin/codec.js": "const {parse, checksum} = require('../lib/codec');\n"
                      "const size = +process.argv[2];\n"
                      "console.log(checksum(parse(1, size), size));"},
    filled_in="8000000", tail="module.exports = {parse, checksum};\n",
    env={"npm_config_offline": "true", "npm_config_update_notifier": "false"})


def plugin(name):
    """Debian has one version of each, which is not Maven's default."""
    versions = [path.name for path in PLUGINS.glob(f"maven-{name}-plugin/[0-9]*")]
    return (f"<plugin><artifactId>maven-{name}-plugin</artifactId>"
            f"<version>{max(versions, key=len, default='')}</version></plugin>")


JAVA = Recipe("src/main/java/org/example/Codec.java", """
    static long NAME(long x, int size) {
        for (int i = 0; i < size * TIMES; i++) x = (x ^ x >>> 9) * FACTOR;
        return x;
    }
""", {".gitignore": "target/\n",
      ".mvn/maven.config": f"--offline\n-Dmaven.repo.local={MAVEN_REPOSITORY}\n",
      ".mvn/jvm.config": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC\n",
      "pom.xml": f"""
        <project>
          <modelVersion>4.0.0</modelVersion>
          <groupId>org.example</groupId><artifactId>codec</artifactId><version>1</version>
          <properties>
            <maven.compiler.source>11</maven.compiler.source>
            <maven.compiler.target>11</maven.compiler.target>
          </properties>
          <build><plugins>{plugin("resources")}{plugin("compiler")}</plugins></build>
        </project>
      """}, filled_in="10000000", head="package org.example;\npublic class Codec {\n", tail="""
    public static void main(String[] args) {
        int size = Integer.parseInt(args[0]);
        System.out.println(checksum(parse(1, size), size));
    }
}
""")


def start(project, recipe):
    project.env.update(recipe.env)
    recipe.commit(project, 1)
    project.benchreg("init")
    config = project.path / "benchreg.yaml"
    text, edits = re.subn(f"(command: .*){BLANK}", rf"\g<1>{recipe.filled_in}", config.read_text())
    assert edits == bool(recipe.filled_in)
    config.write_text(text)
    project.commit()


@pytest.mark.parametrize("recipe", [
    pytest.param(C, id="c"),
    pytest.param(GOOGLE, id="c++", marks=[needs("cmake", "g++"), having(
        Path("/usr/include/benchmark/benchmark.h").exists(), "libbenchmark-dev")]),
    pytest.param(RUST, id="rust", marks=needs("cargo")),
    pytest.param(GO, id="go", marks=needs("go")),
    pytest.param(PYTHON, id="python"),
    pytest.param(NODE, id="node", marks=needs("node", "npm")),
    pytest.param(JAVA, id="java", marks=[needs("mvn", "javac"), having(
        (PLUGINS / "maven-compiler-plugin").exists()
        and (MAVEN_REPOSITORY / "org/junit/junit-bom").exists(), "offline Maven repository")])])
def test_from_nothing_to_a_gate(project, recipe):
    start(project, recipe)
    recipe.commit(project, 1, "unused")
    harmless = project.benchreg_json("compare", "HEAD~1", "HEAD", *GATE)
    assert harmless.comparison("cpu_time")["verdict"] in ("unchanged", "inconclusive")

    recipe.commit(project, 2, "unused")
    slower = project.benchreg_json("compare", "HEAD~1", "HEAD", *GATE, "--budget", "2m",
                                   "--explain", status=1).comparison("cpu_time")
    assert slower["verdict"] == "regression" and slower["change"] < 0.25
    assert "checksum" in slower["culprits"][0]["function"]


@pytest.mark.parametrize("tool, files", [
    ("meson", {"meson.build": "project('a', 'c')\nsubdir('src')\n",
               "src/meson.build": "executable('a', 'a.c')\n", "src/a.c": "int main(void) {}\n"}),
    ("go", {"go.mod": "module example.invalid/a\n\ngo 1.19\n",
            "cmd/a/main.go": "package main\n\nfunc main() {}\n"}),
    ("python3", {"pyproject.toml": '[project]\nname = "a"\n[project.scripts]\na = "a.cli:main"\n',
                 ".gitignore": "__pycache__\n", "a/cli.py": "def main():\n    pass\n"})],
    ids=["meson", "go", "python"])
def test_run_works_again_and_leaves_the_checkout_clean(project, tool, files):
    if not shutil.which(tool):
        pytest.skip(f"there is no {tool}; ci/bootstrap test-full installs it")
    project.commit(files)
    project.benchreg("init")
    project.commit()
    for _ in range(2):
        outcome = project.benchreg_json("run", "-r", 1, "--no-confirm", *GATE[2:],
                                        "--threshold", "cpu_time=off")
        assert not outcome.json["runs"][0]["dirty"]
    assert project.git("status", "--porcelain") == ""
