"""Result documents to order, for `notify`: a real one, with other comparisons put in."""

import copy
import functools
import json
import tempfile
import uuid
from pathlib import Path

from support.project import Project
from support.suites import commit_sizes, untimed


@functools.cache
def real_document():
    with tempfile.TemporaryDirectory() as base:
        project = Project(Path(base))
        commit_sizes(project, 100, 150, name="suite")
        return project.benchreg_json("compare", "HEAD~1", "HEAD", status=1).json


def comparison(benchmark="bench", **fields):
    (real,) = [each for each in real_document()["comparisons"] if each["metric"] == "size"]
    return {**real, "benchmark": benchmark, **fields}


def write_result(project, *comparisons, name="result.json", **head):
    """A regression at a commit of its own, unless the arguments say otherwise."""
    document = copy.deepcopy(real_document())
    for run in document["runs"]:
        run["id"] = uuid.uuid4().hex
    document["runs"][-1].update({"commit": uuid.uuid4().hex + "0" * 8, **head})
    document["comparisons"] = [{**each, "suite": document["runs"][-1]["suite"]}
                               for each in comparisons or [comparison()]]
    path = project.outside / name
    path.write_text(json.dumps(document))
    return path


def hook(project, *entries, **keys):
    """Writes a config with these `notify` entries, or with one of these keys."""
    return project.config(untimed(), notify=list(entries) or [keys])
