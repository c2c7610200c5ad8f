"""`make install`, and what `generate` makes for it."""

import json
import re
import subprocess

import jsonschema
import pytest
import yaml

from support import BUILD, ROOT


def make(project, goal):
    project.shell("make", "-s", "-C", ROOT, "-o", "all", goal, f"BUILD={BUILD}",
                  f"DESTDIR={project.outside}/a root", "PREFIX=/opt/x")
    return {str(path.relative_to(project.outside / "a root/opt/x"))
            for path in project.outside.rglob("*") if path.is_file()}


@pytest.mark.slow
def test_uninstall_removes_all_that_install_made(project):
    assert make(project, "install") >= {
        "bin/benchreg", "lib/libbenchreg-calls.a", "lib/libbenchreg-calls.so",
        "share/man/man1/benchreg.1", "share/bash-completion/completions/benchreg",
        "share/zsh/site-functions/_benchreg", "share/fish/vendor_completions.d/benchreg.fish",
        "share/benchreg/config.schema.json", "share/doc/benchreg/docs/config.md"}
    project.program = project.outside / "a root/opt/x/bin/benchreg"
    busy = "i=0; while [ $i -lt 100000 ]; do i=$((i+1)); done"
    assert project.benchreg("profile", "--sampler=timer", "--format=folded", "--", busy).out
    assert make(project, "uninstall") == set()


def test_the_package_lists_what_the_build_needs(project):
    listed = re.findall(r"^ ([\w.-]+),?$", (ROOT / "debian/control").read_text(), re.MULTILINE)
    assert set(project.shell("make", "-s", "-C", ROOT, "packages").split()) == set(listed)
    version = project.benchreg("--version").out.split()[1]
    assert (ROOT / "debian/changelog").read_text().startswith(f"benchreg ({version})")


@pytest.mark.parametrize("line, expected", [
    ("benchreg com", ["compare"]),
    ("benchreg compare --exp", ["--explain", "--explain-budget"]),
    ("benchreg history --exp", []),
    ("benchreg run --mode t", ["tandem"]),
    ("benchreg run --format j", ["json", "junit"]),
])
def test_bash_completes(project, line, expected):
    words = line.split()
    script = project.benchreg("generate", "bash").out + (
        f"COMP_WORDS=({line}) COMP_CWORD={len(words) - 1}\n"
        f"_benchreg benchreg {words[-1]} {words[-2]}; echo ${{COMPREPLY[@]}}")
    assert subprocess.check_output(["bash", "-c", script], text=True).split() == expected


@pytest.fixture
def schema(project):
    document = json.loads(project.benchreg("generate", "schema").out)
    jsonschema.Draft7Validator.check_schema(document)
    return jsonschema.Draft7Validator(document)


def test_the_schema_takes_every_example_and_describes_every_key(schema):
    for config in (ROOT / "configs").glob("*.yaml"):
        schema.validate(yaml.safe_load(config.read_text()))
    manual = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
    for kind in ("suite", "benchmark", "metric", "webhook", "results", "variant"):
        for name, value in schema.schema["definitions"][kind]["properties"].items():
            assert value.get("description") and f"`{name}`" in manual, name


@pytest.mark.parametrize("line, valid", [
    ("runs: adaptive", True), ("runs: 0", False), ("mode: both", False), ("wamrup: 1", False),
    ("timeout: off", True), ("budget: soon", False), ("output: null", True), ("x-mine: 1", True),
    ("thresholds: {wall_time: off, cpu_time: 2 %}", True), ("thresholds: 2", False),
    ("max_temperature: off", True), ("cache_size: 10", False), ("build: [[make, all], ls]", True),
    ("notify: [{when: always}]", False), ("metrics: {m: {regexp: a}}", False),
    ("results: go", True), ("results: {file: a}", True), ("results: {flie: a}", False),
    ("variants: {g++: {env: {A: b}, build: make}, default: ~}", True),
    ("variants: [a]", False),
    ("variants: {a: {runs: 1}}", False), ("variants: {a b: {}}", False),
    ("sizes: [b, c]", True), ("sizes: {b: 1%, c: ~}", True), ("sizes: {b: 1}", False),
])
def test_the_schema_agrees_with_check(project, schema, line, valid):
    text = f"{line}\nbenchmarks: [{{name: a, command: 'true'}}]\n"
    project.write("benchreg.yaml", text)
    project.benchreg("check", status=0 if valid else 2)
    assert schema.is_valid(yaml.safe_load(text)) == valid
