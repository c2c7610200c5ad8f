#include "stats/drift.h"

#include <math.h>

#include "stats/contrast.h"
#include "stats/distribution.h"

/* A span is judged by the centres of its blocks. Of a long block, only some values are read. */
enum { MOST_BLOCKS = 8, FEWEST_BLOCKS = 4, SHORTEST_BLOCK = 3, MOST_READ = 40 };

/* In standard deviations. */
static const double DRIFT_SCORE = 5;
/* Machines wander, which no number of values averages away: this share of one value's variance. */
static const double DRIFT_WANDER = 0.05;

/* Centres are multiplied by the direction, so that every drift rises. */
struct blocks {
    double centres[MOST_BLOCKS];
    size_t count;
    size_t length;   /* of each */
    size_t read;     /* from each */
    double variance; /* of one value */
    size_t freedom;
};

static double least_from(const struct drift_query *query, double level)
{
    return fmax(query->least, query->fraction * fabs(level));
}

static struct blocks blocks_of(const struct drift_query *query, size_t first, size_t length)
{
    struct blocks blocks = {.count = length / SHORTEST_BLOCK};
    blocks.count = blocks.count < MOST_BLOCKS ? blocks.count : MOST_BLOCKS;
    blocks.length = length / blocks.count;
    blocks.read = blocks.length < MOST_READ ? blocks.length : MOST_READ;
    double spacing = (double)(length - 1) / (double)(blocks.count * blocks.read - 1);
    double squares = 0;
    for (size_t b = 0; b < blocks.count; b++) {
        double read[MOST_READ];
        for (size_t i = 0; i < blocks.read; i++)
            read[i] =
                query->values[first + (size_t)(spacing * (double)(b * blocks.read + i) + 0.5)];
        struct side side = side_of(read, blocks.read);
        blocks.centres[b] = query->direction * side.centre;
        /* Trimming three values leaves one, so theirs is taken from the whole block. */
        squares += side.freedom ? side.variance : side.farthest * side.farthest;
        blocks.freedom += side.freedom ? side.freedom : 1;
    }
    blocks.variance = squares / (double)blocks.count;
    return blocks;
}

/* A block's noise shows within it, and in how far the blocks move against the drift. */
static double variance_of_centre(const struct blocks *blocks)
{
    double setbacks = 0;
    for (size_t b = 1; b < blocks->count; b++)
        setbacks += pow(fmin(blocks->centres[b] - blocks->centres[b - 1], 0), 2);
    return fmax(blocks->variance * (1 / (double)blocks->read + DRIFT_WANDER),
                setbacks / (double)(blocks->count - 1) * 2);
}

static bool is_sure(const struct blocks *blocks)
{
    const double *centres = blocks->centres;
    size_t last = blocks->count - 1;
    /* One odd block at an end is a burst of noise. */
    double quarter = (centres[last] - centres[0]) / 4;
    if (centres[1] > centres[last] - quarter || centres[last - 1] < centres[0] + quarter)
        return false;
    size_t third = (blocks->count + 1) / 3;
    double sum = 0;
    for (size_t b = 0; b < third; b++)
        sum += centres[last - b] - centres[b];
    return sum > DRIFT_SCORE * sqrt(2 * (double)third * variance_of_centre(blocks));
}

/* The place, after `first` and before `end`, that best parts values up to `level` from those past.
 */
static size_t crossing(const struct drift_query *query, size_t first, size_t end, double level)
{
    size_t best = first + 1;
    ptrdiff_t balance = 0;
    ptrdiff_t most = 0;
    for (size_t i = first + 1; i + 1 < end; i++) {
        balance += query->direction * query->values[i] > level ? -1 : 1;
        if (balance > most) {
            most = balance;
            best = i + 1;
        }
    }
    return best;
}

/* Replaces `drift` if the span holds a sure one that is clearly larger. */
static void try_span(const struct drift_query *query, size_t first, size_t length,
                     struct drift *drift)
{
    struct blocks blocks = blocks_of(query, first, length);
    double before = blocks.centres[0];
    double after = blocks.centres[blocks.count - 1];
    double least = least_from(query, before);
    if (!(after - before > fmax(least, 1.1 * fabs(drift->after - drift->before))) ||
        !is_sure(&blocks))
        return;
    double error = sqrt(variance_of_centre(&blocks));
    double margin = fmin(fmax(error, 1e-6 * (after - before)), (after - before) / 4);
    size_t end = first + length;
    *drift = (struct drift){
        .start = crossing(query, first, end, before + fmin(margin, least)) - 1,
        .passed = crossing(query, first, end, before + least),
        .end = crossing(query, first, end, fmax(after - margin, before + least)),
        .before = query->direction * before,
        .after = query->direction * after,
        .radius = student_critical(0.05, blocks.freedom) * M_SQRT2 * error,
        .count = blocks.read,
    };
    /* One that is still under way at an end of the span reaches that end. */
    if (blocks.centres[1] - before > 2 * error && drift->start < first + blocks.length)
        drift->start = first;
    if (after - blocks.centres[blocks.count - 2] > 2 * error && drift->end + blocks.length >= end)
        drift->end = end - 1;
}

/* From the best value to the last. */
static bool find_exact(const struct drift_query *query, struct drift *drift)
{
    const double *values = query->values;
    size_t start = 0;
    for (size_t i = 1; i < query->count; i++)
        start = query->direction * (values[i] - values[start]) <= 0 ? i : start;
    double least = least_from(query, values[start]);
    size_t end = query->count - 1;
    if (!(query->direction * (values[end] - values[start]) > least))
        return false;
    while (values[end - 1] == values[end])
        end--;
    size_t passed = end;
    while (query->direction * (values[passed - 1] - values[start]) > least)
        passed--;
    *drift = (struct drift){start, passed, end, values[start], values[end], .count = 1};
    return true;
}

bool drift_find(const struct drift_query *query, struct drift *drift)
{
    *drift = (struct drift){0};
    if (query->exact)
        return query->count > 1 && find_exact(query, drift);
    /* The whole, and ever shorter spans at each end: those see what the whole blurs. */
    for (size_t length = query->count; length >= (size_t)FEWEST_BLOCKS * SHORTEST_BLOCK;
         length /= 2) {
        try_span(query, query->count - length, length, drift);
        if (length < query->count)
            try_span(query, 0, length, drift);
        if (length < 2 * (size_t)MOST_BLOCKS * SHORTEST_BLOCK)
            break;
    }
    return drift->count > 0;
}
