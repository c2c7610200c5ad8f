#include "harness/watch/backfill.h"
#include "adapters/git/range.h"
#include "harness/cli/config_file.h"
#include "harness/cli/subcommand.h"
#include "harness/report/result/wording.h"

static const struct flag flags[] = {
    {"limit", 'n', "N", .help = "only the newest N commits of the range"},
    {"retry", .help = "try again what failed, or was throttled"},
    {"rebuild", .help = "ignore cached builds"},
    SHARED_FLAGS(SUITE_FLAGS, SHARD_FLAGS, REPORT_FLAGS),
};

static bool list_commits(struct invocation *invocation, struct string_list *commits,
                         struct error *err)
{
    const char *range = operand(invocation, 0);
    size_t limit = 0;
    if (!options_count(&invocation->options, "limit", &limit, err))
        return false;
    if (!invocation->repository)
        return error_set(err, "backfill needs a git repository");
    return git_range(invocation->repository, range, limit, commits, err) &&
           (commits->count ||
            error_set(err, "%s holds no commits; in A..B the older comes first, and is left out",
                      range));
}

/* A summary needs no samples, and a long range has many. */
static void forget_samples(struct run *run)
{
    FOR_EACH (benchmark, run->benchmarks, run->benchmark_count)
        benchmark_drop_metrics(benchmark, ROUND_SOLO);
}

static bool fill(struct invocation *invocation, struct backfill *backfill, struct runs *runs,
                 struct error *err)
{
    size_t total = backfill_count(backfill, MEASUREMENT_MISSING);
    size_t position;
    for (size_t number = 1; backfill_next(backfill, &position); number++) {
        invocation_note(invocation, NOTE_STEP, "commit %zu of %zu: %.10s", number, total,
                        backfill->commits.items[position]);
        size_t before = runs->count;
        if (!backfill_measure(backfill, position, runs, err))
            return false;
        if (runs->count > before && invocation->format->for_people)
            forget_samples(&runs->items[before]);
    }
    return true;
}

static bool conclude(struct invocation *invocation, const struct backfill *backfill,
                     const struct result *result, struct error *err)
{
    size_t all = backfill->commits.count;
    size_t stored = result->runs.count;
    size_t lacking = backfill_count(backfill, MEASUREMENT_MISSING);
    size_t broken = backfill_count(backfill, MEASUREMENT_FAILED);
    size_t throttled = backfill_count(backfill, MEASUREMENT_THROTTLED);
    AUTO_FREE char *suite = wording_suite(backfill->config->name, invocation->project);
    AUTO_FREE char *heading =
        alloc_format("%s on %s: %zu of %zu commits stored now, %zu before, %zu left", suite,
                     invocation->machine.name, stored, all, all - stored - lacking, lacking);
    AUTO_FREE char *warning = alloc_format(
        "in all, %zu failed and %zu ran throttled; --retry tries them again", broken, throttled);
    return output_conclude_backfill(invocation, result, heading,
                                    broken || throttled ? warning : NULL, err);
}

static void put_oldest_first(const struct backfill *backfill, struct runs *runs)
{
    AUTO_FREE struct run *slots = alloc_zeroed(backfill->commits.count, sizeof *slots);
    FOR_EACH (run, runs->items, runs->count)
        slots[backfill_position(backfill, run->commit)] = *run;
    const struct run *slot = slots;
    FOR_EACH (run, runs->items, runs->count) {
        while (!slot->id)
            slot++;
        *run = *slot++;
    }
}

static bool backfill_command(struct invocation *invocation, struct error *err)
{
    const struct options *options = &invocation->options;
    AUTO(string_list) commits = {0};
    if (!invocation_locate(invocation, err) || !list_commits(invocation, &commits, err) ||
        !config_file_load(invocation, NULL, err) ||
        !counter_plans_init(&invocation->plans, &invocation->config, err))
        return false;
    invocation_prepare_children(invocation);
    AUTO(backfill) backfill = {&invocation->context, &invocation->config, invocation->repository,
                               .retry = options_has(options, "retry"),
                               .rebuild = options_has(options, "rebuild")};
    if (!invocation_open_store(invocation, STORE_WRITE, err) ||
        !config_file_remember(invocation, err) || !backfill_load(&backfill, &commits, err))
        return false;

    AUTO(result) result = {.kind = RESULT_HISTORY};
    bool finished = fill(invocation, &backfill, &result.runs, err);
    put_oldest_first(&backfill, &result.runs);
    return conclude(invocation, &backfill, &result, err) && finished;
}

const struct subcommand backfill_subcommand = {
    .syntax = {"backfill", .flags = flags},
    .operands = "RANGE",
    .fewest_operands = 1,
    .most_operands = 1,
    .summary = "Measure past commits, and store them in the history",
    .details =
        "RANGE is A..B along first parents, or one revision with all before it. The ends come\n"
        "first, then the middle of the widest gap, so that an early stop is still useful. Run it\n"
        "again to resume. A commit that fails is tried once.\n",
    .examples = "  benchreg backfill v1.0..HEAD\n"
                "  benchreg backfill main --limit 200 --filter 'parse-*'\n",
    .run = backfill_command,
};
