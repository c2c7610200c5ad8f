#include "harness/judge/steps.h"

#include <math.h>

#include "core/base/text.h"
#include "core/run/custom_metric.h"
#include "harness/judge/gate.h"
#include "stats/drift.h"
#include "stats/early_changepoints.h"
#include "stats/exact_changepoints.h"

/* So that rounding cannot push a change of exactly the threshold past it. */
static const double ROUNDING = 1 + 1e-9;
/* Creep is no news if this much of it is one step, which is listed already. */
static const double MOST_IN_ONE_STEP = 0.75;
/* Until a history shows otherwise, sittings are taken to differ by this much. */
static const double SPEED_WANDER = 0.025;
static const double AMOUNT_WANDER = 0.005;
enum { FEWEST_FOR_A_SPREAD = 3, FEWEST_TO_TELL = 10 };

/* A series as the statistics see it. Noise in a measurement grows with it, hence the logarithms. */
struct track {
    const struct series *series;
    double *values;
    bool exact;
    bool logarithmic;
};

static struct track track_of(const struct series *series)
{
    struct track track = {series, alloc_zeroed(series->count + 1, sizeof *track.values), false,
                          true};
    size_t steady = 0;
    FOR_EACH (point, series->points, series->count) {
        steady += point->low == point->high;
        track.logarithmic &= point->value > 0;
    }
    track.exact = series->key.exact && 2 * steady > series->count;
    track.logarithmic &= !track.exact;
    for (size_t i = 0; i < series->count; i++)
        track.values[i] =
            track.logarithmic ? log(series->points[i].value) : series->points[i].value;
    return track;
}

static void track_release(struct track *track)
{
    alloc_free_indirect(&track->values);
}

static double *sample_spreads(const struct track *track)
{
    double *spreads = alloc_zeroed(track->series->count + 1, sizeof *spreads);
    for (size_t i = 0; i < track->series->count; i++) {
        const struct point *point = &track->series->points[i];
        spreads[i] = point->samples < FEWEST_FOR_A_SPREAD
                         ? NAN
                         : (point->high - point->low) / (track->logarithmic ? point->value : 1);
    }
    return spreads;
}

static struct changepoints changepoints_in(const struct track *track, double threshold)
{
    const struct series *series = track->series;
    if (track->exact)
        return exact_changepoints_of(track->values, series->count, threshold);
    struct changepoints changes =
        changepoints_of(track->values, series->count, track->logarithmic, threshold);
    bool is_amount =
        string_equal(series->key.unit, UNIT_BYTES) || string_equal(series->key.unit, UNIT_COUNT);
    double wander = is_amount ? AMOUNT_WANDER : SPEED_WANDER;
    double level = track->logarithmic ? 1 : fabs(median_of(track->values, series->count));
    AUTO_FREE double *spreads = sample_spreads(track);
    early_changepoints_add(track->values, spreads, series->count, wander * level, &changes);
    return changes;
}

size_t judge_level_start(const struct series *series)
{
    AUTO(track) track = track_of(series);
    AUTO(changepoints) changes = changepoints_in(&track, INFINITY);
    size_t start = 0;
    FOR_EACH (change, changes.items, changes.count)
        start = change->fresh ? start : change->place.likeliest;
    return start;
}

struct step_search {
    const struct step_rules *rules;
    struct track track;
    struct gate gate;
    struct steps *steps;
    size_t first;      /* where this series' sudden steps start among `steps`, */
    size_t sudden_end; /* and end */
};

static struct gate gate_for(const struct step_rules *rules, const struct series_key *key)
{
    struct metric metric = {.name = key->metric,
                            .unit = key->unit,
                            .meter = key->meter,
                            .scope = key->scope,
                            .higher_is_better = key->higher_is_better,
                            .exact = key->exact};
    struct benchmark alone = {.name = key->benchmark, .metrics = &metric, .metric_count = 1};
    struct thresholds defaults = {0};
    const struct thresholds *thresholds = rules->thresholds ? rules->thresholds : &defaults;
    return gate_of(&(struct judge_rules){thresholds, .suite_size = 1}, &alone, &metric);
}

