"""What `init` makes of a project's files. tests/full/test_recipes.py runs the other toolchains."""

import json

import pytest
import yaml

BLANK = "<FILL-IN>"
B = ".benchreg-build"
VENV = f"{B}/venv/bin"
MAIN_C = "int main(void) { return 0; }\n"
ARGUMENTS_C = "int main(int count, char **words) { return 0; }\n"
GOOGLE = "#include <benchmark/benchmark.h>\n"
MAIN_GO = "package main\n\nfunc main() {}\n"
GO_SUITE = "package a\n\nfunc BenchmarkA(b *testing.B) {}\n"
PYTEST = "def test_a(tmp_path, benchmark):\n    pass\n"
MAIN_JAVA = "package com.example;\nclass App { public static void main(String[] args) {} }\n"
JMH = "import org.openjdk.jmh.annotations.*;\n"
MAKE = {"Makefile": "app: app.c\n\t$(CC) $(CFLAGS) -o $@ app.c\n", "app.c": MAIN_C}


def crate(name, more=""):
    return f'[package]\nname = "{name}"\n{more}'


def package(**keys):
    return json.dumps({"name": "@scope/app", **keys})


# The files; the command; and what else the benchmark, its build or its variables must hold.
PROJECTS = {
    "nothing": ({"README": ""}, BLANK),
    "make": (MAKE, "./app", "make app", "CFLAGS=-O2 -g"),
    "make-arguments": ({**MAKE, "app.c": ARGUMENTS_C}, f"./app {BLANK}"),
    "make-own-flags": ({**MAKE, "Makefile": "\ufeffCC = gcc\r\nCFLAGS = -Wall\r\nB := out\r\n"
                        "P = $(B)/app\r\nall: $(P)\r\n"
                        "$(P): a.o \\\r\n b.o\r\n\t$(CC) $^ -o $@\r\n"},
                       "out/app", 'make CC="${CC:-gcc} -O2 -g" out/app'),
    "make-phony": ({**MAKE, "Makefile": "all:\n\tcc -O3 -g app.c -o tool\n"}, "./tool", "make all"),
    "make-substitution": ({**MAKE, "Makefile": "tool: LDLIBS += -lm\ntool: $(SOURCES:.c=.o)\n"
                           "\t$(CC) -o $@ $^\n"}, "./tool"),
    "make-implicit": ({**MAKE, "Makefile": "all: app\n"}, "./app"),
    "make-library": ({"Makefile": "liba.so: a.o\n\tcc -shared -o $@ $^\n", "a.c": ""},
                     f"./{BLANK}"),
    "make-loop": ({"Makefile": "A = $(A)$(A)\nall: $(A) $(", "a.c": ""}, f"./{BLANK}"),
    "make-recursive": ({"Makefile": "all:\n\t$(MAKE) -C src\n", "src/Makefile": "all: app\n",
                        "src/app.c": MAIN_C}, "src/app", "make -C src/ app"),
    "make-two-programs": ({"Makefile": "all: a b\n", "a.c": MAIN_C, "b.c": MAIN_C}, f"./a {BLANK}"),
    "make-bench": ({"Makefile": "all: app test_a bench\n", "app.c": ARGUMENTS_C, "test_a.c": MAIN_C,
                    "bench.c": MAIN_C}, "./bench"),
    "make-google": ({"Makefile": "all: app\nm: m.o\n\tc++ -o m m.o $(LIBS)\n", "app.c": MAIN_C,
                     "m.cc": GOOGLE}, "./m", "harness=google-benchmark"),
    "cmake": ({"CMakeLists.txt": "PROJECT(app C)\nADD_EXECUTABLE(\n  ${PROJECT_NAME}\n  a.c)",
               "Makefile": "all:\n\tcmake .\n", "a.c": MAIN_C}, f"{B}/bin/app", "--target app"),
    "cmake-renamed": ({"CMakeLists.txt": "add_subdirectory(src)", "src/a.c": MAIN_C,
                       "src/CMakeLists.txt": "# add_executable(old a.c)\nadd_executable(cli a.c)\n"
                       "set_target_properties(cli PROPERTIES OUTPUT_NAME tool)",
                       "third_party/x/CMakeLists.txt": "add_executable(bench x.c)"},
                      f"{B}/bin/tool", "--target cli"),
    "cmake-loop-of-suites": ({"CMakeLists.txt": "add_executable(${name} ${name}.cc)",
                              "a.cc": GOOGLE}, f"{B}/bin/{BLANK}", "harness=google-benchmark"),
    "cmake-catch2": ({"CMakeLists.txt": "add_executable(t t.cpp)",
                      "t.cpp": 'TEST_CASE("a", "[!benchmark]") {\n  BENCHMARK("b") {};\n}'},
                     f"{B}/bin/t '[!benchmark]' --benchmark-samples 20", "catch2"),
    "meson": ({"meson.build": "project('app', 'c')\nsubdir('src')", "src/a.c": MAIN_C,
               "src/meson.build": "executable(meson.project_name(), files('a.c'))"},
              f"{B}/src/app", f"ninja -C {B} src/app"),
    "meson-google": ({"meson.build": "project('a')\nexecutable('m', 'm.cc')", "m.cc": GOOGLE,
                      "meson_options.txt": "option('benchmarks', type: 'feature')"},
                     f"{B}/m", "-Dbenchmarks=enabled", "harness=google-benchmark"),
    "cargo": ({"Cargo.toml": crate("my-app"), "src/main.rs": ""}, f"{B}/release/my-app",
              "CARGO_PROFILE_RELEASE_DEBUG=1"),
    "cargo-bin": ({"Cargo.toml": crate("a", "[[bin]]\nname = 'cli'\npath = 'src/main.rs'\n"
                                       "required-features = ['x']"), "src/main.rs": "use clap;"},
                  f"{B}/release/cli {BLANK}", "--features x --bin cli"),
    "cargo-library": ({"Cargo.toml": crate("a"), "src/lib.rs": ""},
                      f"{B}/release/examples/{BLANK}"),
    "cargo-workspace": ({"Cargo.toml": "[workspace]", "crates/a/Cargo.toml": crate("a"),
                         "crates/a/benches/b.rs": "criterion_main!(b);",
                         "crates/c/Cargo.toml": crate("c"), "crates/c/src/main.rs": ""},
                        f"cargo bench --target-dir {B} --manifest-path crates/a/Cargo.toml",
                        "harness=criterion", "--no-run"),
    "go": ({"go.mod": "module example.invalid/x/app/v2\n", "main.go": MAIN_GO,
            "gen/gen.go": "//go:build ignore\n\n" + MAIN_GO}, f"{B}/app"),
    "go-cmd": ({"go.mod": "module a/tool", "cmd/tool/x.go": MAIN_GO, "cmd/aide/x.go": MAIN_GO},
               f"{B}/tool", "./cmd/tool/"),
    "go-library": ({"go.mod": "module a", "a.go": "", "b.go": "", "requirements.txt": "",
                    "release.py": "print(1)"}, f"go test -bench={BLANK} ./...", "harness=go"),
    "go-workspace": ({"go.work": "", "a/go.mod": "module a", "a/x/a_test.go": GO_SUITE},
                     "go test -bench=. ./...", "harness=go", "cwd=a"),
    "python-sources": ({"pyproject.toml": '[project]\nname = "a"\n', "src/a/__main__.py": ""},
                       f"{VENV}/python -m a", "PYTHONPATH=src:.", "--without-pip"),
    "python-dependencies": ({"pyproject.toml": '[project]\ndependencies = [\n "b"]\n'
                             '[project.scripts]\ntool = "a.cli:main"\n',
                             "a/cli.py": "import click"},
                            f"{VENV}/tool {BLANK}", "pip install -e ."),
    "python-setup": ({"setup.py": "setup(name='a', install_requires=['b'], entry_points="
                      "{'console_scripts': ['tool = a:main']})", "a.py": ""}, f"{VENV}/tool"),
    "python-library": ({"pyproject.toml": "[project]", "a/__init__.py": ""},
                       f"{VENV}/python {BLANK}"),
    "python-suite": ({"pyproject.toml": '[dependency-groups]\n'
                      'dev = ["x[y]", "pytest-benchmark>=4"]',
                      "a.py": "", "tests/test_a.py": PYTEST, "benches/test_b.py": PYTEST},
                     f"{VENV}/python -m pytest benches/ tests/test_a.py",
                     "pip install 'x[y]' 'pytest-benchmark>=4'", "harness=pytest-benchmark"),
    "python-uv": ({"pyproject.toml": "[build-system]", "uv.lock": "", "a/__main__.py": ""},
                  f"{VENV}/python -m a", "uv sync --frozen"),
    "python-poetry": ({"pyproject.toml": '[tool.poetry.scripts]\na = "a:main"', "poetry.lock": "",
                       "a.py": ""}, f"{VENV}/a", "poetry install"),
    "python-script": ({"main.py": "def f(): pass\nprint(f())", "deploy.py": "print(1)"},
                      "python3 main.py"),
    "node-bin": ({"package.json": package(bin="./dist/it's a.js", scripts={"build": "tsc"}),
                  "package-lock.json": "", "src/a.ts": ""}, "node 'dist/it'\\''s a.js'", "npm ci",
                 "npm run build"),
    "node-library": ({"package.json": package(), "index.js": "module.exports = 1"},
                     f"node {BLANK}", "npm install"),
    "node-workspace": ({"package.json": package(), "pnpm-workspace.yaml": "", "pnpm-lock.yaml": "",
                        "p/a/package.json": package(devDependencies={"vitest": "3"}),
                        "p/a/a.bench.ts": "bench()"},
                       'pnpm exec vitest bench --run --outputJson "$TMPDIR/vitest.json"',
                       "cwd=p/a", "pnpm install --frozen-lockfile"),
    "node-benchmarkjs": ({"package.json": package(), "yarn.lock": "",
                          "b.js": "require('benchmark')"}, "node b.js", "benchmarkjs", "yarn"),
    "maven": ({"pom.xml": "<dependency><scope>test</scope></dependency>", "mvnw": "",
               "src/main/java/com/example/App.java": MAIN_JAVA},
              "java -cp target/classes com.example.App", "bash mvnw -B -q compile"),
    "maven-jmh": ({"pom.xml": "<module>b</module>", "b/pom.xml": "", "b/src/main/java/B.java": JMH},
                  "java -cp 'b/target/classes:b/target/dependency/*' org.openjdk.jmh.Main -f 1",
                  "-am -pl b -DskipTests package dependency:copy-dependencies", "jmh"),
    "gradle": ({"settings.gradle.kts": 'include("app")', "app/src/main/java/App.java": MAIN_JAVA,
                "app/build.gradle.kts": "plugins {\n    application\n}"},
               f"java -cp '{B}/lib/*' com.example.App", "--no-daemon -q -p app/ installDist"),
    "gradle-jmh": ({"build.gradle": "", "src/jmh/java/B.java": JMH},
                   f"java -jar {B}/jmh.jar -f 1", "jmhJar"),
    "javac": ({"App.java": MAIN_JAVA.replace("{}", "{ f(args); }")},
              f"java -cp {B} com.example.App {BLANK}", "javac"),
    "java-demonstration": ({"pom.xml": "", "src/main/java/Strings.java": MAIN_JAVA,
                            "src/main/java/Lists.java": ""},
                           f"java -cp target/classes com.example.Strings {BLANK}"),
    "node-start-only-exports": ({"package.json": package(scripts={"start": "node a.js"}),
                                 "a.js": "module.exports = f"}, f"node {BLANK}"),
    "node-vitest-5": ({"package.json": package(devDependencies={"vitest": "catalog:"}),
                       "a.bench.ts": "test('a', async ({ bench }) => {})"},
                      'npx --no -- vitest bench --run --reporter=json --outputFile '
                      '"$TMPDIR/vitest.json"'),
    "set-time-c": ({"Makefile": "all: bench\n",
                    "bench.c": "int main(void) { while (clock() < 1000000) f(); }"},
                   f"./bench {BLANK}"),
    "set-time-catch2": ({"CMakeLists.txt": "add_executable(speed ${SOURCES})",
                         "a.cpp": 'TEST_CASE("a") {\n  BENCHMARK("b") {};\n}'},
                        f"{B}/bin/speed {BLANK}"),
    "set-time-rust": ({"Cargo.toml": crate("a"), "src/bin/bench.rs": "Instant::now()"},
                      f"{B}/release/bench {BLANK}"),
    "set-time-python": ({"bench.py": "for _ in iter(lambda: time.time() < end, False): f()"},
                        f"python3 bench.py {BLANK}"),
    "set-time-node": ({"bench.js": "while (performance.now() < 1000) f()"},
                      f"node bench.js {BLANK}"),
    "set-time-jmh": ({"build.gradle": "", "src/main/java/Main.java": JMH + MAIN_JAVA},
                     "java -cp build/classes/java/main:build/resources/main com.example.Main "
                     + BLANK),
    "clock-in-the-product": ({**MAKE, "app.c": "int main(void) { log(time(0)); }"}, "./app"),
    "formatter-at-the-root": ({"package.json": package(), "my server/go.mod": "module a",
                               "my server/main.go": MAIN_GO, "docs/Makefile": ""},
                              f"{B}/a", "cd 'my server' && go build", "cwd=my server"),
}


