#include "harness/cli/history_flags.h"

#include <string.h>

#include "adapters/git/git.h"
#include "adapters/os/files.h"
#include "core/base/suggestion.h"
#include "harness/cli/config_file.h"
#include "harness/cli/output.h"
#include "harness/judge/gate.h"

bool history_flags_open(struct invocation *invocation, enum store_access access,
                        struct history_filter *filter, struct error *err)
{
    const struct options *options = &invocation->options;
    if (!invocation_locate(invocation, err))
        return false;
    string_list_extend(&invocation->globs, &options->operands);
    string_list_extend(&invocation->globs, options_values(options, "filter"));
    *filter = (struct history_filter){.repository = invocation->repository,
                                      .suite = options_value(options, "suite"),
                                      .variant = options_value(options, "variant"),
                                      .machine = options_value(options, "machine"),
                                      .benchmarks = &invocation->globs,
                                      .metrics = options_values(options, "metric")};
    AUTO_FREE char *database = invocation_database_path(invocation);
    if (!file_exists(database))
        return error_set(err, "there is no history at %s; `benchreg run` or `import` starts one",
                         database);
    return invocation_open_store(invocation, access, err);
}

char *history_flags_commit(const struct invocation *invocation, const char *typed,
                           const struct runs *runs, const struct acceptances *acceptances,
                           size_t shortest, struct error *err)
{
    AUTO(string_list) known = {0};
    FOR_EACH (run, runs->items, runs->count)
        if (run->commit)
            string_list_add(&known, run->commit);
    FOR_EACH (acceptance, acceptances->items, acceptances->count)
        string_list_add(&known, acceptance->commit);
    if (string_list_contains(&known, typed))
        return alloc_string(typed);
    AUTO(revision) revision = {0};
    if (invocation->repository && git_resolve(invocation->repository, typed, &revision, err))
        return alloc_string(revision.commit);
    AUTO(string_list) begun = {0};
    FOR_EACH (commit, known.items, known.count)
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
const struct thresholds *history_flags_thresholds(const struct options *options,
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

void history_flags_warn_unused(struct invocation *invocation, const struct thresholds *thresholds,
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
        invocation_note(invocation, NOTE_WARNING, "%s", doubt.message);
    }
}

bool history_flags_survey(struct invocation *invocation, enum store_access access,
                          struct step_survey *survey, struct error *err)
{
    if (!history_flags_open(invocation, access, &survey->filter, err))
        return false;
    bool found = config_file_find(invocation, NULL, err);
    /* All variants have the same thresholds, and the history may hold one that is gone. */
    bool configured =
        found && config_file_parse_variant(invocation, NULL, &invocation->config, err);
    if (!configured && options_has(&invocation->options, "config"))
        return false;
    if (!configured)
        invocation_note(invocation, found ? NOTE_WARNING : NOTE_STEP,
                        "the default thresholds apply, because %s", err->message);
    survey->config = configured ? &invocation->config : NULL;
    return true;
}

bool history_flags_choose_format(struct invocation *invocation, const char *others,
                                 struct error *err)
{
    const struct format *format =
        format_choose(options_value(&invocation->options, "format"), output_path(invocation), err);
    invocation->format = format;
    return (format && (format->for_people || strstr(others, format->name))) ||
           error_set(err, "the formats here are text, markdown, %s; `benchreg report` writes HTML",
                     others);
}

bool history_flags_write(const struct invocation *invocation, struct text *out, struct error *err)
{
    text_trim_end(out);
    text_append_char(out, '\n');
    return output_write(invocation, out, err);
}