void step_place(struct step *step, const struct commit_line *line, const struct series *series,
                size_t good, size_t likeliest, size_t bad)
{
    const struct point *points = series->points;
    const struct line_commit *commit = &line->items[points[likeliest].commit];
    step->good_point = good;
    step->point = likeliest;
    step->bad_point = bad;
    step->suspects = points[bad].commit - points[good].commit;
    alloc_replace(&step->good, alloc_string(line->items[points[good].commit].hash));
    alloc_replace(&step->bad, alloc_string(line->items[points[bad].commit].hash));
    alloc_replace(&step->commit, alloc_string(commit->hash));
    alloc_replace(&step->subject, *commit->subject ? alloc_string(commit->subject) : NULL);
}

static void set_size(struct step *step, const struct changepoint *change, bool logarithmic)
{
    double rise = change->after - change->before;
    step->before = logarithmic ? exp(change->before) : change->before;
    step->after = logarithmic ? exp(change->after) : change->after;
    step->delta = step->after - step->before;
    double scale = step->before == 0 ? NAN : fabs(step->before);
    step->change = logarithmic ? expm1(rise) : rise / scale;
    step->low = logarithmic ? expm1(rise - change->radius) : (rise - change->radius) / scale;
    step->high = logarithmic ? expm1(rise + change->radius) : (rise + change->radius) / scale;
    step->points_before = change->before_count;
    step->points_after = change->after_count;
}

static struct step step_of(const struct step_search *search, const struct changepoint *change,
                           enum step_kind kind)
{
    const struct series *series = search->track.series;
    const struct series_key *key = &series->key;
    const struct gate *gate = &search->gate;
    struct step step = {.suite = alloc_string(key->suite),
                        .machine = alloc_string(key->machine.name),
                        .benchmark = alloc_string(key->benchmark),
                        .metric = alloc_string(key->metric),
                        .unit = alloc_string(key->unit),
                        .kind = kind,
                        .threshold = gate->fraction,
                        .provisional = change->fresh};
    step_place(&step, search->rules->line, series, change->place.earliest - 1,
               change->place.likeliest, change->place.latest);
    set_size(&step, change, search->track.logarithmic);
    bool rises = change->after > change->before;
    step.verdict = rises == key->higher_is_better ? VERDICT_IMPROVEMENT : VERDICT_REGRESSION;
    step.matters =
        fabs(step.delta) > ROUNDING * fmax(gate->fraction * fabs(step.before), gate->least_delta);
    step.gated =
        gate->on && !series->points[step.good_point].scaled && !series->points[step.point].scaled;
    return step;
}

/* The latest acceptance of a commit after the point `good`, and up to the point `bad`. */
static const struct acceptance *acceptance_between(const struct step_search *search, size_t good,
                                                   size_t bad, size_t *commit)
{
    const struct acceptances *acceptances = search->rules->acceptances;
    const struct series *series = search->track.series;
    const struct acceptance *latest = NULL;
    *commit = series->points[good].commit;
    for (size_t i = 0; acceptances && i < acceptances->count; i++) {
        const struct acceptance *acceptance = &acceptances->items[i];
        if (!acceptance_covers(acceptance, &series->key))
            continue;
        for (size_t at = series->points[bad].commit; at > *commit; at--)
            if (string_equal(search->rules->line->items[at].hash, acceptance->commit)) {
                latest = acceptance;
                *commit = at;
                break;
            }
    }
    return latest;
}

static void add_sudden(struct step_search *search, const struct changepoint *change)
{
    struct step step = step_of(search, change, STEP_SUDDEN);
    size_t commit;
    const struct acceptance *acceptance =
        acceptance_between(search, step.good_point, step.bad_point, &commit);
    if (acceptance)
        step_accept(&step, acceptance->reason, acceptance->commit);
    *ARRAY_PUSH(search->steps->items, search->steps->count) = step;
}

