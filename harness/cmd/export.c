#include "harness/exchange/export.h"
#include "harness/cli/history_flags.h"
#include "harness/cli/subcommand.h"
#include "harness/config/scalar.h"

static const struct flag flags[] = {
    {"format", 0, "NAME", .help = "json, csv or bencher"},
    {"commit", 0, "REV", .help = "only the runs of this commit"},
    {"limit", 'n', "N", .help = "only the latest N commits"},
    SHARED_FLAGS(HISTORY_FLAGS, "machine", "output"),
};

enum target { TARGET_JSON, TARGET_CSV, TARGET_BENCHER };

static bool choose_target(const struct invocation *invocation, enum target *target,
                          struct error *err)
{
    const char *name = options_value(&invocation->options, "format");
    if (!name)
        name = output_is(invocation, "csv") ? "csv" : "json";
    int found = scalar_choice(name, NAMES("json", "csv", "bencher", "bmf"));
    *target = found < TARGET_BENCHER ? (enum target)found : TARGET_BENCHER;
    return found >= 0 ||
           error_set(err, "--format: there is no format '%s'; use one of json, csv, bencher", name);
}

static bool keep_named_commit(const struct invocation *invocation, struct run_list *run_list,
                              const char *name, struct error *err)
{
    AUTO_FREE char *hash =
        history_flags_commit(invocation, name, &run_list->runs, &(struct acceptances){0}, 1, err);
    if (!hash)
        return false;
    run_list_keep_commit(run_list, hash, false);
    return run_list->runs.count ||
           error_set(err, "no run of '%s' is stored; `benchreg history` shows those that are",
                     name);
}

static bool export_command(struct invocation *invocation, struct error *err)
{
    const struct options *options = &invocation->options;
    struct history_filter filter;
    size_t commits = 0;
    enum target target = TARGET_JSON;
    if (!choose_target(invocation, &target, err) ||
        !options_count(options, "limit", &commits, err) ||
        !history_flags_open(invocation, STORE_READ, &filter, err))
        return false;
    /* The whole document is the same bytes in any checkout. */
    if (target == TARGET_JSON && !commits)
        filter.repository = NULL;
    const char *commit = options_value(options, "commit");
    AUTO(run_list) run_list = {0};
    if (!run_list_init(&run_list, invocation->store, &filter, commits, err) ||
        (commit && !keep_named_commit(invocation, &run_list, commit, err)))
        return false;
    if (target != TARGET_BENCHER)
        return export_write(&run_list, target == TARGET_CSV ? EXPORT_CSV : EXPORT_DOCUMENT,
                            output_path(invocation), err);
    FOR_EACH (run, run_list.runs.items, run_list.runs.count)
        run->off_branch &= !commit;
    AUTO(text) out = {0};
    return export_for_bencher(&run_list, &out, err) && output_write(invocation, &out, err);
}

const struct subcommand export_subcommand = {
    .syntax = {"export", .flags = flags},
    .operands = "[BENCHMARK]",
    .most_operands = 1,
    .summary = "Write the history out as a result document, as CSV or for Bencher",
    .details =
        "The document holds every run, sample and acceptance; `merge` and `import` read it.\n"
        "CSV has a row for each sample. Bencher's format holds one commit: the latest,\n"
        "unless --commit names another.\n",
    .examples = "  benchreg export -o history.json\n"
                "  benchreg export --machine pi4 -o pi4.csv\n"
                "  benchreg export --format bencher --commit HEAD\n",
    .run = export_command,
};
