#include "harness/history/step_evidence.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "core/base/text.h"
#include "harness/judge/history.h"
#include "harness/judge/paired.h"
#include "harness/judge/steps.h"

/* For one step. Each is read from the database and judged again. */
enum { MOST_WEIGHED = 16 };

static int by_sitting(const void *left, const void *right)
{
    return strcmp(((const struct run *)left)->sitting, ((const struct run *)right)->sitting);
}

struct place {
    const char *hash;
    size_t position;
};

static int by_hash(const void *left, const void *right)
{
    return strcmp(((const struct place *)left)->hash, ((const struct place *)right)->hash);
}

static int by_newer_side(const void *left, const void *right)
{
    const struct pair *a = left;
    const struct pair *b = right;
    if (a->commits[1] != b->commits[1])
        return a->commits[1] < b->commits[1] ? -1 : 1;
    /* The closest pairs say most about where a step is. */
    if (a->commits[0] != b->commits[0])
        return a->commits[0] > b->commits[0] ? -1 : 1;
    int order = strcmp(a->sides[0]->id, b->sides[0]->id);
    return order ? order : strcmp(a->sides[1]->id, b->sides[1]->id);
}

static const struct place *place_of(const struct run *run, const struct place *places, size_t count)
{
    return run->commit && !run->dirty ? bsearch(&(struct place){.hash = run->commit}, places, count,
                                                sizeof *places, by_hash)
                                      : NULL;
}

bool step_evidence_load(struct step_evidence *evidence, struct store *store,
                        const struct commit_line *line, struct error *err)
{
    struct runs *runs = &evidence->runs;
    if (!store_list_runs(store, runs, err))
        return false;
    if (runs->count < 2)
        return true;
    SORT(runs->items, runs->count, by_sitting);
    AUTO_FREE struct place *places = alloc_zeroed(line->count + 1, sizeof *places);
    for (size_t i = 0; i < line->count; i++)
        places[i] = (struct place){line->items[i].hash, i};
    SORT(places, line->count, by_hash);
    /* All sides of a sitting share its rounds, so two heads are a pair too. */
    for (size_t i = 0; i < runs->count; i++) {
        struct run *run = &runs->items[i];
        const struct place *a =
            run->role == ROLE_SINGLE ? NULL : place_of(run, places, line->count);
        FOR_EACH (other, run + 1, a ? MIN(runs->count - i, MOST_SIDES) - 1 : 0) {
            if (by_sitting(run, other) != 0)
                break;
            const struct place *b = place_of(other, places, line->count);
            if (b && a != b)
                *ARRAY_PUSH(evidence->items, evidence->count) =
                    a->position < b->position
                        ? (struct pair){{run, other}, {a->position, b->position}}
                        : (struct pair){{other, run}, {b->position, a->position}};
        }
    }
    ARRAY_SORT(evidence->items, evidence->count, by_newer_side);
    return true;
}

void step_evidence_release(struct step_evidence *evidence)
{
    runs_release(&evidence->runs);
    free(evidence->items);
    *evidence = (struct step_evidence){0};
}

static size_t first_past(const struct step_evidence *evidence, size_t commit)
{
    return PARTITION_POINT(at, evidence->count, evidence->items[at].commits[1] <= commit);
}

char *evidence_name(const char *run_id, const char *benchmark)
{
    return alloc_format("%s\n%s", run_id, benchmark);
}

/* Pruned samples no longer pair up by round, which only an exact metric can do without. */
static bool needs_rounds(const struct evidence_query *query)
{
    return !query->series->key.exact;
}

static bool is_of_series(const struct benchmark *benchmark, const struct series *series,
                         size_t commit)
{
    /* Before a commit changed `build` or `env`, the series had another definition than now. */
    bool since_redefined = false;
    for (size_t i = series->count; i-- > 0 && series->points[i].commit > commit;)
        since_redefined |= series->points[i].redefined;
    bool own = benchmark->series && !string_equal(benchmark->series, benchmark->definition);
    char *definition = since_redefined && own ? benchmark->definition : series->key.definition;
    return history_comparable(benchmark, &(struct benchmark){.definition = definition});
}

