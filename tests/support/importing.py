"""What an import makes of a file, in shapes that are short to assert on."""

import json


def save(project, content, name="results"):
    """Bytes and text are written as they are, and anything else as JSON."""
    if not isinstance(content, (str, bytes)):
        content = json.dumps(content, indent=1)
    return project.write(name, content.encode() if isinstance(content, str) else content)


class Imported:
    def __init__(self, outcome):
        self.err = outcome.err
        self.runs = outcome.json["runs"]
        self.benchmarks = {b["name"]: b for run in self.runs for b in run["benchmarks"]}

    def metric(self, benchmark, metric):
        return self.benchmarks[benchmark]["metrics"][metric]

    def facts(self, benchmark, metric):
        found = self.metric(benchmark, metric)
        return found["samples"], found["unit"], found["better"]

    @property
    def samples(self):
        """By benchmark and metric, over all runs in their order; None where there is no value."""
        found = {}
        for run in self.runs:
            for benchmark in run["benchmarks"]:
                for name, metric in benchmark["metrics"].items():
                    found.setdefault((benchmark["name"], name), []).extend(
                        metric.get("samples", [None]))
        return found

    @property
    def commits(self):
        return [run["commit"] for run in self.runs]


def read_file(project, path, *flags):
    return Imported(project.benchreg_json("import", "--dry-run", *flags, path))


def read(project, content, *flags):
    return read_file(project, save(project, content), *flags)


def refusal(project, content, *flags):
    return project.benchreg("import", "--dry-run", *flags, save(project, content), status=2).err


def stored(project, *flags):
    return Imported(project.benchreg_json("history", *flags))
