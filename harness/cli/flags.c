#include "harness/cli/flags.h"

#include "adapters/sampler/sampler.h"
#include "core/base/text.h"

#define LISTED_NAME(name) #name ", "

const struct flag shared_flags[] = {
    {"config", 'c', "FILE", .help = "the config to use"},
    {"origin", 0, "PATH", .help = "the config is a copy of this file of the repository"},
    {"variant", 0, "NAME", .help = "which of the config's variants (default: the first)"},
    {"variant", 0, "NAME", .help = "only this variant", .id = "history-variant"},
    {"variants", 0, "A,B", .help = "compare these variants of one revision (default: all)",
     .implied = ALL_VARIANTS, .kind = VALUE_LIST},
    {"suite", 0, "NAME", .help = "only this suite"},
    {"filter", 0, "GLOB", .help = "only the benchmarks that match; may be repeated"},
    {"runs", 'r', "N", "exactly N samples of each metric and side", .key = "runs"},
    {"warmup", 0, "N", "untimed runs first", .key = "warmup"},
    {"budget", 0, "DURATION", "measuring time for one benchmark, such as 30s", .key = "budget"},
    {"total-budget", 0, "DURATION", "measuring time for the whole suite", .key = "total_budget"},
    {"timeout", 0, "DURATION", "the limit on one run", .key = "timeout"},
    {"events", 'e', "LIST", "what to count, by perf's or libpfm4's names", .key = "events",
     .kind = VALUE_LIST},
    {"multiplex", .help = "scale surplus events from one run; never judged", .key = "multiplex",
     .implied = "true"},
    {"topdown", 0, "LEVEL", "where the CPU's slots go; level 1 to 6", .key = "topdown",
     .implied = "1"},
    {"interval-print", 'I', "MS", .help = "counts for each interval; -o FILE.svg plots them"},
    {"field-separator", 'x', "SEP", .help = "the columns of perf stat -x"},
    {"meter", 0, "NAME", "auto, rusage; for exact counts cachegrind, heap, calls, llvm or ghc",
     .key = "meter"},
    {"cpu", 0, "N", "pin every run to this CPU", .key = "cpu"},
    {"no-aslr", .help = "turn address randomisation off", .key = "aslr", .implied = "false"},
    {"setup", 0, "CMD", "run once before the first run", .key = "setup"},
    {"prepare", 0, "CMD", "run before each run, untimed", .key = "prepare"},
    {"cleanup", 0, "CMD", "run once after the last run", .key = "cleanup"},
    {"stdin", 0, "FILE", "what each run reads; default: nothing", .key = "stdin"},
    {"expect-exit", 0, "N", "the status that means success", .key = "expect_exit"},
    {"show-output", .help = "copy the command's output to standard error"},
    {"mode", 0, "MODE", "auto, tandem, sliced or interleaved", .key = "mode"},
    {"layouts", 0, "N", "code layouts to measure of each side; or auto, off", .key = "layouts"},
    {"threshold", 0, "[METRIC=]PERCENT", "the change that matters, or off; may be repeated",
     .key = "thresholds"},
    {"strict", .help = "exit 4 when inconclusive, or left unjudged"},
    {"stored", .help = "judge from the history, and measure nothing"},
    {"rebuild", .help = "ignore cached builds"},
    {"no-confirm", .help = "judge by history alone; never build the baseline"},
    {"explain", 0, "WHEN", "name the functions behind each regression; or changed, always, never",
     .implied = "regressed"},
    {"explain-budget", 0, "DURATION",
     .help = "profiling time for one explanation (default: the budget)"},
    {"graphs", 0, "FOLDER", .help = "save the flame graphs there (default: beside -o FILE)"},
    {"from", 0, "FILE", .help = "read a profile, and run nothing; may be repeated"},
    {"sampler", 0, "NAME", .help = SAMPLERS(LISTED_NAME) "or auto"},
    {"freq", 'F', "HZ", .help = "samples a second"},
    {"event", 0, "NAME", .help = "what to sample, such as cycles or branch-misses"},
    {"call-graph", 0, "HOW", .help = "find callers by fp (frame pointers) or dwarf"},
    {"native", .help = "show an interpreter's own functions, and not the script's"},
    {"max-stack", 0, "N", .help = "keep the innermost N frames of each stack"},
    {"rename", 0, "REGEX=TEXT", "shorten the names of functions; may be repeated", .key = "rename"},
    {"annotate", 0, "FUNCTION", .help = "its hot source lines and instructions"},
    {"diff", 0, "FILE", .help = "what changed since the profile in FILE"},
    {"normalize", .help = "with --diff: compare shares, and not costs"},
    {"by-thread", .help = "keep threads and processes apart"},
    {"limit", 'n', "N", .help = "the hottest N rows; 0: all (default: 25 in a table, else all)",
     .id = "profile-limit"},
    {"format", 0, "NAME",
     .help = "text, markdown, json, csv, svg, folded, perf-script or chrome-trace",
     .id = "profile-format"},
    {"limit", 'n', "N", .help = "the latest N commits; 0: all (default: 30 in a table, else all)",
     .id = "history-limit"},
    {"shard", 0, "I/N", .help = "only part I of N of the suite; `merge` joins the parts"},
    {"accept", 0, "'GLOB REASON'", .help = "let these benchmarks regress; may be repeated"},
    {"tune", .help = "hold the CPUs at one speed while measuring", .key = "tune",
     .implied = "true"},
    {"no-notify", .help = "post to no webhook"},
    {"db", 0, "FILE", .help = "the database (default: .benchreg/history.db)"},
    {"machine", 0, "NAME", .help = "this machine's name in the history"},
    {"webhook", 0, "URL", .help = "post the result there", .kind = VALUE_SECRET},
    {"format", 0, "NAME", .help = "text, json, markdown, csv, junit or html", .kind = VALUE_FORMAT},
    {"format", 0, "NAME", .help = "text, markdown or json", .kind = VALUE_PLAIN_FORMAT,
     .id = "plain-format"},
    {"output", 'o', "FILE", .help = "write there; its extension is the default format"},
    {"color", 0, "WHEN", "always, never or auto", .implied = "always",
     .choices = NAMES("always", "never", "auto")},
    {"quiet", 'q', NULL, .help = "no progress; warnings still show"},
    {"verbose", 'v', NULL, .help = "every step and every metric"},
    {"help", 'h', NULL, .help = "this text"},
    {0},
};

bool flag_is_shared(const struct flag *flag)
{
    FOR_EACH (shared, shared_flags, COUNT_OF(shared_flags))
        if (shared == flag)
            return true;
    return false;
}

bool names_contain(const char *const *names, const char *name)
{
    while (names && *names)
        if (string_equal(*names++, name))
            return true;
    return false;
}

const struct flag *flags_next(const struct flag *flags, const struct flag *flag)
{
    flag = flag ? flag + 1 : flags;
    if (!flag_is_shared(flag) && flag->name)
        return flag;
    while (flags->name)
        flags++;
    for (flag = flag == flags ? shared_flags : flag; flag->name; flag++)
        if (names_contain(flags->shared, flag->id ? flag->id : flag->name))
            return flag;
    return NULL;
}

const struct flag *flags_find(const struct flag *flags, const char *name)
{
    FOR_EACH_FLAG(flag, flags)
    if (string_equal(flag->name, name))
        return flag;
    return NULL;
}
