#include "harness/judge/rank.h"

#include <math.h>
#include <string.h>

#include "core/base/text.h"
#include "harness/judge/paired.h"

/* The runs of one comparison, base first. */
struct sides {
    const struct run *runs;
    size_t count;
};

struct entrant {
    const struct run *run;
    const struct benchmark *benchmark;
    const struct metric *metric;
    enum placing_status status;
    double value;
    double cost; /* lower is better */
};

static bool is_pruned(const struct benchmark *benchmark, const char *name)
{
    const struct metric *metric = benchmark_leading_metric(benchmark, name);
    return metric && metric->pruned.count;
}

static bool share_rounds(const struct entrant *entrants, size_t count, const char *metric)
{
    FOR_EACH (entrant, entrants, count)
        if (!string_equal(entrant->run->sitting, entrants->run->sitting) ||
            (entrant->benchmark && is_pruned(entrant->benchmark, metric)))
            return false;
    return true;
}

/* Gives the first that has a value. The others must have measured the same thing as it did. */
static struct entrant find_samples(struct entrant *entrants, size_t count,
                                   const struct ranking *ranking)
{
    struct entrant first = {0};
    FOR_EACH (entrant, entrants, count) {
        const struct benchmark *benchmark = entrant->benchmark;
        bool failed = benchmark && benchmark->status != BENCHMARK_OK;
        entrant->status = failed ? PLACING_FAILED : PLACING_MISSING;
        if (!benchmark || failed)
            continue;
        const struct metric *metric =
            ranking->paired && !first.metric
                ? benchmark_leading_metric(benchmark, ranking->metric)
                : benchmark_metric(benchmark, ranking->metric,
                                   first.metric ? first.metric->mode : ROUND_SOLO);
        if (!metric || !metric_has_samples(metric) ||
            (first.metric && !metric_same_series(first.metric, metric)))
            continue;
        entrant->status = PLACING_OK;
        entrant->metric = metric;
        entrant->value = median_of(metric->samples, metric->sample_count);
        first = first.metric ? first : *entrant;
    }
    return first;
}

/* Medians differ by the noise that pairing cancels, so each is the first's, moved by its change. */
static void find_value(struct entrant *entrant, const struct entrant *first, bool paired)
{
    if (paired && !entrant->metric->exact && entrant->run != first->run) {
        struct effect effect =
            judge_paired_any(first->benchmark, entrant->benchmark, first->metric, STATED_ALPHA);
        entrant->value =
            first->value + effect.estimate * (first->value == 0 ? 1 : fabs(first->value));
    }
    entrant->cost = first->metric->higher_is_better ? -entrant->value : entrant->value;
}

static int best_first(const void *left, const void *right)
{
    const struct entrant *a = left;
    const struct entrant *b = right;
    if (a->status != b->status)
        return ORDER(a->status, b->status);
    return a->cost != b->cost ? ORDER(a->cost, b->cost) : ORDER(a->run, b->run);
}

static bool is_surely_behind(const struct entrant *ahead, const struct entrant *entrant,
                             bool paired, double alpha)
{
    const struct metric *metric = ahead->metric;
    if (paired) {
        struct interval sure =
            judge_paired_any(ahead->benchmark, entrant->benchmark, metric, alpha).sure;
        return metric->higher_is_better ? sure.high < 0 : sure.low > 0;
    }
    struct summary a = summary_of(metric->samples, metric->sample_count);
    struct summary b = summary_of(entrant->metric->samples, entrant->metric->sample_count);
    return metric->exact && (a.max < b.min || b.max < a.min);
}

static void place(struct ranking *ranking, const struct entrant *entrants, size_t count)
{
    /* Which sides are neighbours is known only afterwards, so every pair has its share. */
    double alpha = STATED_ALPHA / ((double)count * (double)(count - 1) / 2);
    double best = entrants->value;
    FOR_EACH (entrant, entrants, count) {
        struct placing *placing = ARRAY_PUSH(ranking->placings, ranking->count);
        *placing = (struct placing){alloc_string(entrant->run->side), entrant->status, .value = NAN,
                                    .change = NAN};
        if (entrant->status != PLACING_OK)
            continue;
        placing->tied =
            entrant > entrants && !is_surely_behind(entrant - 1, entrant, ranking->paired, alpha);
        placing->rank = placing->tied ? placing[-1].rank : ranking->count;
        placing->value = entrant->value;
        placing->change = best == 0 ? NAN : (entrant->value - best) / fabs(best);
    }
}

