/* A fit proposes cuts. The weakest is dropped until each that is left passes a test against its
 * neighbours. What is too small to show in single values is then sought in the means of blocks. */
#include "stats/changepoints.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "stats/changepoint_test.h"
#include "stats/level_fit.h"

/* A cut that fails with at least this strength may only be in the wrong place. */
static const double SECOND_CHANCE = 0.7;
/* A line must fit better than a step by the first of these. Each further cut in the same direction
 * makes a slope likelier by the second. */
static const double RAMP_SCORE = 1;
static const double RAMP_RUN_BONUS = 6;

struct trial {
    size_t at;
    double strength;
    bool fresh;
    bool placed; /* as well as it can be between its present neighbours */
};

struct search {
    struct cut_scene scene;
    struct trial *trials;
    size_t count;
};

static void *allocate(size_t count, size_t size)
{
    void *items = calloc(count + 1, size);
    if (!items)
        abort();
    return items;
}

static struct cut_site site_of(const struct search *search, size_t index)
{
    const struct trial *trials = search->trials;
    return (struct cut_site){&search->scene, index ? trials[index - 1].at : 0, trials[index].at,
                             index + 1 < search->count ? trials[index + 1].at
                                                       : search->scene.count};
}

/* From the trial before `first`, up to `end`. */
static void test_around(struct search *search, size_t first, size_t end)
{
    for (size_t i = first - (first > 0); i < end && i < search->count; i++)
        search->trials[i].strength = cut_strength(site_of(search, i), &search->trials[i].fresh);
}

static void relocate(struct search *search, size_t index)
{
    struct trial *trial = &search->trials[index];
    size_t at = cut_locate(site_of(search, index)).likeliest;
    trial->placed = true;
    if (at == trial->at)
        return;
    trial->at = at;
    test_around(search, index, index + 2);
}

static void drop(struct search *search, size_t index)
{
    struct trial *trials = search->trials;
    memmove(&trials[index], &trials[index + 1], (--search->count - index) * sizeof *trials);
    trials[index - (index > 0)].placed = trials[index].placed = false;
    test_around(search, index, index + 1);
}

static void prune(struct search *search)
{
    const struct trial *trials = search->trials;
    while (search->count) {
        size_t weakest = 0;
        for (size_t i = 1; i < search->count; i++)
            weakest = trials[i].strength < trials[weakest].strength ? i : weakest;
        if (trials[weakest].strength >= 1)
            return;
        if (trials[weakest].strength >= SECOND_CHANCE && !trials[weakest].placed)
            relocate(search, weakest);
        else
            drop(search, weakest);
    }
}

/* The fit needs more evidence for a jump than the last few values can give. */
static void try_the_end(struct search *search)
{
    const struct trial *last = search->count ? &search->trials[search->count - 1] : NULL;
    if (last && last->fresh)
        return;
    size_t start = last ? last->at : 0;
    size_t end = search->scene.count;
    struct trial best = {0};
    for (size_t age = 1; age <= CUT_FRESH_MOST && start + age < end; age++) {
        double score = cut_fresh_score((struct cut_site){&search->scene, start, end - age, end});
        if (score > best.strength)
            best = (struct trial){end - age, score, .fresh = true};
    }
    if (best.fresh)
        search->trials[search->count++] = best;
}

/* A slope is fitted as a flight of steps, none of which a commit is to blame for. */
static void drop_slopes(struct cuts *cuts, const double *ramp_scores)
{
    size_t kept = 0;
    for (size_t first = 0; first < cuts->count;) {
        bool rises = cuts->items[first].after > cuts->items[first].before;
        double evidence = -RAMP_RUN_BONUS;
        size_t end = first;
        while (end < cuts->count && ramp_scores[end] > CUT_NO_RAMP &&
               (cuts->items[end].after > cuts->items[end].before) == rises)
            evidence += ramp_scores[end++] + RAMP_RUN_BONUS;
        end += end == first;
        for (; first < end; first++)
            if (evidence < RAMP_SCORE)
                cuts->items[kept++] = cuts->items[first];
    }
    cuts->count = kept;
}

