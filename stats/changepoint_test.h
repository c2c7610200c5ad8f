/* For changepoints.c: weighs one that is proposed against the levels on either side of it. */
#pragma once

#include "stats/changepoints.h"

enum { CHANGEPOINT_FRESH_MOST = 10, CHANGEPOINT_BLOCK = 8, CHANGEPOINT_FEWEST_BLOCKS = 12 };

struct changepoint_data {
    const double *values;
    const double *residuals; /* from the fit that proposed the changepoints */
    size_t count;
    bool logarithmic;
    bool blocks; /* each value is the mean of CHANGEPOINT_BLOCK */
    double threshold;
    size_t whole_count; /* of the series that these are from */
};

/* The levels run from `start` to `at`, and from there to `end`. */
struct changepoint_site {
    const struct changepoint_data *data;
    size_t start;
    size_t at;
    size_t end;
};

/* 1 or more passes. `fresh` is set if it passes only as a suspicion. */
double changepoint_strength(struct changepoint_site site, bool *fresh);
/* Above 0 if it would pass as a suspicion, and the higher the likelier. */
double changepoint_fresh_score(struct changepoint_site site);
struct location changepoint_locate(struct changepoint_site site);
struct changepoint changepoint_describe(struct changepoint_site site);

/* As contrast_ramp_score(). Below CHANGEPOINT_NO_RAMP it is a step, whatever its neighbours are. */
double changepoint_ramp_score(struct changepoint_site site);
#define CHANGEPOINT_NO_RAMP (-16.0)
