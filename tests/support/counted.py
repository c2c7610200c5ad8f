"""A C program whose calls are counted, so that its explanations are exact and quick."""

from support.suites import untimed

SOURCE = """\
{above}
void leaf(void)
{{
}}

void walk(void)
{{
    for (int i = 0; i < {steps}; i++)
        leaf();
}}

int main(void)
{{
    walk();
}}
"""
LOOP_LINE = 8


def source(steps, above="// Walks."):
    """`leaf` is the culprit, and the diff touches only `walk`, which calls it."""
    return SOURCE.format(steps=steps, above=above)


def configure(project, file="work.c", metrics=None, **suite):
    project.config(untimed("./work", meter="calls", metrics=metrics or {}),
                   build=[["cc", "-finstrument-functions", "-o", "work", file]], **suite)
    project.write(".gitignore", "work\n")


def commit_steps(project, *counts, file="work.c"):
    return [project.commit({file: source(count), "note": str(index)})
            for index, count in enumerate(counts)]
