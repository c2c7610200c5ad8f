/* A change must pass two tests. Counts of samples vary as Poisson's law says, which the first
 * allows for. A function's real cost varies too, with the machine and the data, which only the
 * spread from round to round shows: the second is Student's, on paired rounds. */
#include "harness/judge/profile_diff.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "core/run/metric.h"
#include "harness/judge/wrapper_blame.h"
#include "stats/distribution.h"

/* The chance of naming any culprit where nothing changed. */
static const double FALSE_ALARMS = 0.02;
/* Of the whole. Two builds of one source differ by this much, through the layout of their code. */
static const double LEAST_SHARE = 0.002;
/* Paths and variables that differ between the sides move exact counts by less. */
static const double LEAST_EXACT_SHARE = 0.0001;
static const double LITTLE_OF_IT = 0.1;
static const double MOST_OF_IT = 0.6;
static const double MUCH_OF_IT = 0.25;
enum { NORMAL_FREEDOM = 1000, MOST_CLIMB = 32, BASE = 0, HEAD = 1 };

void round_costs_add_round(struct round_costs *costs)
{
    const struct profile *profile = costs->profile;
    double *totals = alloc_zeroed(profile->function_count + 1, sizeof *totals);
    FOR_EACH (node, profile->nodes, profile->node_count)
        totals[node->function] += node->self;
    for (size_t i = 0; i < profile->function_count; i++) {
        double added = totals[i] - (i < costs->recorded_count ? costs->recorded[i] : 0);
        if (added > 0)
            *ARRAY_PUSH(costs->entries, costs->entry_count) =
                (struct round_cost){costs->rounds, i, added};
    }
    free(costs->recorded);
    costs->recorded = totals;
    costs->recorded_count = profile->function_count;
    costs->rounds++;
}

void round_costs_release(struct round_costs *costs)
{
    free(costs->entries);
    free(costs->recorded);
    *costs = (struct round_costs){0};
}

/* One function of both builds, over all rounds. */
struct account {
    const char *module;
    const char *waits_in; /* on the side where it costs more */
    double costs[2];
    double samples;
    double difference;   /* in the round at hand */
    size_t caller;       /* the account on whose behalf its cost moved most */
    double caller_share; /* of its whole change */
    double squares;      /* of the rounds' differences */
};

struct books {
    struct profile labels; /* used only to number them */
    size_t *account_of[2]; /* by each side's function */
    struct account *accounts;
};

static void books_release(struct books *books)
{
    profile_release(&books->labels);
    free(books->account_of[BASE]);
    free(books->account_of[HEAD]);
    free(books->accounts);
}

static void open_accounts(struct books *books, const struct round_costs *const *sides,
                          const struct renamer *renamer)
{
    books->accounts = alloc_zeroed(sides[BASE]->profile->function_count +
                                       sides[HEAD]->profile->function_count + 1,
                                   sizeof *books->accounts);
    for (size_t side = BASE; side <= HEAD; side++) {
        const struct profile *profile = sides[side]->profile;
        AUTO(string_list) labels = {0};
        function_labels(profile, sides[1 - side]->profile, renamer, &labels);
        size_t *account_of = alloc_zeroed(labels.count + 1, sizeof *account_of);
        for (size_t i = 0; i < labels.count; i++)
            account_of[i] = profile_function(&books->labels, labels.items[i], "");
        FOR_EACH (node, profile->nodes, profile->node_count) {
            struct account *account = &books->accounts[account_of[node->function]];
            account->costs[side] += node->self;
            account->samples += (double)node->samples;
            if (node->self > 0 && account->costs[side] > account->costs[1 - side])
                account->waits_in = profile->functions[node->function].waits_in;
            if (node->self > 0)
                account->module = profile->functions[node->function].module;
        }
        books->account_of[side] = account_of;
    }
}

static void pair_rounds(struct books *books, const struct round_costs *const *sides)
{
    size_t next[2] = {0};
    for (size_t round = 0; round < sides[HEAD]->rounds; round++) {
        for (size_t side = BASE; side <= HEAD; side++) {
            const struct round_cost *entries = sides[side]->entries;
            size_t i = next[side];
            for (; i < sides[side]->entry_count && entries[i].round == round; i++)
                books->accounts[books->account_of[side][entries[i].function]].difference +=
                    side == HEAD ? entries[i].cost : -entries[i].cost;
            next[side] = i;
        }
        FOR_EACH (account, books->accounts, books->labels.function_count) {
            account->squares += account->difference * account->difference;
            account->difference = 0;
        }
    }
}

static bool is_library(const struct profile *profile, size_t node)
{
    const char *module = profile->functions[profile->nodes[node].function].module;
    return *module == '[' || strstr(module, ".so");
}

/* A library or the kernel works for the program, however many of its own frames lie between. */
static size_t caller_of(const struct profile *profile, const size_t *account_of, size_t node)
{
    size_t own = account_of[profile->nodes[node].function];
    size_t nearest = PROFILE_ROOT;
    size_t at = profile->nodes[node].parent;
    for (size_t left = MOST_CLIMB; left && at != PROFILE_ROOT;
         left--, at = profile->nodes[at].parent) {
        size_t account = account_of[profile->nodes[at].function];
        if (account == own)
            continue;
        if (!is_library(profile, node) || !is_library(profile, at))
            return account;
        nearest = nearest == PROFILE_ROOT ? account : nearest;
    }
    return nearest;
}

