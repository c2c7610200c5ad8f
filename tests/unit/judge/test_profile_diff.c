/* Matching functions across builds, and naming culprits, on made-up profiles with fixed seeds. */
#include <stdlib.h>

#include "core/base/text.h"
#include "core/run/metric.h"
#include "harness/judge/profile_diff.h"
#include "stats/random.h"
#include "tests/unit/support/unit.h"

enum { FUNCTIONS = 20, GUILTY = 7, LOOKS = 8 };

struct pair {
    struct profile profiles[2];
    struct round_costs costs[2];
    struct explanation explanation;
};

static void pair_init(struct pair *pair, const char *unit)
{
    for (size_t side = 0; side < 2; side++) {
        profile_describe(&pair->profiles[side], "test", "event", unit);
        profile_thread(&pair->profiles[side], "test", 1, 1);
        pair->costs[side].profile = &pair->profiles[side];
    }
}

static void pair_release(struct pair *pair)
{
    for (size_t side = 0; side < 2; side++) {
        round_costs_release(&pair->costs[side]);
        profile_release(&pair->profiles[side]);
    }
    explanation_release(&pair->explanation);
}

/* `stack` is as in "main:app;memcpy:libc.so.6". */
static void charge(struct profile *profile, const char *stack, double cost, uint64_t samples)
{
    AUTO_FREE char *copy = alloc_string(stack);
    size_t node = PROFILE_ROOT;
    for (char *rest = copy, *frame; (frame = strsep(&rest, ";"));) {
        const char *name = strsep(&frame, ":");
        node = profile_node(profile, 0, node, profile_function(profile, name, frame ? frame : ""));
    }
    profile->nodes[node].self += cost;
    profile->nodes[node].samples += samples;
}

static void close_round(struct pair *pair)
{
    FOR_EACH (costs, pair->costs, 2)
        round_costs_add_round(costs);
}

static const struct function_change *judge(struct pair *pair, size_t looks)
{
    profile_diff(&pair->costs[0], &pair->costs[1], NULL, looks, &pair->explanation);
    return explanation_culprit(&pair->explanation);
}

static double uniform(struct random *random)
{
    return ((double)(random_next(random) >> 11) + 0.5) / 0x1p53;
}

static double normal(struct random *random)
{
    double radius = sqrt(-2 * log(uniform(random)));
    return radius * cos(2 * M_PI * uniform(random));
}

static uint64_t poisson(struct random *random, double mean)
{
    if (mean > 50)
        return (uint64_t)lround(mean + sqrt(mean) * normal(random));
    uint64_t count = 0;
    double waited = -log(uniform(random));
    for (; waited < mean; count++)
        waited -= log(uniform(random));
    return count;
}

struct scenario {
    double samples;         /* of each function in a run */
    double machine_spread;  /* of a whole run's speed */
    double function_spread; /* of each function's own */
    double added;           /* to the guilty one, as a share of the whole */
};

static void simulate_run(struct profile *profile, const struct scenario *scenario, double added,
                         struct random *random)
{
    double speed = exp(scenario->machine_spread * normal(random));
    for (size_t i = 0; i < FUNCTIONS; i++) {
        double mean = scenario->samples * speed * exp(scenario->function_spread * normal(random));
        uint64_t count = poisson(random, mean * (1 + (i == GUILTY ? added * FUNCTIONS : 0)));
        if (profile->node_count == i) {
            AUTO_FREE char *name = alloc_format("f%zu", i);
            charge(profile, name, 0, 0);
        }
        profile->nodes[i].self += (double)count / 1000;
        profile->nodes[i].samples += count;
    }
}

/* The first culprit of the first look that has one, or -1. */
static int simulate(const struct scenario *scenario, struct random *random)
{
    static const size_t looks[LOOKS] = {5, 7, 10, 15, 22, 33, 50, 75};
    AUTO(pair) pair = {0};
    pair_init(&pair, UNIT_SECONDS);
    FOR_EACH (look, looks, LOOKS) {
        while (pair.costs[0].rounds < *look) {
            simulate_run(&pair.profiles[0], scenario, 0, random);
            simulate_run(&pair.profiles[1], scenario, scenario->added, random);
            close_round(&pair);
        }
        const struct function_change *culprit = judge(&pair, LOOKS);
        if (culprit)
            return (int)strtol(culprit->function + 1, NULL, 10);
    }
    return -1;
}

static const struct scenario scenarios[] = {
    {.samples = 3},
    {.samples = 5, .machine_spread = 0.12},
    /* So many samples that their own noise is nothing beside the machine's. */
    {.samples = 5000, .machine_spread = 0.12},
    {.samples = 5000, .function_spread = 0.2},
};

TEST(with_no_change_a_culprit_is_named_at_most_once_in_fifty)
{
    struct random random = {1};
    FOR_EACH (scenario, scenarios, COUNT_OF(scenarios)) {
        int alarms = 0;
        for (int trial = 0; trial < 150; trial++)
            alarms += simulate(scenario, &random) >= 0;
        /* 3 are allowed for on average, and 8 or more come by chance once in a hundred. */
        assert_between(alarms, 0, 7);
    }
}

TEST(a_twentieth_more_in_one_function_is_named_first)
{
    struct random random = {2};
    FOR_EACH (each, scenarios, COUNT_OF(scenarios)) {
        struct scenario scenario = *each;
        scenario.added = 0.05;
        int named = 0;
        for (int trial = 0; trial < 100; trial++)
            named += simulate(&scenario, &random) == GUILTY;
        assert_between(named, 95, 100);
    }
}

