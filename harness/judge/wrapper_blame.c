#include "harness/judge/wrapper_blame.h"

#include <math.h>

enum { BASE, HEAD, FEWEST_STEADY_CALLERS = 2 };

/* What one function took for one caller, over all rounds. */
struct use {
    size_t function;
    size_t caller;
    double costs[2];
};

struct party {
    const char *module;
    size_t steady_callers;
    size_t other_callers;
    bool is_no_wrapper;
    size_t change; /* its position plus one, or 0 */
};

/* Functions are numbered by their labels, and uses by a node for each. */
struct usage {
    struct profile index;
    struct use *uses;
    size_t use_count;
    struct party *parties;
};

static void usage_release(struct usage *usage)
{
    profile_release(&usage->index);
    FREE_EACH(usage->uses, usage->parties);
}

static void add_side(struct usage *usage, size_t side, const struct profile *profile,
                     const struct string_list *labels)
{
    AUTO_FREE size_t *numbers = alloc_zeroed(labels->count + 1, sizeof *numbers);
    for (size_t i = 0; i < labels->count; i++) {
        numbers[i] = profile_function(&usage->index, labels->items[i], "");
        usage->parties[numbers[i]].module = profile->functions[i].module;
    }
    FOR_EACH (node, profile->nodes, profile->node_count) {
        size_t function = numbers[node->function];
        size_t caller = node->parent == PROFILE_ROOT
                            ? function
                            : numbers[profile->nodes[node->parent].function];
        /* A wrapper calls nothing else that allocates, and all its callers are known. */
        usage->parties[caller].is_no_wrapper = true;
        usage->parties[function].is_no_wrapper |=
            node->parent != PROFILE_ROOT &&
            *labels->items[profile->nodes[node->parent].function] == '[';
        if (node->self <= 0)
            continue;
        size_t use = profile_node(&usage->index, 0, caller, function);
        if (use == usage->use_count)
            *ARRAY_PUSH(usage->uses, usage->use_count) = (struct use){function, .caller = caller};
        usage->uses[use].costs[side] += node->self;
    }
}

static bool is_steady(const struct use *use)
{
    return use->costs[BASE] == use->costs[HEAD];
}

static bool is_wrapper(const struct party *party)
{
    return !party->is_no_wrapper && party->change &&
           party->steady_callers >= FEWEST_STEADY_CALLERS &&
           party->steady_callers > party->other_callers;
}

static void charge(struct function_change *change, const struct use *use, double share)
{
    change->base += share * use->costs[BASE];
    change->head += share * use->costs[HEAD];
    /* Counts are whole, so less than half of one is an error of rounding. */
    change->certain = fabs(function_change_delta(change)) > fmax(change->margin, fabs(share) / 2);
    alloc_replace(&change->caller, NULL);
}

static void move_to_caller(struct usage *usage, const struct use *use,
                           struct explanation *explanation)
{
    struct party *caller = &usage->parties[use->caller];
    if (!caller->change) {
        *ARRAY_PUSH(explanation->changes, explanation->change_count) =
            (struct function_change){alloc_string(usage->index.functions[use->caller].name),
                                     .module = alloc_string(caller->module)};
        caller->change = explanation->change_count;
    }
    struct function_change *from = &explanation->changes[usage->parties[use->function].change - 1];
    struct function_change *to = &explanation->changes[caller->change - 1];
    to->margin = fmax(to->margin, from->margin);
    charge(from, use, -1 / (double)explanation->rounds);
    charge(to, use, 1 / (double)explanation->rounds);
}

void wrapper_blame_callers(const struct profile *base, const struct profile *head,
                           const struct renamer *renamer, struct explanation *explanation)
{
    AUTO(usage) usage = {.parties = alloc_zeroed(base->function_count + head->function_count + 1,
                                                 sizeof(struct party))};
    const struct profile *sides[] = {base, head};
    for (size_t side = BASE; side <= HEAD; side++) {
        AUTO(string_list) labels = {0};
        function_labels(sides[side], sides[1 - side], renamer, &labels);
        add_side(&usage, side, sides[side], &labels);
    }
    for (size_t i = 0; i < explanation->change_count; i++)
        usage.parties[profile_function(&usage.index, explanation->changes[i].function, "")].change =
            i + 1;
    FOR_EACH (use, usage.uses, usage.use_count) {
        usage.parties[use->function].steady_callers += is_steady(use);
        usage.parties[use->function].other_callers += !is_steady(use);
    }
    FOR_EACH (use, usage.uses, usage.use_count)
        if (!is_steady(use) && is_wrapper(&usage.parties[use->function]))
            move_to_caller(&usage, use, explanation);
}
