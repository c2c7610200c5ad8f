"""Result documents made to order, so that a history needs no measuring."""

import json


def metric(*samples, **keys):
    return {"status": "ok", "unit": "s", "meter": "rusage", "mode": "solo",
            "samples": list(samples), **keys}


def benchmark(name="bench", cpu_time=(1.0,), **keys):
    return {"name": name, "status": "ok", "definition": "d", "caveats": [],
            "metrics": {"cpu_time": metric(*cpu_time)}, **keys}


def run(identity, commit, *benchmarks, machine="lab", **keys):
    return {"id": identity, "suite": "suite", "commit": commit, "dirty": False,
            "machine": {"name": machine}, "benchmarks": list(benchmarks) or [benchmark()], **keys}


def write_document(project, name, *runs, **keys):
    path = project.outside / name
    path.write_text(json.dumps({"schema": 1, "runs": list(runs), **keys}))
    return path


def merge_runs(project, *runs, **keys):
    return project.benchreg("merge", write_document(project, "runs.json", *runs, **keys))


def exported(project, *arguments):
    return project.benchreg("export", *arguments).json["runs"]