static void rank_by(struct sides sides, const struct comparison *row, struct ranking *ranking)
{
    struct entrant entrants[MOST_SIDES] = {0};
    for (size_t i = 0; i < sides.count; i++)
        entrants[i] = (struct entrant){
            &sides.runs[i], .benchmark = run_benchmark(&sides.runs[i], row->benchmark, 0)};
    *ranking = (struct ranking){alloc_string(sides.runs->machine.name),
                                alloc_string(row->benchmark), alloc_string(row->metric),
                                .paired = share_rounds(entrants, sides.count, row->metric)};
    struct entrant first = find_samples(entrants, sides.count, ranking);
    ranking->unit = alloc_string(first.metric ? first.metric->unit : row->unit);
    FOR_EACH (entrant, entrants, first.metric ? sides.count : 0)
        if (entrant->metric)
            find_value(entrant, &first, ranking->paired);
    SORT(entrants, sides.count, best_first);
    place(ranking, entrants, sides.count);
}

static size_t rank_of(const struct ranking *ranking, const char *side)
{
    FOR_EACH (placing, ranking->placings, ranking->count)
        if (string_equal(placing->side, side))
            return placing->rank;
    return 0;
}

/* A primary metric whose gate was turned off gives way to the benchmark's own gated ones. */
static int claim_to_rank(const struct comparison *row)
{
    if (comparison_fails_benchmark(row))
        return 1;
    if (row->gated && row->primary)
        return 4;
    return row->gated && !metric_is_builtin(row->metric) ? 3 : row->primary ? 2 : 0;
}

/* The rows are one benchmark's, by metric. */
static void rank_benchmark(struct sides sides, struct comparison *rows, size_t count,
                           struct rankings *rankings)
{
    int best = 1;
    FOR_EACH (row, rows, count)
        best = claim_to_rank(row) > best ? claim_to_rank(row) : best;
    for (size_t first = 0, end = 0; first < count; first = end) {
        const struct comparison *chosen = NULL;
        for (; end < count && string_equal(rows[end].metric, rows[first].metric); end++)
            chosen = claim_to_rank(&rows[end]) == best ? &rows[end] : chosen;
        if (!chosen)
            continue;
        struct ranking *ranking = ARRAY_PUSH(rankings->items, rankings->count);
        rank_by(sides, chosen, ranking);
        FOR_EACH (row, rows + first, end - first) {
            row->rank = rank_of(ranking, row->side);
            row->base_rank = rank_of(ranking, sides.runs->side);
        }
    }
}

/* Each shard has runs of its own. */
static struct sides find_sides(const struct result *result, const struct comparison *row)
{
    FOR_EACH (run, result->runs.items, result->runs.count) {
        const struct run *base = result_base_of(result, run);
        if (base && (!row->machine || string_equal(row->machine, run->machine.name)) &&
            run_benchmark(run, row->benchmark, 0))
            return (struct sides){base, 1 + result_count_heads(result, base)};
    }
    return (struct sides){0};
}

static int by_benchmark(const struct comparison *a, const struct comparison *b)
{
    int order = strverscmp(a->benchmark, b->benchmark);
    return order ? order : strcmp(string_or_empty(a->machine), string_or_empty(b->machine));
}

static int by_metric(const void *left, const void *right)
{
    const struct comparison *a = left;
    const struct comparison *b = right;
    int order = by_benchmark(a, b);
    return order ? order : strverscmp(a->metric, b->metric);
}

void rank_sides(struct result *result)
{
    rankings_release(&result->rankings);
    if (result_count_heads(result, result_base(result)) < 2)
        return;
    struct comparison *rows = result->comparisons.items;
    size_t count = result->comparisons.count;
    SORT(rows, count, by_metric);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && by_benchmark(&rows[first], &rows[end]) == 0)
            end++;
        struct sides sides = find_sides(result, &rows[first]);
        if (sides.count)
            rank_benchmark(sides, rows + first, end - first, &result->rankings);
    }
}
