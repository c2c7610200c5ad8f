"""Pairs of small programs, and what benchreg finds of whether both sides run the same."""

HEADER = """
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#define KEEP __attribute__((noinline, used))
volatile int sink, off;
"""

# Each case is what must be found, and a program in which `BASE|HEAD` between @ signs differs.
WORK = """
KEEP int up(int x) { return x + sink + 3; }
KEEP int down(int x) { return x - sink - 5; }
KEEP int pick(int x) {
    switch (x + off) {
    case 0: return up(x) * 3; case 1: return down(x) + 9; case 2: return up(7) ^ x;
    case 3: return down(2) * x; case 4: return puts("four") + 1; case 5: return up(up(x)) + 1;
    default: return 0;
    }
}
"""
MAIN = "int main(void) { for (int i = 0; i < 6; i++) sink = pick(i); return 0; }\n"
GROWN = "KEEP void unused(void) { sink = 1; @|" + "sink += 7; " * 40 + "@ }\n"
ADDED = "@|KEEP void unused(void) { " + "sink *= 3; " * 9 + "}@\n"
DELETED = "@KEEP void unused(void) { " + "sink *= 3; " * 9 + "}|@\n"
RARE = "KEEP void rare(void) { sink += @1|2@; }\n"

HARMLESS = {
    "grown in front": ("code", GROWN + WORK + MAIN),
    "added in the middle": ("code", WORK.replace("KEEP int d", ADDED + "KEEP int d") + MAIN),
    "deleted": ("code", DELETED + WORK + MAIN),
    "another path": ("code", "KEEP void rare(void) { sink = 1; @|sink += 9; sink *= 3;@ }" + WORK
                     + "int main(void) { if (off) rare(); sink = pick(2); return 0; }"),
    "a table of functions": ("code", GROWN + WORK + """
        int (*const table[])(int) = {up, down, pick}; void (*hook)(void) = unused;
        int main(void) { sink = table[off + 2](1); if (off) hook(); return 0; }"""),
    "a new import": ("code", "KEEP void unused(void) { sink = 1; @|sink = getppid();@ }"
                     + WORK + MAIN),
    "a jump table deleted": ("code", "int up(int); @KEEP int f(int x) { switch (x) { " + "".join(
        f"case {i}: return up(x * {i + 2}) + {i}; " for i in range(7)) + "} return 0; }|@"
        + WORK + MAIN),
}
# These need a table of symbols.
HARMLESS_WITH_SYMBOLS = {
    "a string deleted": ("code", '@KEEP void unused(void) { puts("never"); }|@' + WORK + MAIN),
    "an assertion moved": ("code", "#include <assert.h>\n@|\n\n@" + WORK + """
        int main(void) { assert(!off); sink = pick(4); return 0; }"""),
}

REAL = {
    "a loop's bound": ("no", GROWN + WORK + MAIN.replace("i < 6", "i < @600|601@")),
    "a bound like an address": ("no", GROWN + """
        int main(void) { for (int i = 0; i < @0x401130|0x401140@; i += off + 999) sink++; }"""),
    "one more call": ("no", WORK + "int main(void) { sink = up(1); @|sink = up(1);@ return 0; }"),
    "swapped callees": ("no", WORK + """
        int main(void) { sink = @up|down@(1); sink = @down|up@(1); return 0; }"""),
    "swapped bodies": ("no", """
        KEEP int @one|two@(void) { return sink + 1; } KEEP int @two|one@(void) { return sink + 2; }
        int main(void) { sink = one(); return 0; }"""),
    "swapped stores": ("no", "int main(void) { @sink = 1; off = 2;|off = 2; sink = 1;@ }"),
    "another import": ("no", "int main(void) { sink = @getpid|getppid@(); return 0; }"),
    "swapped cases": ("other", WORK.replace("0:", "@0|1@:").replace("1:", "@1|0@:") + MAIN),
    "a table's entry": ("unknown", GROWN + """
        const int table[] = {1, 2, @3|4@, 5}; int main(void) { sink = table[off + 2]; }"""),
    "an entry that unused code names": ("unknown", """
        const char rows[][8] = {"first", "@second|third@"};
        KEEP void unused(void) { puts(rows[1]); } int main(void) { puts(rows[off + 1]); }"""),
    "a variable": ("unknown", "int rounds = @3|4@; int main(void) { sink = rounds; }"),
    "a larger array": ("unknown", "char big[@4096|8192@]; int main(void) { sink = big[off]; }"),
    "a string": ("unknown", GROWN + 'int main(void) { puts("a @short|tall!@ string"); }'),
    "a string's tail": ("unknown", """KEEP void unused(void) { puts("@world|there@"); }
        int main(void) { puts("hello, @world|there@"); }"""),
    "a float": ("unknown", "int main(void) { sink = (int)(off * @1.37|1.38@); }"),
    "a table of functions": ("other", WORK + """
        int (*const table[])(int) = {@up, down|down, up@};
        int main(void) { sink = table[off](1); return 0; }"""),
    "a function in a table": ("no", RARE + "void (*hook)(void) = rare; int main(void) { hook(); }"),
    "a constructor": ("no", "__attribute__((constructor)) " + RARE + "int main(void) {}"),
    "a new constructor": ("other", "@|__attribute__((constructor))@ KEEP void f(void) { sink++; }"
                          "int main(void) {}"),
    "in a thread": ("no", RARE + """
        void *run(void *p) { rare(); return p; }
        int main(void) {
            pthread_t t[4];
            for (int i = 0; i < 4; i++) pthread_create(t + i, 0, run, 0);
            for (int i = 0; i < 4; i++) pthread_join(t[i], 0);
        }"""),
    "in a child": ("no", RARE + "int main(void) { if (fork()) wait(0); else rare(); return 0; }"),
    "in a handler": ("no", RARE + """
        void on(int s) { rare(); } int main(void) { signal(SIGTRAP, on); raise(SIGTRAP); }"""),
    "a new malloc": ("no", """char heap[1 << 20]; volatile size_t taken;
    @|void *malloc(size_t n) { taken += 65536; return heap + taken; }@
    void free(void *p) {} int main(void) { puts("text"); }"""),
}


def version(source, side):
    parts = source.split("@")
    parts[1::2] = [part.split("|")[side] for part in parts[1::2]]
    return "".join(parts)


def compare(project, files, benchmarks, *flags, status=(0, 1), **suite):
    """Commits both versions of the files, and measures each benchmark once."""
    project.config(*benchmarks, **suite)
    for side in (0, 1):
        project.commit({name: version(text, side) for name, text in files.items()})
    return project.benchreg_json("compare", "HEAD~1", "HEAD", *(flags or ("-r", "1")),
                                 status=status)


def findings(outcome):
    return {each["name"]: each.get("same") for each in outcome.json["runs"][-1]["benchmarks"]}


def check_programs(project, cases, compiler, suffix="c", header=HEADER):
    """Where "other" is expected, it depends on the compiler whether code or data differs."""
    files = {f"p{i}.{suffix}": header + source for i, (_, source) in enumerate(cases.values())}
    outcome = compare(
        project, files, [{"name": name, "command": f"./p{i}"} for i, name in enumerate(cases)],
        build=[f"{compiler} -o p{i} {file}" for i, file in enumerate(files)])
    wrong = {name: (found, outcome.benchmark(name).get("same_reason"))
             for name, found in findings(outcome).items()
             if found not in {"other": ("no", "unknown")}.get(cases[name][0], [cases[name][0]])}
    assert not wrong


def both(harmless, real):
    return {**{f"harmless: {name}": case for name, case in harmless.items()}, **real}
