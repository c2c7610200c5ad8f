/* A fit proposes changepoints. The weakest is dropped until each that is left passes a test against
 * its neighbours. What is too small to show in single values is then sought in block means. */
#include "stats/changepoints.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "stats/changepoint_test.h"
#include "stats/level_fit.h"
#include "stats/summary.h"

/* A changepoint that fails with at least this strength may only be in the wrong place. */
static const double SECOND_CHANCE = 0.7;
/* A line must fit better than a step by the first of these. Each further changepoint in the same
 * direction makes a slope likelier by the second. */
static const double RAMP_SCORE = 1;
static const double RAMP_RUN_BONUS = 6;

struct candidate {
    size_t at;
    double strength;
    bool fresh;
    bool placed; /* as well as it can be between its present neighbours */
};

struct search {
    struct changepoint_data data;
    struct candidate *candidates;
    size_t count;
};

static struct changepoint_site site_of(const struct search *search, size_t index)
{
    const struct candidate *candidates = search->candidates;
    return (struct changepoint_site){
        &search->data, index ? candidates[index - 1].at : 0, candidates[index].at,
        index + 1 < search->count ? candidates[index + 1].at : search->data.count};
}

/* From the candidate before `first`, up to `end`. */
static void test_around(struct search *search, size_t first, size_t end)
{
    for (size_t i = first - (first > 0); i < end && i < search->count; i++)
        search->candidates[i].strength =
            changepoint_strength(site_of(search, i), &search->candidates[i].fresh);
}

static void relocate(struct search *search, size_t index)
{
    struct candidate *candidate = &search->candidates[index];
    size_t at = changepoint_locate(site_of(search, index)).likeliest;
    candidate->placed = true;
    if (at == candidate->at)
        return;
    candidate->at = at;
    test_around(search, index, index + 2);
}

static void drop(struct search *search, size_t index)
{
    struct candidate *candidates = search->candidates;
    memmove(&candidates[index], &candidates[index + 1],
            (--search->count - index) * sizeof *candidates);
    candidates[index - (index > 0)].placed = candidates[index].placed = false;
    test_around(search, index, index + 1);
}

static void prune(struct search *search)
{
    const struct candidate *candidates = search->candidates;
    while (search->count) {
        size_t weakest = 0;
        for (size_t i = 1; i < search->count; i++)
            weakest = candidates[i].strength < candidates[weakest].strength ? i : weakest;
        if (candidates[weakest].strength >= 1)
            return;
        if (candidates[weakest].strength >= SECOND_CHANCE && !candidates[weakest].placed)
            relocate(search, weakest);
        else
            drop(search, weakest);
    }
}

/* The fit needs more evidence for a change than the last few values can give. */
static void try_the_end(struct search *search)
{
    const struct candidate *last = search->count ? &search->candidates[search->count - 1] : NULL;
    if (last && last->fresh)
        return;
    size_t start = last ? last->at : 0;
    size_t end = search->data.count;
    struct candidate best = {0};
    for (size_t age = 1; age <= CHANGEPOINT_FRESH_MOST && start + age < end; age++) {
        double score = changepoint_fresh_score(
            (struct changepoint_site){&search->data, start, end - age, end});
        if (score > best.strength)
            best = (struct candidate){end - age, score, .fresh = true};
    }
    if (best.fresh)
        search->candidates[search->count++] = best;
}

/* A slope is fitted as a flight of steps, none of which a commit is to blame for. */
static void drop_slopes(struct changepoints *found, const double *ramp_scores)
{
    size_t kept = 0;
    for (size_t first = 0; first < found->count;) {
        bool rises = found->items[first].after > found->items[first].before;
        double evidence = -RAMP_RUN_BONUS;
        size_t end = first;
        while (end < found->count && ramp_scores[end] > CHANGEPOINT_NO_RAMP &&
               (found->items[end].after > found->items[end].before) == rises)
            evidence += ramp_scores[end++] + RAMP_RUN_BONUS;
        end += end == first;
        for (; first < end; first++)
            if (evidence < RAMP_SCORE)
                found->items[kept++] = found->items[first];
    }
    found->count = kept;
}