/* Adds nothing unless both sides measured the series' benchmark soundly. */
static bool judge_pair(const struct pair *pair, const struct evidence_query *query,
                       struct comparisons *comparisons, struct error *err)
{
    const struct series_key *key = &query->series->key;
    AUTO(run) both = {0};
    for (size_t side = 0; side < 2; side++) {
        alloc_replace(&both.id, alloc_string(pair->sides[side]->id));
        if (!store_load_benchmarks(query->store, &both, key->benchmark, err))
            return false;
        if (both.benchmark_count == side || (needs_rounds(query) && run_is_pruned(&both)) ||
            !is_of_series(&both.benchmarks[side], query->series, pair->commits[side]))
            return true;
    }
    judge_paired(&(struct judge_rules){query->thresholds, .suite_size = 1}, &both.benchmarks[0],
                 &both.benchmarks[1], comparisons);
    return true;
}

static void narrow(struct step *step, const struct pair *pair, const struct evidence_query *query)
{
    const struct point *points = query->series->points;
    size_t good = step->good_point;
    size_t bad = step->bad_point;
    while (good + 1 < bad && points[good + 1].commit <= pair->commits[0])
        good++;
    while (good + 1 < bad && points[bad - 1].commit >= pair->commits[1])
        bad--;
    size_t likeliest = step->point <= good ? good + 1 : step->point > bad ? bad : step->point;
    step_place(step, query->line, query->series, good, likeliest, bad);
}

static void confirm(struct step *step, const struct comparison *paired)
{
    /* A few points say less of its size than a comparison does. */
    if (step->provisional && isfinite(step->change) && isfinite(paired->change)) {
        step->change = paired->change;
        step->low = paired->low;
        step->high = paired->high;
        step->delta = paired->change * fabs(step->before);
        step->after = step->before + step->delta;
        step->matters = true;
    }
    step->confirmed = true;
    step->provisional = step->refuted = step->is_layout = false;
}

/* Only a comparison across the whole range can show that half of the step is not there. */
static void refute(struct step *step, const struct pair *pair, const struct comparison *paired,
                   const struct point *points)
{
    if (pair->commits[0] > points[step->good_point].commit ||
        pair->commits[1] < points[step->bad_point].commit)
        return;
    double half = step->change / 2;
    bool absent = paired->same || (half > 0 ? paired->high < half : paired->low > half);
    double as_built = paired->layouts.probed   ? paired->layouts.as_built
                      : !paired->layouts.count ? paired->change
                                               : NAN;
    step->refuted |= absent;
    step->is_layout |= absent && paired->same != SAMENESS_FILES && as_built / half > 1;
}

static bool is_on_track(const struct pair *pair, const struct series_key *key)
{
    return string_equal(pair->sides[0]->suite, key->suite) &&
           machine_equal(&pair->sides[0]->machine, &key->machine);
}

static void note_used(const struct pair *pair, const struct evidence_query *query)
{
    if (query->used && needs_rounds(query))
        FOR_EACH (side, pair->sides, COUNT_OF(pair->sides))
            string_list_add_owned(query->used,
                                  evidence_name((*side)->id, query->series->key.benchmark));
}

/* Pairs that reach beyond the commits from `first` to `last` take in another step too. */
static bool weigh_pairs(const struct step_evidence *evidence, const struct evidence_query *query,
                        struct step *step, size_t first, size_t last, struct error *err)
{
    const struct series *series = query->series;
    const struct point *points = series->points;
    size_t weighed = 0;
    for (size_t i = first_past(evidence, points[step->good_point].commit);
         i < evidence->count && evidence->items[i].commits[1] <= last && weighed < MOST_WEIGHED;
         i++) {
        const struct pair *pair = &evidence->items[i];
        if (pair->commits[0] < first || pair->commits[0] >= points[step->bad_point].commit ||
            !is_on_track(pair, &series->key))
            continue;
        AUTO(comparisons) comparisons = {0};
        if (!judge_pair(pair, query, &comparisons, err))
            return false;
        const struct comparison *paired = comparisons_find(&comparisons, step->metric);
        weighed += paired != NULL;
        if (paired)
            note_used(pair, query);
        if (paired && paired->verdict == step->verdict) {
            confirm(step, paired);
            narrow(step, pair, query);
        } else if (paired && !step->confirmed) {
            refute(step, pair, paired, points);
        }
    }
    return true;
}

