#include "harness/history/acceptances.h"

#include <math.h>
#include <string.h>

#include "adapters/git/trailers.h"
#include "core/base/text.h"
#include "harness/history/series_walk.h"

bool acceptances_check_flags(const struct string_list *flags, struct error *err)
{
    AUTO(acceptance_rules) rules = {0};
    FOR_EACH (words, flags->items, flags->count) {
        const struct acceptance_rule *rule = acceptance_rules_add(&rules, *words);
        if (!rule || !*rule->reason)
            return error_set(err,
                             "--accept needs a benchmark's name or a glob, and then a reason, in "
                             "one argument: --accept 'parse-* checks its input now'");
    }
    return true;
}

static bool is_standing_regression(const struct comparison *comparison)
{
    return comparison->decides && comparison->verdict == VERDICT_REGRESSION;
}

static bool any_stands(const struct comparisons *comparisons)
{
    FOR_EACH (comparison, comparisons->items, comparisons->count)
        if (is_standing_regression(comparison))
            return true;
    return false;
}

/* Without such a one, no mean over the suite can regress. */
static bool may_raise_mean(const struct comparison *comparison)
{
    double worsening = comparison->term.higher_is_better ? -comparison->change : comparison->change;
    return comparison->gated && !isnan(comparison->term.margin) &&
           worsening > comparison->threshold;
}

static bool any_may_raise_mean(const struct comparisons *comparisons)
{
    FOR_EACH (comparison, comparisons->items, comparisons->count)
        if (may_raise_mean(comparison))
            return true;
    return false;
}

/* Measuring ends soon after a regression is certain, which may leave its other metrics open. */
static bool is_open_beside_accepted(const struct comparisons *comparisons,
                                    const struct comparison *open)
{
    if (!open->decides || open->verdict != VERDICT_INCONCLUSIVE || !open->evidence)
        return false;
    FOR_EACH (other, comparisons->items, comparisons->count)
        if (other->accepted && string_equal(other->benchmark, open->benchmark))
            return true;
    return false;
}

struct acceptances_in_force {
    const struct run *head;
    struct acceptance_rules rules;
    struct acceptances acceptances;
    struct string_list commits; /* sorted; only if there are acceptances */
};

static void acceptances_in_force_release(struct acceptances_in_force *in_force)
{
    acceptance_rules_release(&in_force->rules);
    acceptances_release(&in_force->acceptances);
    string_list_release(&in_force->commits);
}

static bool acceptances_in_force_load(struct acceptances_in_force *in_force,
                                      const struct acceptance_sources *sources, const char *base,
                                      struct error *err)
{
    for (size_t i = 0; sources->flags && i < sources->flags->count; i++)
        acceptance_rules_add(&in_force->rules, sources->flags->items[i]);
    const char *head = in_force->head->commit;
    if (!sources->repository || !base || !head)
        return true;
    if (!git_acceptance_rules(sources->repository, base, head, &in_force->rules, err) ||
        (sources->store && !store_list_acceptances(sources->store, &in_force->acceptances, err)) ||
        (in_force->acceptances.count &&
         !git_commits_since(sources->repository, base, head, &in_force->commits, err)))
        return false;
    string_list_sort_unique(&in_force->commits);
    return true;
}

static const char *reason_for(const struct acceptances_in_force *in_force,
                              const struct comparison *comparison)
{
    const struct acceptance_rule *rule =
        acceptance_rules_find(&in_force->rules, comparison->benchmark, comparison->metric);
    if (rule)
        return rule->reason;
    struct series_key key = {in_force->head->suite, in_force->head->machine, comparison->benchmark,
                             .metric = comparison->metric};
    FOR_EACH (acceptance, in_force->acceptances.items, in_force->acceptances.count)
        if (acceptance_covers(acceptance, &key) &&
            string_list_find_sorted(&in_force->commits, acceptance->commit))
            return acceptance->reason;
    return NULL;
}

static const char *mean_metric(const struct comparison *comparison)
{
    return comparison->term.inner_metric ? comparison->term.inner_metric : comparison->metric;
}

/* The mean is judged later, and for shards elsewhere, so each comparison carries its own excuse. */
static void excuse_from_mean(const struct acceptances_in_force *in_force,
                             struct comparison *comparison)
{
    const struct acceptance_rule *rule =
        acceptance_rules_find(&in_force->rules, SUMMARY_NAME, mean_metric(comparison));
    alloc_replace(&comparison->term.excuse,
                  alloc_string(rule ? rule->reason : reason_for(in_force, comparison)));
}

static void mark_accepted(struct comparison *comparison, const char *reason)
{
    if (!reason)
        return;
    alloc_replace(&comparison->accepted, alloc_string(reason));
    comparison->decides = false;
}

static void warn_of_misses(const struct acceptance_sources *sources,
                           const struct acceptance_rules *rules,
                           const struct comparisons *comparisons)
{
    FOR_EACH (rule, rules->items, rules->count) {
        bool used = false;
        FOR_EACH (comparison, comparisons->items, comparisons->count)
            used |= acceptance_rule_covers(rule, comparison->benchmark, comparison->metric) ||
                    acceptance_rule_covers(rule, SUMMARY_NAME, mean_metric(comparison));
        if (!used)
            observer_note(sources->observer, NOTE_WARNING,
                          "'%s' in %s%.10s matches no benchmark that was judged", rule->glob,
                          rule->commit ? "the " ACCEPTANCE_TRAILER " trailer of " : "--accept",
                          rule->commit ? rule->commit : "");
    }
}

