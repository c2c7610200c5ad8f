"""Benchmarks whose verdicts do not depend on the machine's speed or load."""

UNTIMED = {metric: "off" for metric in ("cpu_time", "wall_time", "max_rss", "instructions")}


def untimed(command="true", name="bench", **keys):
    return {"name": name, "command": command, "runs": 2, "warmup": 0, "thresholds": UNTIMED, **keys}


def sized(path="data", command="true", **keys):
    """Gated on `size` alone: that of a file."""
    return untimed(command, metrics={"size": {"file_size": path}}, **keys)


def commit_size(project, size, **options):
    return project.commit({"data": "x" * size}, **options)


def commit_sizes(project, *sizes, **suite):
    """A repository with one sized() benchmark, and a commit for each size."""
    project.config(sized(), **suite)
    return [commit_size(project, size, message=f"size {size}") for size in sizes]


def sizes_in(outcome, benchmark=None):
    comparison = outcome.comparison("size", benchmark)
    return comparison["base"], comparison["head"]


def caveats_in(outcome, benchmark=None):
    """From each caveat's kind to its message."""
    return dict(caveat.split(": ", 1) for caveat in outcome.benchmark(benchmark)["caveats"])


class Tally:
    """Counts how often a shell command ran, on either side."""

    def __init__(self, project, name="tally"):
        self.path = project.outside / name
        self.command = f"echo >> {self.path}"

    @property
    def count(self):
        return len(self.path.read_text()) if self.path.exists() else 0
