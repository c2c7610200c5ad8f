/* Decides which two commits to compare next, in a search for the one that made a change.
 *
 * The commits that have been compared cut the line into stretches. All comparisons together give
 * each stretch's part of the change, with its error. The largest part is halved if it is clear, and
 * measured again if it is not. So a wrong turn corrects itself, and there may be several steps. */
#pragma once

#include "core/verdict/bisect_result.h"
#include "stats/pairwise_fit.h"

/* Commits are known by position, from the good one at 0. Sizes add up along the line, as the
 * logarithms of ratios do, and the change that is sought is above 0. */
struct bisection {
    size_t count; /* of commits, with both ends */
    double threshold;
    /* The rest starts zeroed. */
    struct observation {
        struct difference difference;
        bool sure;
    } * observations;
    size_t observation_count;
    size_t first_trusted; /* those before it contradicted each other */
    unsigned restarts;
    bool confirmed; /* by the last observation */
    struct skip {
        size_t position;
        unsigned cost;
    } * skips;
    size_t skip_count;
};

enum bisect_action {
    BISECT_SEARCH,  /* compare, until it is known on which side of `resolution` the change lies */
    BISECT_CONFIRM, /* the same; and a change that is surely past it settles something */
    BISECT_STOP,
};

struct bisect_step {
    enum bisect_action action;
    size_t base; /* at a stop: the change came in after `base`, and by `head` */
    size_t head;
    double expected;
    double resolution;
    unsigned effort;     /* the times that the usual budget may be spent */
    enum bisect_end end; /* at a stop */
    double rest;         /* at a stop: what the commits outside base..head surely add; else 0 */
};

struct bisect_step bisection_next(const struct bisection *bisection);
/* What the step's comparison gave. `sure` is whether the judge held it to be past the resolution.
 * A comparison that told nothing has an infinite error. */
void bisection_record(struct bisection *bisection, const struct bisect_step *step,
                      struct estimate rise, bool sure);
/* Leaves out a commit that cannot be measured. Those between two such are tried too, until the
 * costs of a stretch's skips add up to BISECT_MOST_SKIP_COST. */
void bisection_skip(struct bisection *bisection, size_t position, unsigned cost);
enum { BISECT_MOST_SKIP_COST = 32 };

/* What comparisons have cost, and how noisy they were. Zeroed, nothing is known. */
struct pacing {
    double variances; /* of one round, summed over the comparisons */
    double round_seconds;
    size_t count;
};

void pacing_add(struct pacing *pacing, struct estimate rise, size_t rounds, double seconds);
/* The time after which a step had better stop. A search step need not be as sure as a verdict,
 * because later steps correct it. May be infinite. */
double pacing_budget_s(const struct pacing *pacing, const struct bisect_step *step);

void bisection_release(struct bisection *bisection);
