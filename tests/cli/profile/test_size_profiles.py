"""Where a file's bytes are, and which symbols made it grow."""

from support.suites import sized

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


def test_profile_shows_every_byte_once(project):
    project.write("app.c", SOURCE % PLAIN)
    project.config(sized("app"), build=LINK, sizes="app")
    for arguments in (["app"], ["--sampler", "size"]):
        profile = project.benchreg_json("profile", *arguments).json
        assert profile["total"] == (project.path / "app").stat().st_size
        own = {each["function"]: each["self"] for each in profile["functions"]}
        assert (own["table"], own["fixed"]) == (400, 200) and own["other"] > 0
        assert "other_alias" not in own and "zeros" not in own
    assert "runs nothing" in project.benchreg("profile", "app", "--sampler", "timer", status=2).err
    assert "file_size" in project.benchreg("profile", "--sampler", "size", "--", "ls", status=2).err
