"""For tests of the heap meter and sampler."""

from support.exact import compile_source, profile

METRICS = ("allocations", "allocated_bytes", "peak_heap")
PRELUDE = "#define _GNU_SOURCE\n" + "".join(f"#include <{name}.h>\n" for name in (
    "alloca", "dlfcn", "errno", "malloc", "pthread", "signal", "spawn", "stdlib", "string",
    "sys/mman", "sys/prctl", "sys/wait", "unistd"))


def build(project, source, *flags, output="program"):
    return compile_source(project, f"{output}.c", PRELUDE + source, "cc", "-w", "-fno-builtin",
                          "-fno-inline", "-fno-optimize-sibling-calls", "-pthread", *flags,
                          output=output)


def measure(project, *command, **options):
    return project.benchreg_json("stat", "--meter", "heap", "-r", 1, "--warmup", 0, "--",
                                 *(command or ["./program"]), **options)


def totals(project, *command, **options):
    outcome = measure(project, *command, **options)
    return tuple(outcome.metric(name)["median"] for name in METRICS)


def charged(project, event="peak_heap", **options):
    """From each function to its own cost."""
    functions = profile(project, "heap", "--event", event, **options)["functions"]
    return {each["function"]: each["self"] for each in functions if each["self"]}


def kinds(document):
    return {caveat.split(":")[0] for caveat in document["caveats"]}
