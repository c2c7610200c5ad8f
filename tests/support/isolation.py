"""Two commits, of which the head prints twice the cost."""

from support.sandbox import denying
from support.suites import UNTIMED

COST = {"metrics": {"cost": {"regex": r"cost: (\d+)"}}, "runs": 2,
        "thresholds": UNTIMED}
UNTRACED = {"wrapper": denying("seccomp")}


def script(cost):
    return f"#!/bin/sh\necho cost: {cost}\n"


def two_commits(project, command, file="prog.sh", content=script, files=None, **keys):
    """The head costs twice as much as the base."""
    project.config({"name": "b", "command": command}, **{**COST, **keys})
    project.write(file, content(100), executable=True)
    project.commit({".gitignore": "/prog\n/data/\n/out/\n.venv/\n__pycache__/\n*.egg-info/\n",
                    **(files or {})})
    project.write(file, content(200), executable=True)
    project.commit()


def compare(project, **options):
    return project.benchreg_json("compare", "HEAD~1", "HEAD", **options)


def assert_doubled(project, **options):
    outcome = compare(project, status=1, **options)
    cost = outcome.comparison("cost")
    assert (cost["base"], cost["head"]) == (100, 200)
    return outcome


def assert_refused(project, path, **options):
    outcome = project.benchreg("compare", "HEAD~1", "HEAD", status=2, **options)
    assert str(path) in outcome.err
    return outcome


def on_path(project, folder):
    return {"PATH": f"{folder}:{project.env['PATH']}"}
