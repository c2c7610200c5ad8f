"""Each side runs its own copy of a Python package, however that is installed."""

import os
from pathlib import Path

import pytest

from support.isolation import (COST, UNTRACED, assert_doubled, assert_refused, on_path,
                               two_commits)


def python_package(project, folder="src", **keys):
    """Returns the variables of an activated venv."""
    venv = keys.pop("venv", project.outside / "venv")
    two_commits(project, "python -m package", f"{folder}/package/__main__.py",
                lambda cost: f"print('cost: {cost}')",
                {f"{folder}/package/__init__.py": "", "pyproject.toml": """
                    [build-system]
                    requires = ["setuptools"]
                    build-backend = "setuptools.build_meta"
                    [project]
                    name = "package"
                    version = "1"
                 """}, **keys)
    project.shell("/usr/bin/python3", "-m", "venv", "--system-site-packages", "--without-pip", venv)
    return {**on_path(project, venv / "bin"), "VIRTUAL_ENV": str(venv)}


PIP = "python -m pip install -q --no-index --no-build-isolation"
needs_pip = pytest.mark.skipif(
    os.system("/usr/bin/python3 -c 'import setuptools, wheel, pip' 2>/dev/null") != 0,
    reason="there is no pip, setuptools or wheel; ci/bootstrap test-full installs them")


@needs_pip
@pytest.mark.parametrize("user", ["project", "guest"])
def test_an_editable_install(request, user):
    project = request.getfixturevalue(user)
    env = python_package(project, venv=project.path / ".venv")
    project.shell("sh", "-c", f"{PIP} -e . && python -m package", env=env)
    assert_doubled(project, env=env)
    assert_doubled(project, env=env, **(UNTRACED if user == "project" else {}))


@needs_pip
def test_an_editable_install_that_has_a_finder(project):
    env = python_package(project, ".", cwd="/")
    project.shell("sh", "-c", f"{PIP} -e .", env=env)
    assert list(project.outside.glob("venv/lib/*/site-packages/__editable__*finder.py"))
    assert_doubled(project, env=env)


@needs_pip
@pytest.mark.parametrize("user, step, install", [
    ("project", "build", f"{PIP} ."), ("guest", "build", f"{PIP} ."),
    ("project", "build", f"{PIP} -e ."), ("project", "setup", f'{PIP} "$(pwd)"')])
def test_pip_installs_for_each_side_and_leaves_the_venv_alone(request, user, step, install):
    project = request.getfixturevalue(user)
    env = python_package(project, **{step: install})
    project.shell("sh", "-c", f"{PIP} . && rm -r build", env=env)
    assert_doubled(project, env=env)
    assert project.shell("sh", "-c", "python -m package", env=env) == "cost: 200"


def test_pythonpath(project):
    env = python_package(project)
    assert_doubled(project, env={**env, "PYTHONPATH": str(project.path / "src")})


WHEELS = Path("/usr/share/python-wheels")
# A build backend that needs no network, for a package with a script, which requires `setuptools`.
BACKEND = """
    import pathlib, zipfile
    def build_wheel(folder, *_, **__):
        with zipfile.ZipFile(f"{folder}/package-1-py3-none-any.whl", "w") as wheel:
            for source in pathlib.Path("src/package").glob("*.py"):
                wheel.write(source, f"package/{source.name}")
            for name, text in {"METADATA": "Metadata-Version: 2.1\\nName: package\\nVersion: 1\\n"
                                           "Requires-Dist: " + NEEDS, "RECORD": "",
                               "WHEEL": "Wheel-Version: 1.0\\nRoot-Is-Purelib: true",
                               "entry_points.txt": "[console_scripts]\\ncost = package:main"
                               }.items():
                wheel.writestr(f"package-1.dist-info/{name}", text)
        return "package-1-py3-none-any.whl"
"""


def package_with_a_script(project, needs, **keys):
    env = python_package(project)
    two_commits(project, "cost", "src/package/__init__.py", "def main(): print('cost: {}')".format,
                {"backend.py": BACKEND + f"    NEEDS = {needs!r}\n", "pyproject.toml": """
                    [build-system]
                    requires = ["setuptools"]
                    build-backend = "backend"
                    backend-path = ["."]
                 """}, **keys)
    env.update(PIP_NO_INDEX="1", PIP_FIND_LINKS=str(WHEELS))
    project.shell("sh", "-c", "python -m pip install -q .", env=env)
    return env


@needs_pip
@pytest.mark.skipif(not list(WHEELS.glob("setuptools*")), reason="python3-venv is not installed")
@pytest.mark.parametrize("build", ["python -m pip install .", 'python -m pip install "$(pwd)"'])
def test_pip_with_an_isolated_build_and_a_script(project, build):
    env = package_with_a_script(project, "setuptools", build=build)
    assert_doubled(project, env=env)
    assert project.shell("sh", "-c", "cost", env=env) == "cost: 200"


@needs_pip
@pytest.mark.skipif(not list(WHEELS.glob("setuptools*")), reason="python3-venv is not installed")
def test_where_pip_cannot_fetch_a_dependency_the_refusal_gives_a_config_that_works(project):
    env = package_with_a_script(project, "wheel", build="python -m pip install .")
    advice = "python3 -m pip install --no-deps --upgrade --target .site ."
    assert f"`build: {advice}`" in assert_refused(project, project.outside / "venv", env=env).err
    project.config({"name": "b", "command": "cost"}, build=advice, env={"PYTHONPATH": ".site"},
                   **COST)
    assert_doubled(project, env=env)
