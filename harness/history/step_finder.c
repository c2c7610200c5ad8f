#include "harness/history/step_finder.h"

#include <stdlib.h>

#include "adapters/git/trailers.h"
#include "adapters/os/signals.h"
#include "adapters/store/watch_state.h"
#include "core/base/text.h"
#include "harness/config/inner.h"
#include "harness/history/series_walk.h"
#include "harness/history/step_causes.h"
#include "harness/history/step_evidence.h"
#include "harness/judge/steps.h"

/* The trailers in one step's range, which many series share. */
struct trailer_range {
    const char *good; /* the line's */
    const char *bad;
    struct acceptance_rules trailers;
};

struct step_finder {
    struct store *store;
    const char *repository;
    const struct commit_line *line;
    const struct config *config;
    const struct thresholds *overrides;
    struct string_list *used;
    struct acceptances acceptances;
    struct step_evidence evidence;
    struct stored_answers answers;
    struct watch_findings findings;
    char *findings_suite;
    char *findings_machine;
    struct acceptance_rules trailers; /* of the whole line, so that git is seldom asked again */
    struct trailer_range *ranges;
    size_t range_count;
};

static bool load_trailers(struct step_finder *finder, struct error *err)
{
    const struct commit_line *line = finder->line;
    size_t end = finder->repository ? line->count : 0;
    while (end > 0 && !line->items[end - 1].in_git)
        end--;
    return !end || git_acceptance_rules(finder->repository,
                                        line->items[0].in_git ? line->items[0].hash : NULL,
                                        line->items[end - 1].hash, &finder->trailers, err);
}

struct step_finder *step_finder_open(struct store *store, const char *repository,
                                     const struct commit_line *line, const struct config *config,
                                     struct error *err)
{
    struct step_finder *finder = alloc_zeroed(1, sizeof *finder);
    *finder = (struct step_finder){store, repository, line, .config = config};
    if (store_list_acceptances(store, &finder->acceptances, err) &&
        store_list_answers(store, &finder->answers, err) &&
        step_evidence_load(&finder->evidence, store, line, err) && load_trailers(finder, err))
        return finder;
    step_finder_close(finder);
    return NULL;
}

void step_finder_close(struct step_finder *finder)
{
    if (!finder)
        return;
    acceptances_release(&finder->acceptances);
    step_evidence_release(&finder->evidence);
    stored_answers_release(&finder->answers);
    watch_findings_release(&finder->findings);
    free(finder->findings_suite);
    free(finder->findings_machine);
    acceptance_rules_release(&finder->trailers);
    FOR_EACH (range, finder->ranges, finder->range_count)
        acceptance_rules_release(&range->trailers);
    free(finder->ranges);
    free(finder);
}

static void lay_over(struct thresholds *thresholds, const struct thresholds *more)
{
    for (size_t i = 0; more && i < more->count; i++)
        thresholds_set(thresholds, more->items[i].metric, more->items[i].fraction,
                       more->items[i].off);
}

static void add_configured_thresholds(const struct config *config, const struct series_key *key,
                                      struct thresholds *thresholds)
{
    AUTO_FREE char *suite = config ? suite_without_variant(config->name) : NULL;
    if (!suite || !suite_matches(key->suite, suite, NULL))
        return;
    const struct benchmark_config *owner = config_owner(config, key->benchmark);
    if (owner)
        benchmark_thresholds(owner, key->benchmark, thresholds);
}

static const struct acceptance_rules *trailers_between(struct step_finder *finder, const char *good,
                                                       const char *bad, struct error *err)
{
    FOR_EACH (range, finder->ranges, finder->range_count)
        if (range->good == good && range->bad == bad)
            return &range->trailers;
    struct trailer_range *added = ARRAY_PUSH(finder->ranges, finder->range_count);
    *added = (struct trailer_range){good, .bad = bad};
    return git_acceptance_rules(finder->repository, good, bad, &added->trailers, err)
               ? &added->trailers
               : NULL;
}

static bool apply_trailers(struct step_finder *finder, const struct series *series,
                           struct step *step, struct error *err)
{
    const struct line_commit *good = &finder->line->items[series->points[step->good_point].commit];
    const struct line_commit *bad = &finder->line->items[series->points[step->bad_point].commit];
    if (step->accepted || step->verdict != VERDICT_REGRESSION || !step->matters || !good->in_git ||
        !bad->in_git || !acceptance_rules_find(&finder->trailers, step->benchmark, step->metric))
        return true;
    const struct acceptance_rules *trailers = trailers_between(finder, good->hash, bad->hash, err);
    const struct acceptance_rule *rule =
        trailers ? acceptance_rules_find(trailers, step->benchmark, step->metric) : NULL;
    if (rule)
        step_accept(step, rule->reason, rule->commit);
    return trailers != NULL;
}

/* Series come by suite and machine, so each list is read once. */
static bool load_findings(struct step_finder *finder, const struct series_key *key,
                          struct error *err)
{
    if (string_equal(finder->findings_suite, key->suite) &&
        string_equal(finder->findings_machine, key->machine.name))
        return true;
    alloc_replace(&finder->findings_suite, alloc_string(key->suite));
    alloc_replace(&finder->findings_machine, alloc_string(key->machine.name));
    watch_findings_release(&finder->findings);
    return watch_state_list_findings(finder->store, key->suite, key->machine.name,
                                     &finder->findings, err);
}

bool step_finder_find(struct step_finder *finder, const struct series *series, struct steps *steps,
                      struct error *err)
{
    AUTO(thresholds) thresholds = {0};
    add_configured_thresholds(finder->config, &series->key, &thresholds);
    lay_over(&thresholds, finder->overrides);
    string_list_add(&steps->metrics, series->key.metric);
    size_t first = steps->count;
    struct step_rules rules = {finder->line, &thresholds, &finder->acceptances};
    judge_steps(&rules, series, steps);
    size_t count = 0;
    while (first + count < steps->count && steps->items[first + count].kind == STEP_SUDDEN)
        count++;
    struct evidence_query query = {finder->store, finder->line, series, &thresholds, finder->used};
    if (count) {
        if (!step_evidence_confirm(&finder->evidence, &query, &steps->items[first], count, err) ||
            !load_findings(finder, &series->key, err))
            return false;
        step_evidence_confirm_by_watch(&finder->findings, &query, &steps->items[first], count);
    }
    if (!step_evidence_bridge(&finder->evidence, &query, &rules, steps, first, err))
        return false;
    if (steps->count > first)
        steps_add_causes(&finder->answers, finder->line, series, &steps->items[first],
                         steps->count - first);
    for (size_t i = first; i < steps->count; i++)
        if (steps->items[i].kind == STEP_SUDDEN &&
            !apply_trailers(finder, series, &steps->items[i], err))
            return false;
    return true;
}

bool steps_survey(struct store *store, const struct step_survey *survey, struct steps *steps,
                  struct error *err)
{
    struct series_walk *walk = series_walk_open(store, &survey->filter, err);
    if (!walk)
        return false;
    const struct commit_line *line = series_walk_line(walk);
    steps->commits_left_out = line->left_out;
    struct step_finder *finder =
        step_finder_open(store, survey->filter.repository, line, survey->config, err);
    bool ok = finder != NULL;
    if (finder) {
        finder->overrides = survey->thresholds;
        finder->used = survey->used;
    }
    const struct series *series = NULL;
    while (ok && (ok = series_walk_next(walk, &series, err)) && series)
        ok = signals_received() ? error_set(err, "interrupted")
                                : step_finder_find(finder, series, steps, err);
    step_finder_close(finder);
    series_walk_close(walk);
    return ok;
}
