/* Which functions changed between two profiles by more than noise can have made them. */
#pragma once

#include "core/profile/explanation.h"
#include "core/profile/function_name.h"

/* What each round added to a profile that grows. Zero all but `profile`. */
struct round_costs {
    const struct profile *profile;
    size_t rounds;
    struct round_cost {
        size_t round;
        size_t function;
        double cost;
    } * entries;
    size_t entry_count;
    double *recorded; /* by function */
    size_t recorded_count;
};

void round_costs_add_round(struct round_costs *costs);
void round_costs_release(struct round_costs *costs);

/* Replaces the explanation's figures. Both sides' costs have the same number of rounds; with one,
 * only the noise of sampling is known, and not the machine's. `looks` is how often the same rounds
 * may be judged as they grow. `renamer` may be NULL. */
void profile_diff(const struct round_costs *base, const struct round_costs *head,
                  const struct renamer *renamer, size_t looks, struct explanation *explanation);
/* For instructions: takes for noise what is tiny beside both the whole and the expected cost. */
void profile_diff_pass_over_slight(struct explanation *explanation);
/* Whether most of the expected cost is accounted for, or no function can hold much of it. */
bool profile_diff_is_settled(const struct explanation *explanation);
