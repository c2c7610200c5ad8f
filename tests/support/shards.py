"""A suite to split, whose verdicts do not depend on the machine's speed or load."""

from support.suites import sized

NAMES = ["a", "b", "c", "d", "e"]


def commit_suite(project, command="true", **suite):
    """Two commits, of which the second makes `b` worse and `d` better."""
    project.config(*(sized(name, command, name=name) for name in NAMES), **suite)
    return [project.commit({name: "x" * 100 for name in NAMES}, message="base"),
            project.commit({"b": "x" * 150, "d": "x" * 50}, message="head")]


def verdicts(document):
    return sorted((row["benchmark"], row["metric"], row["verdict"], row["change"])
                  for row in document["comparisons"] if row["gated"])


def measured(document):
    return [benchmark["name"] for benchmark in document["runs"][-1]["benchmarks"]]
