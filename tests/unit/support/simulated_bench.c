#include "tests/unit/support/simulated_bench.h"

#include <math.h>
#include <sys/param.h>

#include "harness/judge/doubt.h"
#include "harness/judge/paired.h"
#include "harness/judge/suite_mean.h"

const char *const noise_names[] = {"normal", "heavy-tailed", "two-cluster", "drifting"};

enum { SIMULATED_LAYOUTS = 64 };

struct simulated_machine {
    const struct scenario *scenario;
    struct random *random;
    double slowness; /* a logarithm, which wanders under NOISE_DRIFT */
    struct benchmark sides[MOST_SIDES];
    size_t side_count;
    size_t order[ROUND_MODE_COUNT][MOST_SIDES];
    double layout_luck[MOST_SIDES][SIMULATED_LAYOUTS]; /* factors */
    size_t layout;
};

static double uniform(struct random *random)
{
    return ((double)(random_next(random) >> 11) + 0.5) / 0x1p53;
}

double simulated_normal(struct random *random)
{
    double radius = sqrt(-2 * log(uniform(random)));
    return radius * cos(2 * M_PI * uniform(random));
}

/* The factor by which one run is slow, where two runs' log ratio has about this spread. */
static double slowdown(struct simulated_machine *machine, double spread)
{
    double each = spread * M_SQRT1_2;
    double noise = simulated_normal(machine->random);
    switch (machine->scenario->noise) {
    case NOISE_HEAVY_TAILS: /* only ever slower, and with no finite variance */
        noise = 0.5 * noise + 0.5 / sqrt(uniform(machine->random));
        break;
    case NOISE_TWO_CLUSTERS: /* tight and equally likely, which is the worst case */
        noise = 0.1 * noise + 4 * (double)random_below(machine->random, 2);
        break;
    case NOISE_DRIFT: /* from each run to the next, so that going second costs */
        machine->slowness += each * (0.5 + 0.3 * simulated_normal(machine->random));
        break;
    default:
        break;
    }
    return exp(machine->slowness + each * fmin(noise, 50));
}

static void record(struct benchmark *side, enum round_mode mode, const char *name, double value)
{
    benchmark_record(side, &(struct reading){.name = name, .meter = METER_RUSAGE, .value = value},
                     mode);
}

static void run_side(struct simulated_machine *machine, size_t side, enum round_mode mode)
{
    const struct scenario *scenario = machine->scenario;
    struct benchmark *benchmark = &machine->sides[side];
    bool changed = side + 1 == machine->side_count;
    double spread = mode == ROUND_TANDEM ? scenario->tandem_spread : scenario->solo_spread;
    double cpu =
        scenario->run_s * (1 + (changed ? scenario->more_work : 0)) * slowdown(machine, spread);
    if (scenario->alignment_cost > 0)
        cpu *= machine->layout_luck[side][machine->layout];
    record(benchmark, mode, METRIC_CPU_TIME, cpu);
    record(benchmark, mode, METRIC_MAX_RSS, 40e6 + 1e5 * simulated_normal(machine->random));
    if (mode == ROUND_TANDEM)
        return;
    double queue = cpu * scenario->queue_share * -log(uniform(machine->random));
    double sleep = scenario->run_s *
                   ((changed ? scenario->more_sleep : 0) - 0.005 * log(uniform(machine->random)));
    double threads = changed ? 1 : fmax(scenario->base_threads, 1);
    record(benchmark, mode, METRIC_QUEUE_TIME, queue);
    record(benchmark, mode, METRIC_WALL_TIME, (cpu + queue) / threads + sleep);
}

/* Each head has moved the hot code within its object, so its layouts match the base's no more. The
 * alignments' costs are skewed, which makes the differences so too. */
static void draw_layouts(struct simulated_machine *machine)
{
    const struct scenario *scenario = machine->scenario;
    double costs[LAYOUT_STRATA];
    FOR_EACH (cost, costs, LAYOUT_STRATA)
        *cost = scenario->alignment_cost * pow(uniform(machine->random), 2);
    for (size_t side = 0; side < machine->side_count; side++) {
        size_t shift = side ? 1 + (size_t)random_below(machine->random, LAYOUT_STRATA - 1) : 0;
        for (size_t i = 0; i < SIMULATED_LAYOUTS; i++)
            machine->layout_luck[side][i] =
                exp(costs[(i + shift) % LAYOUT_STRATA] +
                    scenario->layout_noise * simulated_normal(machine->random));
        FOR_EACH (rounds, machine->sides[side].block_rounds, ROUND_MODE_COUNT)
            *rounds = scenario->block_rounds;
    }
}