TEST(culprits_are_ranked_by_added_cost_and_not_by_ratio)
{
    AUTO(pair) pair = {0};
    pair_init(&pair, UNIT_COUNT);
    const char *names[] = {"tripled", "large", "steady", "gone", "new"};
    const double costs[][2] = {{10, 30}, {1000, 1100}, {5000, 5000}, {70, 0}, {0, 1}};
    for (int round = 0; round < 5; round++) {
        for (size_t i = 0; i < 2 * COUNT_OF(names); i++)
            if (costs[i / 2][i % 2] > 0)
                charge(&pair.profiles[i % 2], names[i / 2], costs[i / 2][i % 2], 0);
        close_round(&pair);
    }
    judge(&pair, LOOKS);
    AUTO(text) found = {0};
    FOR_EACH (change, pair.explanation.changes, pair.explanation.change_count)
        if (change->certain)
            text_printf(&found, "%s%+g ", change->function, function_change_delta(change));
    assert_string_equal(text_string(&found), "large+100 tripled+20 new+1 gone-70 ");
    assert_near(explanation_accounted(&pair.explanation), 51, 0);
}

TEST(a_library_is_blamed_on_behalf_of_its_caller_in_the_program)
{
    AUTO(pair) pair = {0};
    pair_init(&pair, UNIT_COUNT);
    for (size_t side = 0; side < 2; side++) {
        charge(&pair.profiles[side], "main:app;load:app;read:libc.so.6;[kernel]:[kernel]", 900, 0);
        charge(&pair.profiles[side],
               "main:app;log:app;puts:libc.so.6;write:libc.so.6;[kernel]:[kernel]",
               side ? 300 : 100, 0);
    }
    close_round(&pair);
    const struct function_change *culprit = judge(&pair, 1);
    assert_string_equal(culprit->function, "[kernel]");
    assert_string_equal(culprit->caller, "log");
}

TEST(stripped_programs_of_different_names_are_the_same_code)
{
    AUTO(pair) pair = {0};
    pair_init(&pair, UNIT_COUNT);
    charge(&pair.profiles[0], "[unknown]:old", 500, 0);
    charge(&pair.profiles[1], "[unknown]:new", 500, 0);
    charge(&pair.profiles[0], "[unknown]:libz.so.1", 100, 0);
    charge(&pair.profiles[1], "[unknown]:libz.so.1", 150, 0);
    close_round(&pair);
    assert_string_equal(judge(&pair, 1)->function, "[libz.so.1]");
    assert_int_equal(pair.explanation.change_count, 2);
}

TEST(profiling_goes_on_only_while_a_culprit_could_be_hiding)
{
    struct function_change changes[] = {{.base = 10, .head = 12, .margin = 3}};
    struct explanation explanation = {.expected = 5, .changes = changes, .change_count = 1};
    assert_false(profile_diff_is_settled(&explanation));
    changes[0] = (struct function_change){.base = 10, .head = 10, .margin = 1};
    assert_true(profile_diff_is_settled(&explanation));
    changes[0] = (struct function_change){.base = 10, .head = 14, .margin = 3, .certain = true};
    assert_true(profile_diff_is_settled(&explanation));
}

TEST(names_lose_what_differs_between_builds_and_nothing_else)
{
    static const char *const names[][2] = {
        {"parse.isra.0", "parse"},
        {"parse.constprop.3.isra.12.cold", "parse"},
        {"parse.part.0", "parse"},
        {"parse.cold.1", "parse"},
        {"parse.lto_priv.0", "parse"},
        {"parse.llvm.1234567890123", "parse"},
        {"parse.__uniq.2938475", "parse"},
        {"a::f(int) [clone .isra.0] [clone .cold]", "a::f(int)"},
        {"a::f(int) (.llvm.77)", "a::f(int)"},
        {"app::run::h0123456789abcdef", "app::run"},
        {"app::run::h0123456789abcdef.llvm.42", "app::run"},
        {"<app[1a2b3c4d5e6f7a8b]::T>::go", "<app::T>::go"},
        {"app.main().__lambda12(int)", "app.main().__lambda(int)"},
        {"app.main().__foreachbody_L12_C5(ref int)", "app.main().__foreachbody(ref int)"},
        {"text.part", NULL},
        {"text.part(int)", NULL},
        {"weather.cold.measure()", NULL},
        {"main.init.0", NULL},
        {"work._omp_fn.1", NULL},
        {"codec::h264", NULL},
        {"sum(int[16])", NULL},
        {"[unknown]", NULL},
        {".cold", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        AUTO_FREE char *stable = function_name_stable(names[i][0]);
        assert_string_equal(stable, names[i][1] ? names[i][1] : names[i][0]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_no_change_a_culprit_is_named_at_most_once_in_fifty),
        cmocka_unit_test(a_twentieth_more_in_one_function_is_named_first),
        cmocka_unit_test(culprits_are_ranked_by_added_cost_and_not_by_ratio),
        cmocka_unit_test(a_library_is_blamed_on_behalf_of_its_caller_in_the_program),
        cmocka_unit_test(stripped_programs_of_different_names_are_the_same_code),
        cmocka_unit_test(profiling_goes_on_only_while_a_culprit_could_be_hiding),
        cmocka_unit_test(names_lose_what_differs_between_builds_and_nothing_else),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