bool acceptances_apply(const struct acceptance_sources *sources, const char *base,
                       const struct run *head, struct comparisons *comparisons, struct error *err)
{
    if (!any_stands(comparisons) && !any_may_raise_mean(comparisons))
        return true;
    AUTO(acceptances_in_force) in_force = {.head = head};
    if (!acceptances_in_force_load(&in_force, sources, base, err))
        return error_prefix(err, "cannot tell whether the regression is accepted");
    FOR_EACH (comparison, comparisons->items, comparisons->count)
        if (is_standing_regression(comparison))
            mark_accepted(comparison, reason_for(&in_force, comparison));
    FOR_EACH (comparison, comparisons->items, comparisons->count)
        if (is_open_beside_accepted(comparisons, comparison))
            mark_accepted(comparison, reason_for(&in_force, comparison));
    FOR_EACH (comparison, comparisons->items, comparisons->count)
        if (may_raise_mean(comparison))
            excuse_from_mean(&in_force, comparison);
    /* A shard cannot tell a misspelt name from one that another shard measures. */
    if (sources->observer && head->shard.count < 2 && any_stands(comparisons))
        warn_of_misses(sources, &in_force.rules, comparisons);
    return true;
}

static char *glob_of(const char *name)
{
    AUTO(text) glob = {0};
    for (; *name; name++) {
        text_append(&glob, strchr("*?[\\", *name) ? "\\" : "");
        text_append_char(&glob, *name);
    }
    return alloc_string(text_string(&glob));
}

bool acceptances_remember(struct store *store, const struct run *head,
                          const struct comparisons *comparisons, struct error *err)
{
    if (!head->commit || head->dirty)
        return true;
    FOR_EACH (comparison, comparisons->items, comparisons->count) {
        if (!comparison->accepted)
            continue;
        AUTO_FREE char *glob = glob_of(comparison->benchmark);
        struct acceptance acceptance = {head->suite, glob, comparison->metric,
                                        .commit = head->commit, .reason = comparison->accepted};
        if (!store_accept(store, &acceptance, err))
            return false;
    }
    return true;
}

static bool is_among(const struct string_list *names, const char *name)
{
    return !names->count || string_list_contains(names, name);
}

bool acceptances_withdraw(struct store *store, const struct acceptances *acceptances,
                          const struct history_filter *filter, const char *commit, size_t *count,
                          struct error *err)
{
    bool ok = store_begin(store, err);
    FOR_EACH (it, acceptances->items, acceptances->count) {
        if (!it->reason || !string_equal(it->commit, commit) ||
            !string_list_matches(filter->benchmarks, it->benchmark) ||
            !is_among(filter->metrics, it->metric) ||
            (*it->suite ? !filter_has_suite(filter, it->suite)
                        : filter->suite || filter->variant) ||
            (filter->machine && !string_equal(filter->machine, it->machine)))
            continue;
        struct acceptance withdrawn = *it;
        withdrawn.reason = NULL;
        ok = ok && store_accept(store, &withdrawn, err);
        ++*count;
    }
    return store_end(store, ok, err);
}

/* The walk refuses a name that matches nothing, and suggests another. */
static bool check_names(struct store *store, const struct history_filter *filter, struct error *err)
{
    FOR_EACH (glob, filter->benchmarks->items, filter->benchmarks->count) {
        struct history_filter one = *filter;
        one.benchmarks = &(struct string_list){glob, 1};
        one.repository = NULL;
        struct series_walk *walk = series_walk_open(store, &one, err);
        if (!walk)
            return false;
        series_walk_close(walk);
    }
    return true;
}

/* An acceptance is of one stored suite, and so of one variant, or else of all: "". */
static bool list_suites(struct store *store, const struct history_filter *filter,
                        struct string_list *suites, struct error *err)
{
    if (!filter->suite && !filter->variant) {
        string_list_add(suites, "");
        return true;
    }
    AUTO(tracks) tracks = {0};
    if (!filter_tracks(store, filter, &tracks, err))
        return false;
    FOR_EACH (track, tracks.items, tracks.count)
        string_list_add(suites, track->suite);
    string_list_sort_unique(suites);
    return true;
}

bool acceptances_record(struct store *store, const struct history_filter *filter, char *commit,
                        char *reason, struct error *err)
{
    AUTO(string_list) suites = {0};
    if (!check_names(store, filter, err) || !list_suites(store, filter, &suites, err))
        return false;
    AUTO_FREE char *machine = alloc_string(filter->machine);
    const struct string_list *metrics = filter->metrics;
    bool ok = store_begin(store, err);
    FOR_EACH (suite, suites.items, suites.count)
        FOR_EACH (glob, filter->benchmarks->items, filter->benchmarks->count)
            for (size_t i = 0; ok && (i == 0 || i < metrics->count); i++) {
                struct acceptance acceptance = {
                    *suite,  *glob,  metrics->count ? metrics->items[i] : NULL,
                    machine, commit, .reason = reason};
                ok = store_accept(store, &acceptance, err);
            }
    return store_end(store, ok, err);
}