static struct cuts describe(const struct search *search)
{
    struct cuts cuts = {allocate(search->count, sizeof *cuts.items), search->count};
    double *ramp_scores = allocate(cuts.count, sizeof *ramp_scores);
    for (size_t i = 0; i < cuts.count; i++) {
        cuts.items[i] = cut_describe(site_of(search, i));
        cuts.items[i].fresh = search->trials[i].fresh;
        ramp_scores[i] = cut_ramp_score(site_of(search, i));
    }
    drop_slopes(&cuts, ramp_scores);
    free(ramp_scores);
    return cuts;
}

static struct cuts find(struct cut_scene scene)
{
    double *fitted = allocate(scene.count, sizeof *fitted);
    struct search search = {scene, allocate(scene.count, sizeof *search.trials), 0};
    level_fit(scene.values, scene.count, fitted);
    for (size_t i = 1; i < scene.count; i++)
        if (fitted[i] != fitted[i - 1])
            search.trials[search.count++].at = i;
    for (size_t i = 0; i < scene.count; i++)
        fitted[i] = scene.values[i] - fitted[i];
    search.scene.residuals = fitted;

    test_around(&search, 0, search.count);
    prune(&search);
    for (size_t i = 0; i < search.count; i++)
        relocate(&search, i);
    prune(&search);
    try_the_end(&search);
    struct cuts cuts = describe(&search);
    free(fitted);
    free(search.trials);
    return cuts;
}

/* Adds the cuts that show in the means of blocks of the values from `first` to `end`. */
static void find_in_blocks(struct cut_scene scene, size_t first, size_t end, struct cuts *cuts)
{
    scene.count = (end - first) / CUT_BLOCK;
    if (scene.count / 2 < CUT_FEWEST_BLOCKS)
        return;
    double *means = allocate(scene.count, sizeof *means);
    for (size_t i = 0; i < scene.count; i++)
        means[i] = side_of(scene.values + first + i * CUT_BLOCK, CUT_BLOCK).centre;
    scene.values = means;
    scene.blocks = true;
    struct cuts coarse = find(scene);
    for (size_t i = 0; i < coarse.count; i++) {
        struct cut cut = coarse.items[i];
        cut.place = (struct location){first + (cut.place.earliest - 1) * CUT_BLOCK + 1,
                                      first + cut.place.likeliest * CUT_BLOCK,
                                      first + (cut.place.latest + 1) * CUT_BLOCK - 1};
        cut.before_count *= CUT_BLOCK;
        cut.after_count *= CUT_BLOCK;
        cuts->items[cuts->count++] = cut;
    }
    cuts_release(&coarse);
    free(means);
}

struct cuts cuts_of(const double *values, size_t count, bool logarithmic, double threshold)
{
    if (count < CUTS_FEWEST_VALUES)
        return (struct cuts){0};
    struct cut_scene scene = {.values = values,
                              .count = count,
                              .logarithmic = logarithmic,
                              .threshold = threshold,
                              .whole_count = count};
    struct cuts fine = find(scene);
    struct cuts cuts = {allocate(fine.count + count / CUT_BLOCK, sizeof *cuts.items), 0};
    size_t first = 0;
    for (size_t i = 0; i < fine.count; i++) {
        find_in_blocks(scene, first, fine.items[i].place.likeliest, &cuts);
        cuts.items[cuts.count++] = fine.items[i];
        first = fine.items[i].place.likeliest;
    }
    find_in_blocks(scene, first, count, &cuts);
    cuts_release(&fine);
    return cuts;
}

void cuts_release(struct cuts *cuts)
{
    free(cuts->items);
    *cuts = (struct cuts){0};
}