def starter(project, **options):
    return yaml.safe_load(project.benchreg("init", "-o", "-", **options).out)


@pytest.mark.parametrize("kind", PROJECTS)
def test_what_is_measured(project, kind):
    files, command, *more = PROJECTS[kind]
    for name, content in files.items():
        project.write(name, content.encode())
    said = project.benchreg("init").err
    config = yaml.safe_load((project.path / "benchreg.yaml").read_text())
    (benchmark,) = config["benchmarks"]
    assert benchmark["command"].partition(" -wi ")[0] == command
    rest = "\n".join([*config.get("build", []), *(
        f"{key}={value}" for key, value in {**benchmark, **config.get("env", {})}.items())])
    assert [each for each in more if each not in rest] == []
    assert (BLANK in said) == (BLANK in command)
    checked = project.benchreg("check", status=2 * (BLANK in command))
    assert (BLANK in checked.err) == (BLANK in command)


@pytest.mark.parametrize("files, refused", [
    ({"go.mod": "module b\nrequire a v1.0.0", "b_test.go": GO_SUITE}, True),
    ({"go.mod": "module b\nreplace a => ../\n", "b_test.go": GO_SUITE}, False),
    ({"pom.xml": "<relativePath>../../pom.xml</relativePath>", "src/main/java/B.java": JMH}, True),
    ({"requirements.txt": "a\n", "test_b.py": PYTEST}, True),
    ({"requirements.txt": "-e ..\n", "test_b.py": PYTEST}, False),
    ({"package.json": package(), "b.js": "require('benchmark'); require('a')"}, True),
    ({"package.json": package(), "b.js": "require('benchmark'); require('..')"}, False)])
