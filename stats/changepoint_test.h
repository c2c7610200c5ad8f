/* Weighs one proposed cut against the levels on either side of it. Private to cuts.c. */
#pragma once

#include "stats/changepoints.h"

enum { CUT_FRESH_MOST = 10, CUT_BLOCK = 8, CUT_FEWEST_BLOCKS = 12 };

struct cut_scene {
    const double *values;
    const double *residuals; /* from the fit that proposed the cuts */
    size_t count;
    bool logarithmic;
    bool blocks; /* each value is the mean of CUT_BLOCK */
    double threshold;
    size_t whole_count; /* of the series that these are from */
};

/* The levels run from `start` to `at`, and from there to `end`. */
struct cut_site {
    const struct cut_scene *scene;
    size_t start;
    size_t at;
    size_t end;
};

/* 1 or more passes. `fresh` is set if it passes only as a suspicion. */
double cut_strength(struct cut_site site, bool *fresh);
/* Above 0 if it would pass as a suspicion, and the higher the likelier. */
double cut_fresh_score(struct cut_site site);
struct location cut_locate(struct cut_site site);
struct cut cut_describe(struct cut_site site);

/* As contrast_ramp_score(). Below CUT_NO_RAMP it is a step, whatever its neighbours are. */
double cut_ramp_score(struct cut_site site);
#define CUT_NO_RAMP (-16.0)
