#include "harness/watch/backfill.h"

#include <stdlib.h>

#include "harness/exchange/unstored.h"
#include "harness/judge/backfill_order.h"
#include "harness/revisions/revisions.h"

enum measurement_state *backfill_row(const struct backfill *backfill, size_t position)
{
    return &backfill->states[position * backfill->config->benchmark_count];
}

static bool read_row(struct backfill *backfill, size_t position, bool retry, struct error *err)
{
    enum measurement_state *row = backfill_row(backfill, position);
    if (!measured_commits_read(backfill->context->store, &backfill->query,
                               backfill->commits.items[position], row, err))
        return false;
    FOR_EACH (state, row, backfill->config->benchmark_count)
        if (retry && *state != MEASUREMENT_DONE)
            *state = MEASUREMENT_MISSING;
    return true;
}

bool backfill_load(struct backfill *backfill, struct string_list *commits, struct error *err)
{
    const struct config *config = backfill->config;
    backfill_release(backfill);
    backfill->commits = *commits;
    *commits = (struct string_list){0};
    backfill->query.suite = config->name;
    backfill->query.machine = backfill->context->machine;
    FOR_EACH (benchmark, config->benchmarks, config->benchmark_count) {
        string_list_add(&backfill->query.names, benchmark->name);
        string_list_add_owned(&backfill->query.definitions, sitting_definition(config, benchmark));
        if (config->origin)
            string_list_add_owned(&backfill->query.series, sitting_workload(config, benchmark));
    }
    backfill->states =
        alloc_zeroed(backfill->commits.count * config->benchmark_count, sizeof *backfill->states);
    for (size_t position = 0; position < backfill->commits.count; position++)
        if (!read_row(backfill, position, backfill->retry, err))
            return false;
    return true;
}

bool backfill_has(const struct backfill *backfill, size_t position, enum measurement_state state)
{
    const enum measurement_state *row = backfill_row(backfill, position);
    FOR_EACH (its, row, backfill->config->benchmark_count)
        if (*its == state)
            return true;
    return false;
}

size_t backfill_count(const struct backfill *backfill, enum measurement_state state)
{
    size_t count = 0;
    for (size_t position = 0; position < backfill->commits.count; position++)
        count += backfill_has(backfill, position, state);
    return count;
}

bool backfill_next(const struct backfill *backfill, size_t *position)
{
    AUTO_FREE bool *missing = alloc_zeroed(backfill->commits.count, sizeof *missing);
    for (size_t i = 0; i < backfill->commits.count; i++)
        missing[i] = backfill_has(backfill, i, MEASUREMENT_MISSING);
    return spacing_next(missing, backfill->commits.count, position);
}

static bool measure_chosen(struct backfill *backfill, const char *commit, const bool *chosen,
                           struct runs *runs, struct error *err)
{
    AUTO(revision) revision = {0};
    AUTO(built_sides) built = {0};
    AUTO(runs) measured = {0};
    struct revision_request alone = {.config = backfill->config,
                                     .repository = backfill->repository,
                                     .sides = {{&revision, NULL}},
                                     .side_count = 1,
                                     .chosen = chosen,
                                     .rebuild = backfill->rebuild,
                                     .blames_commits = true};
    if (!git_resolve(backfill->repository, commit, &revision, err) ||
        !revisions_build(backfill->context, &alone, &built, err) ||
        !built_sides_try(backfill->context, &built, &measured, err))
        return false;
    const struct benchmark *failed = run_first_failure(measured.items);
    if (failed && backfill->doubt_failures)
        return error_set(err, "this may be the network's fault, and is not yet held against it: %s",
                         failed->failure);
    if (!store_or_set_aside(backfill->context->store, measured.items, 1,
                            backfill->context->observer))
        return error_set(err, UNSTORED_ERROR);
    runs_take(runs, measured.items);
    return true;
}

bool backfill_measure(struct backfill *backfill, size_t position, struct runs *runs,
                      struct error *err)
{
    /* Another process may have measured it meanwhile. */
    if (!read_row(backfill, position, backfill->retry, err))
        return false;
    const char *commit = backfill->commits.items[position];
    const enum measurement_state *row = backfill_row(backfill, position);
    size_t count = backfill->config->benchmark_count;
    AUTO_FREE bool *chosen = alloc_zeroed(count, sizeof *chosen);
    bool any = false;
    for (size_t i = 0; i < count; i++)
        any |= chosen[i] = row[i] == MEASUREMENT_MISSING || row[i] == MEASUREMENT_THROTTLED;
    if (!any)
        return true;
    if (!measure_chosen(backfill, commit, chosen, runs, err) ||
        !read_row(backfill, position, false, err))
        return error_prefix(err, "cannot measure %.10s", commit);
    backfill_set_aside(backfill, position); /* whatever it still lacks, a repeat would lack too */
    return true;
}

void backfill_set_aside(struct backfill *backfill, size_t position)
{
    enum measurement_state *row = backfill_row(backfill, position);
    FOR_EACH (state, row, backfill->config->benchmark_count)
        if (*state == MEASUREMENT_MISSING)
            *state = MEASUREMENT_SET_ASIDE;
}

size_t backfill_position(const struct backfill *backfill, const char *commit)
{
    for (size_t position = backfill->commits.count; position-- > 0;)
        if (string_equal(backfill->commits.items[position], commit))
            return position;
    return SIZE_MAX;
}

void backfill_release(struct backfill *backfill)
{
    string_list_release(&backfill->commits);
    string_list_release(&backfill->query.names);
    string_list_release(&backfill->query.definitions);
    string_list_release(&backfill->query.series);
    free(backfill->states);
    backfill->states = NULL;
}