def test_benchmarks_that_may_measure_a_released_copy_are_refused(project, files, refused):
    for name, content in files.items():
        project.write(f"benchmarks/{name}", content)
    assert (BLANK in project.benchreg("init").err) == refused
    assert (BLANK in project.benchreg("check", status=2 * refused).err) == refused


def test_nothing_passes_until_the_blank_is_filled_in(project):
    project.commit({**MAKE, "app.c": ARGUMENTS_C})
    project.benchreg("init")
    project.commit()
    for command in (["run"], ["compare", "HEAD~1", "HEAD"]):
        assert BLANK in project.benchreg(*command, status=2).err
    config = project.path / "benchreg.yaml"
    config.write_text(config.read_text().replace(f"app {BLANK}", "app 1"))
    assert project.benchreg_json("run", "-r", 2).json["verdict"] == "new"


@pytest.mark.parametrize("folder", ["a: #b", "$(touch x) `y` 'z'", "-a", "{n}"])
def test_no_name_becomes_yaml_or_shell_syntax(project, folder):
    for name, content in MAKE.items():
        project.write(f"{folder}/{name}", content)
    project.benchreg("init")
    project.benchreg("run", "-r", 1)
    assert (project.path / folder / "app").exists()


def test_the_users_folder_chooses_the_project(project):
    project.commit({"a/go.mod": "module a", "a/main.go": MAIN_GO, "a/docs/x": "", "a/b.go": "",
                    "b/CMakeLists.txt": "add_subdirectory(x)\nadd_executable(b b.c)", "b/b.c": "",
                    "b/x/CMakeLists.txt": "add_executable(x x.c)", ".gitignore": "bench*\n",
                    "a/benchmark_test.go": GO_SUITE})
    assert "b/" in project.benchreg("init", "-o", "-").err
    for folder, expected in {"a/docs": ("a", "a"), "b": ("b", "b"), "b/x": ("x", "b")}.items():
        (benchmark,) = starter(project, cwd=project.path / folder)["benchmarks"]
        assert (benchmark["name"], benchmark["cwd"], benchmark.get("harness")) == (*expected, None)
    project.benchreg("init", cwd=project.path / "b")
    assert (project.path / "benchreg.yaml").exists()