static void enter_block(struct simulated_machine *machine, size_t round)
{
    const struct scenario *scenario = machine->scenario;
    size_t most = scenario->most_layouts ? scenario->most_layouts : SIMULATED_LAYOUTS;
    machine->layout = round / MAX(scenario->block_rounds, 1) % most;
    FOR_EACH (side, machine->sides, machine->side_count)
        side->layouts.count = MAX(side->layouts.count, machine->layout + 1);
}

/* As in the executor, the order is random, and then the reverse. */
static void run_round(struct simulated_machine *machine, enum round_mode mode, size_t round)
{
    size_t *order = machine->order[mode];
    size_t count = machine->side_count;
    if (machine->scenario->alignment_cost > 0)
        enter_block(machine, round);
    for (size_t i = 0; i < count && round % 2 == 0; i++) {
        size_t place = i ? (size_t)random_below(machine->random, i + 1) : 0;
        order[i] = order[place];
        order[place] = i;
    }
    for (size_t i = 0; i < count; i++)
        run_side(machine, order[round % 2 ? count - 1 - i : i], mode);
}

/* As a sitting does, once every benchmark has had its turn. */
static struct next_round next_with_spare_time(struct stopping_rule *stopping,
                                              struct benchmark *heads, double *spare_s)
{
    struct next_round next = stopping_rule_next(stopping);
    if (!next.stop || next.why != STOP_BUDGET || !(*spare_s > 0))
        return next;
    FOR_EACH (head, heads, stopping->head_count) {
        head->stop = STOP_BUDGET;
        head->seconds = stopping->spent_s;
    }
    stopping->budget_s = doubt_budget_s(stopping, *spare_s);
    *spare_s = 0;
    FOR_EACH (head, heads, stopping->head_count)
        head->stop = STOP_EARLY;
    return stopping_rule_next(stopping);
}

struct simulated simulate(const struct scenario *scenario, struct random *random)
{
    size_t head_count = 1 + scenario->other_heads;
    struct simulated_machine machine = {scenario, random, .side_count = 1 + head_count};
    struct benchmark *heads = &machine.sides[1];
    struct judge_rules rules = {&scenario->thresholds, scenario->suite_size, head_count};
    double round_s = scenario->run_s * ((double)machine.side_count + scenario->more_work);
    struct stopping_rule stopping = {.rules = &rules,
                                     .base = &machine.sides[0],
                                     .tandem = scenario->tandem,
                                     .fixed_runs = scenario->fixed_runs,
                                     .round_s = round_s,
                                     .spent_s = round_s,
                                     .budget_s = scenario->budget_s,
                                     .limit_s =
                                         scenario->limit_s > 0 ? scenario->limit_s : INFINITY};
    FOR_EACH (head, heads, head_count) {
        head->name = alloc_string("simulated");
        stopping.heads[stopping.head_count++] = head;
    }
    if (scenario->alignment_cost > 0)
        draw_layouts(&machine);
    struct next_round next;
    double spare_s = scenario->spare_s;
    while (!(next = next_with_spare_time(&stopping, heads, &spare_s)).stop) {
        run_round(&machine, next.mode, stopping.rounds[next.mode]++);
        stopping.last_mode = next.mode;
        stopping.spent_s += round_s;
    }

    struct simulated simulated = {.result = {.kind = RESULT_COMPARE},
                                  .rounds = {stopping.rounds[0], stopping.rounds[1]},
                                  .stop = next.why,
                                  .seconds = stopping.spent_s};
    for (size_t i = head_count; i-- > 0;) {
        heads[i].stop = next.why;
        heads[i].seconds = stopping.spent_s;
        struct comparisons own = {0};
        judge_paired(&rules, stopping.base, &heads[i], &own);
        FOR_EACH (row, own.items, i < scenario->other_heads ? own.count : 0)
            row->side = alloc_format("head %zu", i + 1);
        comparisons_take(&simulated.result.comparisons, &own);
    }
    FOR_EACH (side, machine.sides, machine.side_count)
        benchmark_release(side);
    return simulated;
}

struct simulated simulate_suite(const struct scenario *scenario, struct random *random)
{
    struct simulated suite = {.result = {.kind = RESULT_COMPARE}};
    for (size_t i = 0; i < scenario->suite_size; i++) {
        AUTO(simulated) one = simulate(scenario, random);
        FOR_EACH (row, one.result.comparisons.items, one.result.comparisons.count)
            alloc_replace(&row->benchmark, alloc_format("benchmark %zu", i));
        comparisons_take(&suite.result.comparisons, &one.result.comparisons);
    }
    suite_means_judge(&suite.result);
    return suite;
}

void simulated_release(struct simulated *simulated)
{
    result_release(&simulated->result);
}
