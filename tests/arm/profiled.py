"""A guest that has programs to profile."""

from guest import Guest, cache, tool

from support.exact import stacks
from support.sampling import SHAPES

FOLDED = "benchreg profile --format folded"
JSON = "benchreg profile --format json"
HEAP = f"{FOLDED} --sampler heap --event allocated_bytes -- hoard"
HOARD = """#include <stdlib.h>
    #include <sys/wait.h>
    #include <unistd.h>
    void *volatile kept;
    __attribute__((noinline)) void inner(void) { kept = malloc(1000); }
    __attribute__((noinline)) void outer(void) { inner(); kept = calloc(2, 10); }
    int main(void) { fork(); outer(); wait(0); return 0; }"""
TO_HEAVY = ["main", "plain", "middle"]


def build_shapes(architecture, output, *flags):
    tool(architecture, "gcc", f"--sysroot={cache(architecture) / 'root'}", "-O2", "-D_GNU_SOURCE",
         *flags, SHAPES, "-o", output)
    return output


def guest_with_programs(folder, architecture):
    guest = Guest(folder, architecture)
    guest.add_program(build_shapes(architecture, folder / "shapes"), "shapes", architecture)
    (folder / "hoard.c").write_text(HOARD)
    tool(architecture, "gcc", f"--sysroot={cache(architecture) / 'root'}", "-O2", "-funwind-tables",
         folder / "hoard.c", "-o", folder / "hoard")
    guest.add_program(folder / "hoard", "hoard", architecture)
    return guest


def below_main(outcome):
    return {stack.split(";main;")[1]: size for stack, size in stacks(outcome.out).items()}
