"""Programs that print where their code is, and what they printed in each layout."""

from support.suites import UNTIMED

PART = r"""
    #include <stdio.h>
    %(extra)s
    int %(name)s_data = 1;
    __attribute__((constructor)) static void start(void) { putchar('%(name)s'); }
    __attribute__((noinline)) int %(name)s(int x) { return %(value)s + %(name)s_data; }
    """
MAIN = r"""
    #include <stdio.h>
    extern int a(int), b(int), c(int), c_data;
    __attribute__((constructor)) static void start(void) { putchar('m'); }
    int main(int count, char **words) {
        printf("=%d %lu %lu %lu\n", b(count) + c(count), (unsigned long)a, (unsigned long)c,
               (unsigned long)&c_data);
        return 0;
    }
    """
SPARE = 'int spare_data[5] = {1}; int spare(void) { return puts("spare") + spare_data[2]; }'
SOURCES = "main.c b.c a.c c.c"


def part(name, value="x", extra=""):
    return PART % {"name": name, "value": value, "extra": extra}


# Only c needs a, so a linker takes them from an archive in another order than they are stored.
BASE = {"main.c": MAIN, "a.c": part("a"), "b.c": part("b"),
        "c.c": part("c", "a(x)", "int a(int);")}
HEAD = {"b.c": part("b", extra=SPARE)}


class Relinking:
    """Two commits. The command prints a word that no layout may change, and then addresses."""

    def __init__(self, project, build, command="./app", base=BASE, head=HEAD, **keys):
        self.project = project
        self.logs = [project.outside / side for side in ("base", "head")]
        project.config({"name": "app", "warmup": 1, "mode": "interleaved",
                        "thresholds": {**UNTIMED, "cpu_time": "1000%"},
                        "command": f"{command} >>{project.outside}/$(cat side)", **keys},
                       build=build)
        project.commit({**base, "side": "base"})
        project.commit({**head, "side": "head"})

    def compare(self, **options):
        for log in self.logs:
            log.write_text("")
        self.outcome = self.project.benchreg_json("compare", "HEAD~1", "HEAD", "--layouts=4",
                                                  "--runs=4", **options)
        return self

    @property
    def obstacles(self):
        return [caveat for caveat in self.outcome.benchmark()["caveats"] if "code layout" in caveat]

    def printed(self, modulus):
        """For each side, the addresses in each run. The first run is a warm-up, as built."""
        sides = []
        for log in self.logs:
            lines = [line.split() for line in log.read_text().splitlines()]
            assert len({words[0] for words in lines}) == 1, lines
            sides.append([tuple(int(word) % modulus for word in words[1:]) for words in lines])
        return sides

    def check(self, modulus=4096, code=2):
        """The first `code` addresses are of functions, and the rest of data."""
        assert not self.obstacles
        assert self.outcome.comparison("cpu_time")["layouts"] == 4
        base, head = (side[-4:] for side in self.printed(modulus))
        for layouts in (base, head):
            for function in list(zip(*layouts))[:code]:
                assert {address % 64 // 16 for address in function} == {0, 1, 2, 3}
                assert len({address // 64 for address in function}) > 1
        for one, other in zip(base, head):
            assert one[:code] == other[:code]
            assert [data % 64 for data in one[code:]] == [data % 64 for data in other[code:]]

    def check_obstacle(self, words):
        (obstacle,) = self.obstacles
        assert words in obstacle
        assert [len(set(side)) for side in self.printed(4096)] == [1, 1]