bool step_evidence_confirm(const struct step_evidence *evidence, const struct evidence_query *query,
                           struct step *steps, size_t count, struct error *err)
{
    const struct series *series = query->series;
    size_t first = 0;
    FOR_EACH (step, steps, count) {
        bool counts = step->matters || step->provisional;
        if (!counts && !query->used)
            continue;
        const struct step *next = step + 1;
        while (next < steps + count && !next->matters)
            next++;
        size_t last = next < steps + count ? next->point - 1 : series->count - 1;
        if (!weigh_pairs(evidence, query, step, first, series->points[last].commit, err))
            return false;
        if (counts)
            first = series->points[step->point].commit;
    }
    return true;
}

static bool is_covered(const struct steps *steps, size_t first, size_t point)
{
    for (size_t i = first; i < steps->count; i++)
        if (steps->items[i].kind == STEP_SUDDEN && steps->items[i].good_point < point &&
            point <= steps->items[i].bad_point)
            return true;
    return false;
}

static bool bridge(const struct step_evidence *evidence, const struct evidence_query *query,
                   const struct step_rules *rules, size_t point, struct steps *steps,
                   struct error *err)
{
    const struct series *series = query->series;
    const struct point *after = &series->points[point];
    size_t first = first_past(evidence, after->commit - 1);
    for (size_t i = first; i < evidence->count && evidence->items[i].commits[1] == after->commit &&
                           i < first + MOST_WEIGHED;
         i++) {
        const struct pair *pair = &evidence->items[i];
        if (pair->commits[0] != after[-1].commit || !is_on_track(pair, &series->key))
            continue;
        AUTO(comparisons) comparisons = {0};
        if (!judge_pair(pair, query, &comparisons, err))
            return false;
        const struct comparison *paired = comparisons_find(&comparisons, series->key.metric);
        if (!paired || !paired->gated || !isfinite(paired->change) ||
            (paired->verdict != VERDICT_REGRESSION && paired->verdict != VERDICT_IMPROVEMENT))
            continue;
        note_used(pair, query);
        steps_add_compared(rules, series, point, paired, steps);
        break;
    }
    return true;
}

bool step_evidence_bridge(const struct step_evidence *evidence, const struct evidence_query *query,
                          const struct step_rules *rules, struct steps *steps, size_t first,
                          struct error *err)
{
    const struct series *series = query->series;
    for (size_t point = 1; evidence->count && !series->key.exact && point < series->count; point++)
        if ((point == 1 || series->points[point].redefined) && !is_covered(steps, first, point) &&
            !bridge(evidence, query, rules, point, steps, err))
            return false;
    return true;
}

static void weigh_finding(const struct watch_finding *finding, const struct pair *pair,
                          const struct evidence_query *query, struct step *step)
{
    size_t good = query->series->points[step->good_point].commit;
    size_t bad = query->series->points[step->bad_point].commit;
    bool traced = finding->outcome == BISECT_CULPRIT || finding->outcome == BISECT_HIDDEN;
    if (traced && finding->verdict == step->verdict && pair->commits[0] < bad &&
        pair->commits[1] > good) {
        confirm(step, &(struct comparison){.change = NAN});
        narrow(step, pair, query);
    } else if (finding->outcome == BISECT_NO_DIFFERENCE && !step->confirmed) {
        step->refuted |= pair->commits[0] < query->series->points[step->point].commit &&
                         pair->commits[1] >= query->series->points[step->point].commit;
    }
}

void step_evidence_confirm_by_watch(const struct watch_findings *findings,
                                    const struct evidence_query *query, struct step *steps,
                                    size_t count)
{
    const struct series_key *key = &query->series->key;
    FOR_EACH (finding, findings->items, findings->count) {
        if (!string_equal(finding->benchmark, key->benchmark) ||
            !string_equal(finding->metric, key->metric))
            continue;
        struct pair pair = {.commits = {commit_line_find(query->line, finding->after),
                                        commit_line_find(query->line, finding->commit)}};
        if (pair.commits[0] == SIZE_MAX || pair.commits[1] == SIZE_MAX)
            continue;
        FOR_EACH (step, steps, count)
            weigh_finding(finding, &pair, query, step);
    }
}