void steps_add_compared(const struct step_rules *rules, const struct series *series, size_t point,
                        const struct comparison *paired, struct steps *steps)
{
    struct step_search search = {
        rules, {.series = series}, gate_for(rules, &series->key), .steps = steps};
    double before = series->points[point - 1].value;
    add_sudden(&search, &(struct changepoint){{point, point, point},
                                              before,
                                              before + paired->change * fabs(before),
                                              .before_count = 1,
                                              .after_count = 1});
    struct step *step = &steps->items[steps->count - 1];
    step->low = paired->low;
    step->high = paired->high;
    step->confirmed = true;
}

static bool is_mostly_one_step(const struct step_search *search, const struct step *creep,
                               size_t first, size_t last)
{
    for (size_t i = search->first; i < search->sudden_end; i++) {
        const struct step *step = &search->steps->items[i];
        if (step->point > first && step->point <= last &&
            step->delta / creep->delta > MOST_IN_ONE_STEP)
            return true;
    }
    return false;
}

/* Among the points from `first` to `last`. Leaves `creep` alone if there is none. */
static bool find_creep(const struct step_search *search, size_t first, size_t last, int direction,
                       struct step *creep)
{
    const struct track *track = &search->track;
    double fraction = search->gate.fraction * ROUNDING;
    struct drift_query query = {track->values + first, last + 1 - first, track->exact,
                                .direction = direction};
    if (track->logarithmic) {
        fraction = fmax(fraction, search->gate.least_delta / track->series->points[first].value);
        query.least = direction > 0 ? log1p(fraction) : -log1p(-fmin(fraction, 1));
    } else {
        query.least = search->gate.least_delta;
        query.fraction = fraction;
    }
    struct drift drift;
    if (!drift_find(&query, &drift))
        return false;
    struct changepoint change = {{first + drift.start + 1, first + drift.passed, first + drift.end},
                                 drift.before,
                                 drift.after,
                                 drift.radius,
                                 .before_count = drift.count,
                                 .after_count = drift.count};
    AUTO(step) found = step_of(search, &change, STEP_CREEP);
    if (!found.matters || (!track->exact && is_mostly_one_step(search, &found, first, last)))
        return false;
    step_release(creep);
    *creep = found;
    found = (struct step){0};
    return true;
}

/* Accepting creep accepts it up to that commit. What comes later adds up afresh. */
static void add_creep(struct step_search *search, size_t first, size_t last, int direction)
{
    struct steps *steps = search->steps;
    struct step creep = {0};
    if (first >= last || !find_creep(search, first, last, direction, &creep))
        return;
    size_t commit;
    const struct acceptance *acceptance =
        acceptance_between(search, creep.good_point, last, &commit);
    size_t split = last;
    while (acceptance && search->track.series->points[split].commit > commit)
        split--;
    struct step since = {0};
    bool goes_on = split < last && find_creep(search, split, last, direction, &since);
    if (!goes_on || find_creep(search, first, split, direction, &creep)) {
        if (acceptance)
            step_accept(&creep, acceptance->reason, acceptance->commit);
        *ARRAY_PUSH(steps->items, steps->count) = creep;
    } else {
        step_release(&creep);
    }
    if (goes_on)
        *ARRAY_PUSH(steps->items, steps->count) = since;
}

void judge_steps(const struct step_rules *rules, const struct series *series, struct steps *steps)
{
    AUTO(track) track = track_of(series);
    struct step_search search = {rules, track, gate_for(rules, &series->key), steps,
                                 .first = steps->count};
    steps->searched++;
    AUTO(changepoints) changes = changepoints_in(&track, search.gate.fraction);
    steps->too_short += !changes.count && series->count < (series->key.exact ? 2 : FEWEST_TO_TELL);
    FOR_EACH (change, changes.items, changes.count)
        add_sudden(&search, change);
    search.sudden_end = steps->count;

    /* Creep is what happens between the steps that get attention for themselves. */
    size_t first = 0;
    for (size_t i = search.first; i <= search.sudden_end; i++) {
        const struct step *step = i < search.sudden_end ? &steps->items[i] : NULL;
        if (step && !step->matters)
            continue;
        size_t last = step ? step->good_point : series->count - 1;
        size_t next = step ? step->bad_point : 0;
        add_creep(&search, first, last, 1);
        add_creep(&search, first, last, -1);
        first = next;
    }
}