static void find_callers(struct books *books, const struct round_costs *const *sides)
{
    AUTO(profile) pairs = {0}; /* a node for each function and caller, with the cost added */
    for (size_t side = BASE; side <= HEAD; side++) {
        const struct profile *profile = sides[side]->profile;
        for (size_t i = 0; i < profile->node_count; i++) {
            const struct profile_node *node = &profile->nodes[i];
            if (node->self <= 0)
                continue;
            size_t pair = profile_node(&pairs, 0, caller_of(profile, books->account_of[side], i),
                                       books->account_of[side][node->function]);
            pairs.nodes[pair].self += side == HEAD ? node->self : -node->self;
        }
    }
    FOR_EACH (pair, pairs.nodes, pairs.node_count) {
        struct account *account = &books->accounts[pair->function];
        double change = account->costs[HEAD] - account->costs[BASE];
        if (pair->parent != PROFILE_ROOT && change != 0 &&
            pair->self / change > account->caller_share) {
            account->caller = pair->parent;
            account->caller_share = pair->self / change;
        }
    }
}

/* For the mean of one run. `alpha` is two-sided. */
static double noise_margin(const struct account *account, size_t rounds, double alpha)
{
    double count = (double)rounds;
    double margin = 0;
    if (account->samples > 0)
        margin = student_critical(alpha, NORMAL_FREEDOM) *
                 (account->costs[BASE] + account->costs[HEAD]) / sqrt(account->samples) / count;
    if (rounds < 2)
        return margin;
    double sum = account->costs[HEAD] - account->costs[BASE];
    double variance = fmax(0, account->squares - sum * sum / count) / (count - 1);
    return fmax(margin, student_critical(alpha, rounds - 1) * sqrt(variance / count));
}

static int most_added_first(const void *left, const void *right)
{
    const struct function_change *a = left;
    const struct function_change *b = right;
    if (function_change_delta(a) != function_change_delta(b))
        return function_change_delta(a) > function_change_delta(b) ? -1 : 1;
    return strcmp(a->function, b->function);
}

static void total_up(const struct books *books, const struct round_costs *head,
                     struct explanation *explanation)
{
    alloc_replace(&explanation->source, alloc_string(head->profile->source));
    alloc_replace(&explanation->event, alloc_string(head->profile->event));
    alloc_replace(&explanation->unit, alloc_string(head->profile->unit));
    explanation->rounds = head->rounds;
    explanation->base = explanation->head = 0;
    explanation->samples = 0;
    FOR_EACH (account, books->accounts, books->labels.function_count) {
        explanation->base += account->costs[BASE] / (double)head->rounds;
        explanation->head += account->costs[HEAD] / (double)head->rounds;
        explanation->samples += (uint64_t)account->samples;
    }
}

void profile_diff(const struct round_costs *base, const struct round_costs *head,
                  const struct renamer *renamer, size_t looks, struct explanation *explanation)
{
    const struct round_costs *sides[] = {base, head};
    AUTO(books) books = {0};
    open_accounts(&books, sides, renamer);
    pair_rounds(&books, sides);
    find_callers(&books, sides);
    total_up(&books, head, explanation);
    explanation_drop_changes(explanation);
    bool exact = !explanation->samples && !string_equal(explanation->unit, UNIT_SECONDS);
    double least = exact ? 0 : LEAST_SHARE * explanation_whole(explanation);
    for (size_t i = 0; i < books.labels.function_count; i++) {
        const struct account *account = &books.accounts[i];
        if (!account->module)
            continue;
        struct function_change *change =
            ARRAY_PUSH(explanation->changes, explanation->change_count);
        *change = (struct function_change){alloc_string(books.labels.functions[i].name),
                                           alloc_string(account->module),
                                           .waits_in = alloc_string(account->waits_in),
                                           .base = account->costs[BASE] / (double)head->rounds,
                                           .head = account->costs[HEAD] / (double)head->rounds};
        /* The allowance for false alarms is shared out by cost, so that a thousand functions of
         * one sample each do not blunt the test of those that could matter. */
        double share = (change->base + change->head) / (explanation->base + explanation->head);
        change->margin =
            noise_margin(account, head->rounds, 2 * FALSE_ALARMS * share / (double)looks);
        change->certain = fabs(function_change_delta(change)) > fmax(change->margin, least);
        if (change->certain && account->caller_share > MOST_OF_IT)
            change->caller = alloc_string(books.labels.functions[account->caller].name);
    }
    if (string_equal(explanation->source, METER_HEAP))
        wrapper_blame_callers(base->profile, head->profile, renamer, explanation);
    ARRAY_SORT(explanation->changes, explanation->change_count, most_added_first);
}

void profile_diff_pass_over_slight(struct explanation *explanation)
{
    double least =
        fmin(LEAST_EXACT_SHARE * explanation->base, LITTLE_OF_IT * explanation->expected);
    FOR_EACH (change, explanation->changes, explanation->change_count)
        change->certain &= fabs(function_change_delta(change)) > least;
}

bool profile_diff_is_settled(const struct explanation *explanation)
{
    return explanation_accounted(explanation) >= MOST_OF_IT * explanation->expected ||
           explanation_blind_spot(explanation) <= MUCH_OF_IT * explanation->expected;
}
