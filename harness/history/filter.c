#include "harness/history/filter.h"

#include "core/base/suggestion.h"
#include "core/base/text.h"
#include "core/run/variant.h"

static bool is_any_or(const char *wanted, const char *name)
{
    return !wanted || string_equal(wanted, name);
}

bool globs_admit(const struct string_list *globs, const char *name)
{
    return !globs || !globs->count || string_list_matches(globs, name);
}

bool filter_has_suite(const struct history_filter *filter, const char *suite)
{
    return suite_matches(suite, filter->suite, filter->variant);
}

bool filter_has_run(const struct history_filter *filter, const struct run *run)
{
    return filter_has_suite(filter, run->suite) && is_any_or(filter->machine, run->machine.name);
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
    struct suggestion variant = {.typed = filter->variant};
    struct suggestion machine = {.typed = filter->machine};
    struct suggestion benchmark = {.typed = globs && globs->count ? globs->items[0] : NULL};
    bool has_suite = !suite.typed;
    bool has_variant = !variant.typed;
    bool has_machine = !machine.typed;
    AUTO(string_list) offered = {0};
    FOR_EACH (track, all->items, all->count) {
        if (!suite_matches(track->suite, suite.typed, NULL)) {
            string_list_add_owned(&offered, suite_without_variant(track->suite));
            suggestion_offer(&suite, offered.items[offered.count - 1]);
            continue;
        }
        has_suite = true;
        if (!suite_matches(track->suite, NULL, variant.typed)) {
            string_list_add_owned(&offered, suite_variant(track->suite));
            suggestion_offer(&variant, offered.items[offered.count - 1]);
            continue;
        }
        has_variant = true;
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
    else if (!has_variant)
        error_set(err, "nothing is stored for the variant '%s'", variant.typed);
    else if (!has_machine)
        error_set(err, "nothing is stored for the machine '%s'", machine.typed);
    else if (benchmark.typed)
        error_set(err, "no stored benchmark matches '%s'", benchmark.typed);
    else
        return true;
    return advise(!has_suite     ? &suite
                  : !has_variant ? &variant
                  : !has_machine ? &machine
                                 : &benchmark,
                  err);
}

bool filter_tracks(struct store *store, const struct history_filter *filter, struct tracks *tracks,
                   struct error *err)
{
    AUTO(tracks) all = {0};
    if (!store_list_tracks(store, &all, err))
        return false;
    FOR_EACH (track, all.items, all.count) {
        if (filter_has_suite(filter, track->suite) &&
            is_any_or(filter->machine, track->machine.name) &&
            globs_admit(filter->benchmarks, track->benchmark)) {
            *ARRAY_PUSH(tracks->items, tracks->count) = *track;
            *track = (struct track){0};
        }
    }
    return tracks->count || refuse(filter, &all, err);
}
