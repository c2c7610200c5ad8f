"""The functions of JavaScript and Java programs, and of Python under pytest and as a service."""

import importlib.util
import sys
from pathlib import Path

import pytest

from bench.scripts import SCRIPTS
from support.exact import needs
from support.sampling import BOTH, callers, cost, sample

NODE = needs("node")
JAVA = needs("java", "javac")

# `small` is inlined by any compiler, and `sorting` is called too seldom to be compiled.
JAVASCRIPT = """
    const {Worker, isMainThread} = require('worker_threads');
    function small(x) { for (let i = 0; i < 40; i++) x = Math.imul(x, x) + 7 | 0; return x; }
    function caller(x) { for (let i = 0; i < 1500000; i++) x = small(x); return x; }
    function sorting(numbers) { numbers.sort(); }
    function inWorker() { return caller(2); }
    if (isMainThread) {
        require('fs').writeFileSync(process.env.PID_FILE, String(process.pid));
        if (!globalThis.required) process.exit(9);
        sorting(new Int32Array(1000000).map((_, i) => Math.imul(i, 2654435761)));
        new Worker(__filename);
    } else inWorker();
    """
JAVA_SOURCE = """
    package shop;
    public class Till {
        static int small(int x) {
            return ((x * x + 7) / (x | 1) + x) * 31 % 1000003;
        }
        static int caller(int x) { for (int i = 0; i < 20000000; i++) x = small(x); return x; }
        static void sorting(int[] numbers) { java.util.Arrays.sort(numbers); }
        public static void main(String[] arguments) throws Exception {
            if (!Boolean.getBoolean("own")) System.exit(9);
            sorting(new java.util.Random(1).ints(400000).toArray());
            Thread thread = new Thread(() -> System.out.println(caller(2)));
            thread.start();
            thread.join();
        }
    }"""


@NODE
@BOTH
def test_javascript_is_named_and_nothing_is_left_behind(project, sampler):
    project.write("my app.js", JAVASCRIPT)
    project.write("first.js", "globalThis.required = true;\n")
    project.write("start", "#!/bin/sh\nnode 'my app.js'\n", executable=True)
    before = sorted(project.path.iterdir())
    env = {"NODE_OPTIONS": "--require ./first.js", "PID_FILE": str(project.outside / "pid")}
    seen = sample(project, sampler, "--", "./start", env=env).json
    assert cost(seen, "small", "my app.js", "self") > 0.6 * cost(seen, "inWorker") > 0
    assert cost(seen, "sorting", "my app.js", "self") > 0.9 * cost(seen, "sorting") > 0
    assert cost(seen, "[unknown]") < 0.1 * seen["total"]
    assert sorted(project.path.iterdir()) == before
    assert not Path(f"/tmp/perf-{(project.outside / 'pid').read_text()}.map").exists()


@JAVA
def test_java_is_named_inlined_or_interpreted_with_its_lines(project):
    project.write("src/main/java/shop/Till.java", JAVA_SOURCE)
    project.shell("javac", "-d", "classes", "src/main/java/shop/Till.java")
    command = ("--", "java", "-cp", "classes", "shop.Till")
    env = {"JAVA_TOOL_OPTIONS": "-Down=true"}
    folded = sample(project, "timer", *command, env=env, form="folded").out
    assert callers(folded, "shop.Till.small")[-2:] == ["shop.Till.lambda$main", "shop.Till.caller"]
    assert "shop.Till.sorting" in callers(folded, "java.util.DualPivotQuicksort.sort")
    seen = sample(project, "perf", "--annotate", "shop.Till.small", *command, env=env).json
    assert cost(seen, "shop.Till.small", "Till.java") > 0.5 * cost(seen, "shop.Till.caller")
    assert seen["annotation"]["lines"][0]["source"].startswith("return ((x * x + 7)")


@JAVA
@pytest.mark.parametrize("program", ["java", "javac"])
def test_the_jdks_programs_print_what_they_always_do(project, program):
    script = f"{program} -version >$0 2>&1"
    project.shell("sh", "-c", script, "plain")
    project.benchreg("profile", "--", "sh", "-c", script, "profiled")
    assert (project.path / "profiled").read_text() == (project.path / "plain").read_text()


@pytest.mark.parametrize("name", [pytest.param("Node", marks=NODE),
                                  pytest.param("Java", marks=JAVA)])
def test_the_culprit_is_matched_across_checkouts(project, name):
    script = SCRIPTS[name]
    for side, guilty in (("old", -1), ("new", 7)):
        source = script.write(project.path / side, guilty, added_steps=4000, share=0.1)
        if script.compiler:
            project.shell(*script.compiler, source)
    outcome = project.benchreg_json(
        "versus", "--explain", "--threshold=wall_time=off", "--threshold=max_rss=off",
        "--threshold=cpu_time=10%",
        *(script.command.replace("@SIDE", side) for side in ("old", "new")), status=1)
    row = outcome.comparison("cpu_time")
    assert row["culprits"][0]["function"] == script.name_of(7)
    assert not any(saving["head"] == 0 and "step" in saving["function"]
                   for saving in row["explanation"]["savings"])


@pytest.mark.skipif(not importlib.util.find_spec("pytest_benchmark"),
                    reason="there is no pytest-benchmark; ci/bootstrap test-full installs it")
def test_a_pytest_benchmark_is_named(project):
    project.write("test_m.py", """
        def spin(): return sum(range(300000))
        def test_spin(benchmark): benchmark(spin)
        """)
    project.config({"name": "m", "command": f"{sys.executable} -m pytest",
                    "harness": "pytest-benchmark"})
    folded = project.benchreg("profile", "m/test_spin", "--format=folded").out
    assert "test_spin" in callers(folded, "spin")


@needs("curl")
def test_a_service_is_named(project):
    project.write("server.py", """
        import http.server, os
        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                sum(range(10000000))
                self.send_response(200)
                self.end_headers()
        http.server.HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
        """)
    project.config({"name": "get", "service": f"{sys.executable} server.py",
                    "command": "curl -sf http://127.0.0.1:$PORT/"})
    seen = project.benchreg_json("profile", "get").json
    assert cost(seen, "Handler.do_GET", "server.py", "self") > 0.7 * seen["total"]