@pytest.mark.parametrize("name", ["benchreg.yaml", "benchreg.yml"])
def test_a_config_that_exists_is_kept(project, name):
    project.write(name, "# mine\n")
    assert name in project.benchreg("init", status=2).err
    assert [(p.name, p.read_text()) for p in project.path.iterdir()] == [(name, "# mine\n")]
    project.benchreg("init", "--ci", "github", "--force")
    assert [p.read_text() for p in project.path.glob("benchreg.*")] == ["# mine\n"]


def test_the_github_workflow(project):
    project.commit(PROJECTS["meson"][0])
    project.git("branch", "-m", "trunk")
    project.benchreg("init", "--ci", "github")
    project.benchreg("check")
    file = project.path / ".github/workflows/benchreg.yml"
    workflow = yaml.safe_load(file.read_text())
    assert workflow[True]["push"] == {"branches": ["trunk"]}  # YAML 1.1 reads `on` as true
    *_, install, action = workflow["jobs"]["benchreg"]["steps"]
    assert install["run"].endswith("install --yes meson")
    assert action["uses"].startswith(f"{BLANK}/benchreg@")
    file.write_text("# mine\n")
    project.benchreg("init", "--ci", "github", status=2)
    assert file.read_text() == "# mine\n"


def test_the_gitlab_job(project):
    project.commit(PROJECTS["python-uv"][0])
    project.benchreg("init", "--ci", "gitlab")
    pipeline = project.path / ".gitlab-ci.yml"
    job = yaml.safe_load(pipeline.read_text())["benchreg"]
    assert (job["image"], job["before_script"][-1]) == ("python", "python3 -m pip install uv")
    assert BLANK in job["variables"]["BENCHREG_REPOSITORY"]
    project.benchreg("init", "--ci", "gitlab", "--force", status=2)
    pipeline.write_text("mine: {script: make}\n")
    assert "include:" in project.benchreg("init", "--ci", "gitlab", "--force").err
    assert pipeline.read_text() == "mine: {script: make}\n"
    assert yaml.safe_load((project.path / ".gitlab/benchreg.yml").read_text())["benchreg"] == job