static struct changepoints describe(const struct search *search)
{
    struct changepoints found = {stats_allocate(search->count, sizeof *found.items), search->count};
    double *ramp_scores = stats_allocate(found.count, sizeof *ramp_scores);
    for (size_t i = 0; i < found.count; i++) {
        found.items[i] = changepoint_describe(site_of(search, i));
        found.items[i].fresh = search->candidates[i].fresh;
        ramp_scores[i] = changepoint_ramp_score(site_of(search, i));
    }
    drop_slopes(&found, ramp_scores);
    free(ramp_scores);
    return found;
}

static struct changepoints find(struct changepoint_data data)
{
    double *fitted = stats_allocate(data.count, sizeof *fitted);
    struct search search = {data, stats_allocate(data.count, sizeof *search.candidates), 0};
    level_fit(data.values, data.count, fitted);
    for (size_t i = 1; i < data.count; i++)
        if (fitted[i] != fitted[i - 1])
            search.candidates[search.count++].at = i;
    for (size_t i = 0; i < data.count; i++)
        fitted[i] = data.values[i] - fitted[i];
    search.data.residuals = fitted;

    test_around(&search, 0, search.count);
    prune(&search);
    for (size_t i = 0; i < search.count; i++)
        relocate(&search, i);
    prune(&search);
    try_the_end(&search);
    struct changepoints found = describe(&search);
    free(fitted);
    free(search.candidates);
    return found;
}

/* Adds the changepoints that show in the means of blocks of the values from `first` to `end`. */
static void find_in_blocks(struct changepoint_data data, size_t first, size_t end,
                           struct changepoints *found)
{
    data.count = (end - first) / CHANGEPOINT_BLOCK;
    if (data.count / 2 < CHANGEPOINT_FEWEST_BLOCKS)
        return;
    double *means = stats_allocate(data.count, sizeof *means);
    for (size_t i = 0; i < data.count; i++)
        means[i] = side_of(data.values + first + i * CHANGEPOINT_BLOCK, CHANGEPOINT_BLOCK).centre;
    data.values = means;
    data.blocks = true;
    struct changepoints coarse = find(data);
    for (size_t i = 0; i < coarse.count; i++) {
        struct changepoint change = coarse.items[i];
        change.place =
            (struct location){first + (change.place.earliest - 1) * CHANGEPOINT_BLOCK + 1,
                              first + change.place.likeliest * CHANGEPOINT_BLOCK,
                              first + (change.place.latest + 1) * CHANGEPOINT_BLOCK - 1};
        change.before_count *= CHANGEPOINT_BLOCK;
        change.after_count *= CHANGEPOINT_BLOCK;
        found->items[found->count++] = change;
    }
    changepoints_release(&coarse);
    free(means);
}

struct changepoints changepoints_of(const double *values, size_t count, bool logarithmic,
                                    double threshold)
{
    if (count < CHANGEPOINTS_FEWEST_VALUES)
        return (struct changepoints){0};
    struct changepoint_data data = {.values = values,
                                    .count = count,
                                    .logarithmic = logarithmic,
                                    .threshold = threshold,
                                    .whole_count = count};
    struct changepoints fine = find(data);
    struct changepoints found = {
        stats_allocate(fine.count + count / CHANGEPOINT_BLOCK, sizeof *found.items), 0};
    size_t first = 0;
    for (size_t i = 0; i < fine.count; i++) {
        find_in_blocks(data, first, fine.items[i].place.likeliest, &found);
        found.items[found.count++] = fine.items[i];
        first = fine.items[i].place.likeliest;
    }
    find_in_blocks(data, first, count, &found);
    changepoints_release(&fine);
    return found;
}

void changepoints_release(struct changepoints *found)
{
    free(found->items);
    *found = (struct changepoints){0};
}
