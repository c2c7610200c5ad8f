/* Which functions changed between two profiles by more than noise can have made them. */
#pragma once

#include "core/profile/explanation.h"
#include "core/profile/function_name.h"

/* What each round added to a profile that grows. Zero all but `profile`. */
struct ledger {
    const struct profile *profile;
    size_t rounds;
    struct ledger_entry {
        size_t round;
        size_t function;
        double cost;
    } * entries;
    size_t entry_count;
    double *booked; /* by function */
    size_t booked_count;
};

void ledger_close_round(struct ledger *ledger);
void ledger_release(struct ledger *ledger);

/* Replaces the explanation's figures. The ledgers have the same number of rounds; with one, only
 * the noise of sampling is known, and not the machine's. `looks` is how often the same rounds may
 * be judged as they grow. `renamer` may be NULL. */
void blame(const struct ledger *base, const struct ledger *head, const struct renamer *renamer,
           size_t looks, struct explanation *explanation);
/* Whether most of the expected cost is accounted for, or no function can hold much of it. */
bool blame_is_settled(const struct explanation *explanation);
