#include "harness/history/filter.h"

#include "core/base/suggestion.h"
#include "core/base/text.h"

static bool is_any_or(const char *wanted, const char *name)
{
    return !wanted || string_equal(wanted, name);
}

bool globs_admit(const struct string_list *globs, const char *name)
{
    return !globs || !globs->count || string_list_matches(globs, name);
}

bool filter_has_run(const struct history_filter *filter, const struct run *run)
{
    return is_any_or(filter->suite, run->suite) && is_any_or(filter->machine, run->machine.name);
}

static bool advise(const struct suggestion *suggestion, struct error *err)
{
    if (!suggestion_explain(suggestion, err))
        error_append(err, "; `benchreg history` shows them all");
    return false;
}

/* Blames the first filter that leaves nothing. */
static bool refuse(const struct history_filter *filter, const struct tracks *all, struct error *err)
{
    const struct string_list *globs = filter->benchmarks;
    struct suggestion suite = {.typed = filter->suite};
    struct suggestion machine = {.typed = filter->machine};
    struct suggestion benchmark = {.typed = globs && globs->count ? globs->items[0] : NULL};
    bool has_suite = !suite.typed;
    bool has_machine = !machine.typed;
    FOR_EACH (track, all->items, all->count) {
        if (!is_any_or(suite.typed, track->suite)) {
            suggestion_offer(&suite, track->suite);
            continue;
        }
        has_suite = true;
        if (!is_any_or(machine.typed, track->machine.name)) {
            suggestion_offer(&machine, track->machine.name);
            continue;
        }
        has_machine = true;
        if (benchmark.typed)
            suggestion_offer(&benchmark, track->benchmark);
    }
    if (!has_suite)
        error_set(err, "nothing is stored for the suite '%s'", suite.typed);
    else if (!has_machine)
        error_set(err, "nothing is stored for the machine '%s'", machine.typed);
    else if (benchmark.typed)
        error_set(err, "no stored benchmark matches '%s'", benchmark.typed);
    else
        return true;
    return advise(!has_suite ? &suite : !has_machine ? &machine : &benchmark, err);
}

bool filter_tracks(struct store *store, const struct history_filter *filter, struct tracks *tracks,
                   struct error *err)
{
    AUTO(tracks) all = {0};
    if (!store_list_tracks(store, &all, err))
        return false;
    FOR_EACH (track, all.items, all.count) {
        if (is_any_or(filter->suite, track->suite) &&
            is_any_or(filter->machine, track->machine.name) &&
            globs_admit(filter->benchmarks, track->benchmark)) {
            *ARRAY_PUSH(tracks->items, tracks->count) = *track;
            *track = (struct track){0};
        }
    }
    return tracks->count || refuse(filter, &all, err);
}
