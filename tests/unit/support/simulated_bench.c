#include "tests/unit/support/simulated_bench.h"

#include <math.h>

#include "harness/judge/paired.h"

const char *const noise_names[] = {"normal", "heavy-tailed", "two-cluster", "drifting"};

struct simulated_machine {
    const struct scenario *scenario;
    struct random *random;
    double slowness; /* a logarithm, which wanders under NOISE_DRIFT */
    struct benchmark sides[2];
    size_t first_side[ROUND_MODE_COUNT];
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
    double spread = mode == ROUND_TANDEM ? scenario->tandem_spread : scenario->solo_spread;
    double cpu =
        scenario->run_s * (1 + (side ? scenario->more_work : 0)) * slowdown(machine, spread);
    record(benchmark, mode, METRIC_CPU_TIME, cpu);
    record(benchmark, mode, METRIC_MAX_RSS, 40e6 + 1e5 * simulated_normal(machine->random));
    if (mode == ROUND_TANDEM)
        return;
    double queue = cpu * scenario->queue_share * -log(uniform(machine->random));
    double sleep = scenario->run_s *
                   ((side ? scenario->more_sleep : 0) - 0.005 * log(uniform(machine->random)));
    double threads = side ? 1 : fmax(scenario->base_threads, 1);
    record(benchmark, mode, METRIC_QUEUE_TIME, queue);
    record(benchmark, mode, METRIC_WALL_TIME, (cpu + queue) / threads + sleep);
}

/* As in a real trial, each two rounds have both orders. */
static void run_round(struct simulated_machine *machine, enum round_mode mode, size_t round)
{
    size_t *first = &machine->first_side[mode];
    *first = round % 2 ? 1 - *first : (size_t)random_below(machine->random, 2);
    run_side(machine, *first, mode);
    run_side(machine, 1 - *first, mode);
}

struct simulated simulate(const struct scenario *scenario, struct random *random)
{
    struct simulated_machine machine = {.scenario = scenario, .random = random};
    struct benchmark *head = &machine.sides[1];
    head->name = alloc_string("simulated");
    struct judge_rules rules = {&scenario->thresholds, scenario->suite_size};
    double round_s = scenario->run_s * (2 + scenario->more_work);
    struct stopping_rule stopping = {.rules = &rules,
                                     .base = &machine.sides[0],
                                     .heads = {head},
                                     .head_count = 1,
                                     .tandem = scenario->tandem,
                                     .fixed_runs = scenario->fixed_runs,
                                     .round_s = round_s,
                                     .spent_s = round_s,
                                     .budget_s = scenario->budget_s,
                                     .limit_s =
                                         scenario->limit_s > 0 ? scenario->limit_s : INFINITY};
    struct next_round next;
    while (!(next = stopping_rule_next(&stopping)).stop) {
        run_round(&machine, next.mode, stopping.rounds[next.mode]++);
        stopping.last_mode = next.mode;
        head->seconds = stopping.spent_s += round_s;
    }
    head->stop = next.why;

    struct simulated simulated = {.result = {.kind = RESULT_COMPARE},
                                  .rounds = {stopping.rounds[0], stopping.rounds[1]},
                                  .stop = next.why,
                                  .seconds = stopping.spent_s};
    judge_paired(&rules, stopping.base, head, &simulated.result.comparisons);
    FOR_EACH (side, machine.sides, COUNT_OF(machine.sides))
        benchmark_release(side);
    return simulated;
}

void simulated_release(struct simulated *simulated)
{
    result_release(&simulated->result);
}
