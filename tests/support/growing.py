"""A C program whose parts can each be made larger, and the explanation of its growth."""

SOURCE = """
    #include <stdio.h>
    %(before)s
    const char *words(void) { return "%(text)s"; }
    __thread int local[%(locals)d] = {1};
    int zeros[%(zeros)d];
    int look_up(int x) { static const int table[%(entries)d] = {1, 2}; return table[x]; }
    int other(int x) { static const int fixed[50] = {3, 4}; return fixed[x]; }
    int other_alias(int) __attribute__((alias("other")));
    int grown(volatile int x) { %(statements)s return x; }
    int main(void) { return 0; }
    """
PLAIN = {"before": "", "text": "a", "locals": 4, "zeros": 4, "entries": 100, "statements": ""}
TABLE = {"entries": 5100}
FUNCTION = {"statements": "x = x * 3 + 1;\n" * 300}
LINK = "cc -O1 -g -o app app.c"


def explain(project, change, build=LINK, head_build=None, benchmarks=(), **suite):
    for files, steps in (({}, build), (change, head_build or build)):
        project.config(*benchmarks, build=steps, **(suite or {"sizes": "app"}))
        project.commit({"app.c": SOURCE % {**PLAIN, **files}})
    outcome = project.benchreg_json("compare", "HEAD~1", "HEAD", "--explain", status=1)
    row = outcome.comparison("size")
    if row["explanation"]["status"] == "ok":
        assert all(row["explanation"][side] == row[side] for side in ("base", "head"))
        assert sum(sections(row).values()) == row["head"] - row["base"]
    return row


def culprits(row):
    return [(each["function"], each["module"], each["delta"]) for each in row["culprits"]]


def sections(row):
    return {each["section"]: each["delta"] for each in row["explanation"]["sections"]}


def caveat_kinds(row):
    return [caveat.split(":")[0] for caveat in row["explanation"]["caveats"]]
