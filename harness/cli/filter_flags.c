#include "harness/cli/filter_flags.h"

#include <string.h>

#include "adapters/git/git.h"
#include "adapters/os/files.h"
#include "core/base/suggestion.h"
#include "harness/judge/gate.h"

bool stored_flags_open(struct invocation *invocation, enum store_access access, struct error *err)
{
    if (!invocation_locate(invocation, err))
        return false;
    AUTO_FREE char *database = invocation_database_path(invocation);
    if (!file_exists(database))
        return error_set(err, "there is no history at %s; `benchreg run` or `import` starts one",
                         database);
    return invocation_open_store(invocation, access, err);
}

char *stored_flags_commit(const struct invocation *invocation, const char *typed,
                          const struct string_list *known, size_t shortest, struct error *err)
{
    if (string_list_contains(known, typed))
        return alloc_string(typed);
    AUTO(revision) revision = {0};
    if (invocation->repository && git_resolve(invocation->repository, typed, &revision, err))
        return alloc_string(revision.commit);
    AUTO(string_list) begun = {0};
    FOR_EACH (commit, known->items, known->count)
        if (string_starts_with(*commit, typed))
            string_list_add(&begun, *commit);
    string_list_sort_unique(&begun);
    if (begun.count == 1 && strlen(typed) >= shortest)
        return alloc_string(begun.items[0]);
    if (begun.count)
        error_set(err, "'%s' is too short to name one commit; give more of it", typed);
    else
        error_set(err,
                  "no run of '%s' is stored, and it is no commit in git; see `benchreg history`",
                  typed);
    return NULL;
}

/* The config's reader knows their syntax, so they are read into a benchmark that stands for all. */
const struct thresholds *stored_flags_thresholds(const struct options *options,
                                                 struct config *config, struct error *err)
{
    config_init(config, "");
    const struct benchmark_config *any = config_add_benchmark(config, "", &(struct command){0});
    const struct string_list *values = options_values(options, "threshold");
    FOR_EACH (value, values->items, values->count)
        if (!config_override(config, "thresholds", *value, err)) {
            error_prefix(err, "--threshold");
            return NULL;
        }
    return &any->thresholds;
}

void stored_flags_doubt_thresholds(struct invocation *invocation,
                                   const struct thresholds *thresholds,
                                   const struct string_list *metrics)
{
    FOR_EACH (threshold, thresholds->items, thresholds->count) {
        struct suggestion suggestion = {.typed = threshold->metric};
        bool applies = string_equal(threshold->metric, THRESHOLD_PRIMARY);
        for (size_t i = 0; !applies && i < metrics->count; i++) {
            applies = gate_threshold_may_name(threshold->metric, metrics->items[i]);
            suggestion_offer(&suggestion, metrics->items[i]);
        }
        if (applies)
            continue;
        struct error doubt;
        error_set(&doubt, "--threshold has no effect on '%s', which is no metric here",
                  threshold->metric);
        suggestion_explain(&suggestion, &doubt);
        observer_note(invocation_observer(invocation), NOTE_WARNING, "%s", doubt.message);
    }
}

void stored_flags_globs(const struct invocation *invocation, struct string_list *globs)
{
    string_list_extend(globs, &invocation->options.operands);
    string_list_extend(globs, options_values(&invocation->options, "filter"));
}
