"""The `cachegrind` sampler's lines, and what it takes for no change."""

from support.exact import needs

SOURCE = """
    __attribute__((noinline)) static void grown(void)
    {
        for (volatile int n = %d; n; n--);
    }
    int main(void) { grown(); return 0; }
    """


@needs("valgrind")
def test_the_same_program_under_a_longer_name_has_no_culprit(project):
    project.write("app.c", SOURCE % 1_000_000)
    project.shell("cc", "-O1", "-o", "a", "app.c")
    project.shell("cp", "a", "a-longer-name")
    row = project.benchreg_json("versus", "--meter", "cachegrind", "--explain=always", "./a",
                                "./a-longer-name").comparison("instructions")
    explanation = row["explanation"]
    assert (row["culprits"], explanation["savings"], explanation["rounds"]) == ([], [], 1)


@needs("valgrind")
def test_profile_gives_a_functions_lines(project):
    project.write("app.c", SOURCE % 5000)
    project.shell("cc", "-O1", "-g", "-o", "app", "app.c")
    annotation = project.benchreg_json("profile", "--sampler", "cachegrind", "--annotate", "grown",
                                       "--", "./app").json["annotation"]
    hottest = max(annotation["lines"], key=lambda line: line["self"])
    assert hottest["line"] == 3 and "5000" in hottest["source"] and hottest["self"] >= 3 * 5000
    assert not annotation["addresses"]
