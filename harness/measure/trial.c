#include "harness/measure/trial.h"

#include <math.h>
#include <string.h>

#include "adapters/os/clock.h"
#include "adapters/os/host.h"
#include "harness/measure/isolation.h"
#include "harness/measure/tandem.h"

enum { MOST_PADDING = 4096, MOST_REPEATS = 3, MOST_TRIES = 4 };

struct visit {
    struct trial *trial;
    struct lane lanes[MOST_CHILDREN];
    size_t first_live;       /* 1 once the base has failed */
    struct held_output held; /* of tries that may be made again */
    struct ticker ticker;
    double origin_s; /* when measuring would have begun, had it never paused */
    int tandem_cpu;
    size_t repeats; /* tainted rounds in a row */
};

static const struct trial_side *head_of(const struct trial *trial)
{
    return &trial->sides[trial->side_count - 1];
}

static bool head_works(const struct trial *trial)
{
    return head_of(trial)->record->status == BENCHMARK_OK;
}

static void show_progress(void *context)
{
    const struct visit *visit = context;
    const struct trial *trial = visit->trial;
    const struct pace *pace = &trial->pace;
    size_t rounds = pace->rounds[ROUND_SOLO] + pace->rounds[ROUND_TANDEM];
    double spent_s = clock_now_s() - visit->origin_s;
    double whole_s = fmin(pace->budget_s, pace->limit_s);
    size_t most = pace_most_rounds(pace);
    if (rounds && most >= rounds) {
        double by_rounds_s = pace->spent_s + (double)(most - rounds) * pace->round_s;
        whole_s = pace->fixed_runs ? by_rounds_s : fmin(whole_s, by_rounds_s);
    }
    bool known = rounds || !pace->fixed_runs;
    struct progress progress = {trial->label, known ? fmin(spent_s / whole_s, 1) : 0,
                                known ? fmax(whole_s - spent_s, 0) : NAN, rounds};
    trial->observer->progress(trial->observer, &progress);
}

static void set_method(struct trial *trial, bool tandem, const char *why)
{
    trial->pace.tandem = tandem;
    trial->method_chosen = true;
    AUTO_FREE char *method = alloc_format("%s: %s", tandem ? "tandem" : "taking turns", why);
    FOR_EACH (side, trial->sides, trial->side_count) {
        alloc_replace(&side->record->method, alloc_string(method));
        if (!tandem)
            benchmark_drop_metrics(side->record, ROUND_TANDEM);
    }
    if (!tandem)
        trial->pace.rounds[ROUND_TANDEM] = 0;
    observer_note(trial->observer, NOTE_STEP, "%s: %s", trial->label, method);
}

/* A repair must be able to pass, so the head goes on alone. */
static void drop_failed_base(struct visit *visit)
{
    struct trial *trial = visit->trial;
    const struct benchmark *base = trial->sides[0].record;
    if (!trial->pace.base || base->status == BENCHMARK_OK)
        return;
    struct benchmark *head = head_of(trial)->record;
    caveats_add(&head->caveats, CAVEAT_BASE_FAILED, "it is new, because on the base %s",
                base->failure);
    benchmark_drop_metrics(head, ROUND_TANDEM);
    alloc_replace(&head->method, NULL);
    trial->pace.base = NULL;
    trial->pace.tandem = false;
    trial->pace.rounds[ROUND_TANDEM] = 0;
    trial->method_chosen = true;
    visit->first_live = 1;
}

/* valgrind has failures of its own, such as instructions that it does not know. */
static bool blame_the_meter(struct visit *visit, struct lane *lane, const struct mishap *mishap,
                            struct error *err)
{
    AUTO(mishap) unmetered = {0};
    if (!lane_run(lane, &(struct run_setting){0}, &visit->ticker, &unmetered, err))
        return true;
    if (!unmetered.message)
        error_set(err,
                  "the cachegrind meter failed on %s, which runs well without it; use --meter "
                  "auto, or a newer valgrind: %s",
                  lane->config->name, mishap->message);
    return !unmetered.message;
}

static bool run_alone(struct visit *visit, struct lane *lane, bool metered, struct error *err)
{
    struct run_setting setting = {.metered = metered};
    for (; setting.pass < (metered ? lane->pass_count : 1); setting.pass++) {
        AUTO(mishap) mishap = {0};
        if (!lane_run(lane, &setting, &visit->ticker, &mishap, err))
            return false;
        if (!mishap.message)
            continue;
        if (metered && lane->config->meter == METER_CHOICE_CACHEGRIND &&
            blame_the_meter(visit, lane, &mishap, err))
            return false;
        benchmark_fail(lane->record, mishap.status, mishap.message);
        break;
    }
    return true;
}

/* Random, but each two rounds have both orders, so that going first favours neither side. */
static size_t choose_first_side(struct trial *trial, enum round_mode mode)
{
    size_t *first = &trial->first_side[mode];
    *first = trial->pace.rounds[mode] % 2 ? 1 - *first : (size_t)random_below(trial->random, 2);
    return *first;
}

static bool solo_round(struct visit *visit, bool metered, struct error *err)
{
    struct trial *trial = visit->trial;
    size_t live = trial->side_count - visit->first_live;
    size_t first = choose_first_side(trial, ROUND_SOLO);
    for (size_t turn = 0; turn < live && head_works(trial); turn++)
        if (!run_alone(visit, &visit->lanes[visit->first_live + (first + turn) % live], metered,
                       err))
            return false;
    trial->pace.rounds[ROUND_SOLO] += metered;
    return true;
}

static void handle_tandem_mishap(struct trial *trial, struct lane *lane,
                                 const struct mishap *mishap)
{
    if (lane->config->mode == MODE_AUTO) {
        AUTO_FREE char *why = alloc_format("with two copies at once, %.*s",
                                           (int)strcspn(mishap->message, "\n"), mishap->message);
        set_method(trial, false, why);
        return;
    }
    AUTO_FREE char *why = alloc_format("%s\n  Two copies were running at once; if they collide, "
                                       "use --mode interleaved.",
                                       mishap->message);
    /* Either side may be the victim of a collision, so the base's failure is no excuse. */
    benchmark_fail(lane->record, mishap->status, why);
    benchmark_fail(head_of(trial)->record, mishap->status, why);
}

static bool tandem_round(struct visit *visit, struct error *err)
{
    struct trial *trial = visit->trial;
    size_t first = choose_first_side(trial, ROUND_TANDEM);
    struct lane *order[] = {&visit->lanes[first], &visit->lanes[1 - first]};
    AUTO(mishap) mishap = {0};
    struct lane *unlucky;
    if (!lanes_run_tandem(order, visit->tandem_cpu, &visit->ticker, &unlucky, &mishap, err))
        return false;
    trial->pace.rounds[ROUND_TANDEM]++;
    if (unlucky && mishap.message)
        handle_tandem_mishap(trial, unlucky, &mishap);
    else if (order[0]->outcome.report.pin_errno)
        set_method(trial, false, "tandem needs both sides on one CPU, and pinning is refused here");
    return true;
}

static bool trace_round(struct visit *visit, struct error *err)
{
    FOR_EACH (lane, visit->lanes, visit->trial->side_count)
        if (lane->config && !lane->record->failure && !lane_trace(lane, &visit->ticker, err))
            return false;
    return true;
}

/* `done` runs of the warm-up have been traced already. */
static bool warm_up(struct visit *visit, int done, struct error *err)
{
    struct trial *trial = visit->trial;
    const struct benchmark_config *config = head_of(trial)->config;
    bool undecided = trial->pace.base && !trial->method_chosen;
    if (undecided && benchmark_only_counts(config))
        set_method(trial, false, "exact counts do not depend on the machine's speed");
    else if (undecided && benchmark_reports_results(config))
        set_method(trial, false, "it times itself, which a shared CPU would upset");
    else if (undecided && config->mode != MODE_AUTO)
        set_method(trial, config->mode == MODE_TANDEM, "as asked");
    else if (undecided && !config->warmup)
        set_method(trial, false, "there is no warm-up to trace; use --warmup 1 or --mode tandem");

    for (int left = config->warmup - done; left > 0 && head_works(trial); left--) {
        /* The last is traced: the first may fill caches that later runs only read. */
        bool traced = left == 1 && trial->pace.base && !trial->method_chosen;
        if (!(traced ? trace_round(visit, err) : solo_round(visit, false, err)))
            return false;
        drop_failed_base(visit);
    }
    if (!trial->pace.base || trial->method_chosen || !head_works(trial))
        return true;
    AUTO_FREE char *objection =
        tandem_objection_to_sharing(&visit->lanes[0].footprint, &visit->lanes[1].footprint);
    if (objection)
        set_method(trial, false, objection);
    return true;
}

static void choose_method_by_load(struct trial *trial)
{
    AUTO_FREE char *objection = tandem_objection_to_load(trial->pace.base, trial->pace.head,
                                                         host_available_memory(trial->system_root));
    set_method(trial, !objection,
               objection ? objection : "it is serial, and the sides share nothing that they write");
}

static bool run_round(struct visit *visit, enum round_mode mode, struct error *err)
{
    struct trial *trial = visit->trial;
    size_t padding = (size_t)random_below(trial->random, MOST_PADDING);
    if (trial->pace.base && !benchmark_only_counts(head_of(trial)->config))
        FOR_EACH (lane, visit->lanes, trial->side_count)
            lane_pad(lane, padding);
    double began_s = clock_now_s();
    if (!(mode == ROUND_TANDEM ? tandem_round(visit, err) : solo_round(visit, true, err)))
        return false;
    double took_s = clock_now_s() - began_s;
    struct pace *pace = &trial->pace;
    pace->round_s = pace->round_s > 0 ? 0.7 * pace->round_s + 0.3 * took_s : took_s;
    pace->last_mode = mode;
    drop_failed_base(visit);
    if (pace->base && !trial->method_chosen && head_works(trial))
        choose_method_by_load(trial);
    return true;
}

static bool is_tainted(const struct trial *trial)
{
    return caveats_has(&head_of(trial)->record->caveats, CAVEAT_THROTTLED);
}

static void forget_round(struct trial *trial, enum round_mode mode)
{
    size_t *rounds = &trial->pace.rounds[mode];
    *rounds -= *rounds > 0; /* a change of method may have dropped them all */
    FOR_EACH (side, trial->sides, trial->side_count)
        FOR_EACH (metric, side->record->metrics, side->record->metric_count)
            if (metric->mode == mode && metric->sample_count > *rounds)
                metric->sample_count = *rounds;
}

static bool wait_to_cool(struct visit *visit, struct error *err)
{
    struct trial *trial = visit->trial;
    double patience_s = trial->patience_s;
    bool ok = climate_await(trial->climate, &trial->patience_s, err);
    /* Waiting is not measuring, so it comes out of the suite's time alone. */
    visit->origin_s += patience_s - trial->patience_s;
    trial->pace.limit_s -= patience_s - trial->patience_s;
    return ok;
}

/* A round in which the board was slowed is dropped, so that the pace asks for it again. */
static bool run_watched_round(struct visit *visit, enum round_mode mode, struct error *err)
{
    struct trial *trial = visit->trial;
    if (!trial->climate || is_tainted(trial))
        return run_round(visit, mode, err);
    if (!wait_to_cool(visit, err) || !run_round(visit, mode, err))
        return false;
    AUTO_FREE char *taint = climate_taint(trial->climate);
    visit->repeats = taint ? visit->repeats + 1 : 0;
    if (taint && visit->repeats <= MOST_REPEATS && head_works(trial)) {
        observer_note(trial->observer, NOTE_STEP, "%s: repeating a round: %s", trial->label, taint);
        forget_round(trial, mode);
    } else if (taint) {
        FOR_EACH (side, trial->sides, trial->side_count)
            caveats_add(&side->record->caveats, CAVEAT_THROTTLED,
                        "the board was slowed (%s), so this is no verdict and no baseline", taint);
    }
    return true;
}

static void mark_stop(struct trial *trial, enum benchmark_stop why)
{
    FOR_EACH (side, trial->sides, trial->side_count) {
        side->record->stop = why;
        side->record->seconds = trial->pace.spent_s;
    }
}

static bool run_rounds(struct visit *visit, struct error *err)
{
    struct trial *trial = visit->trial;
    while (head_works(trial)) {
        trial->pace.spent_s = clock_now_s() - visit->origin_s;
        mark_stop(trial, STOP_EARLY);
        struct next_step next = pace_next(&trial->pace);
        if (next.stop) {
            mark_stop(trial, next.why);
            break;
        }
        /* More rounds could settle nothing. */
        if (is_tainted(trial) && !trial->pace.fixed_runs)
            break;
        if (next.overruns)
            caveats_add(&head_of(trial)->record->caveats, CAVEAT_OVER_BUDGET,
                        "measuring went on past the budget, to settle a suspected change");
        show_progress(visit);
        if (!run_watched_round(visit, next.mode, err))
            return false;
    }
    return true;
}

static bool open_lanes(struct visit *visit, struct error *err)
{
    struct trial *trial = visit->trial;
    struct lane_options options = trial->options;
    options.observer = &visit->held.observer;
    double began_s = clock_now_s();
    for (size_t i = 0; i < trial->side_count; i++) {
        const struct trial_side *side = &trial->sides[i];
        if (side->record->status != BENCHMARK_OK)
            visit->first_live = 1;
        else if (!lane_open(&visit->lanes[i], side->config, side->build, side->record, &options,
                            err))
            return false;
    }
    trial->setup_s = clock_now_s() - began_s;
    visit->origin_s = clock_now_s() - trial->pace.spent_s;
    return true;
}

static void forget_try(struct visit *visit)
{
    FOR_EACH (lane, visit->lanes, visit->trial->side_count) {
        struct benchmark *record = lane->record;
        if (lane->setup_needs_privileges)
            visit->trial->options.traces_setup = false;
        lane_close(lane);
        if (!record)
            continue;
        record->status = BENCHMARK_OK;
        alloc_replace(&record->failure, NULL);
        caveats_remove(&record->caveats, CAVEAT_CLEANUP_FAILED);
    }
    held_output_release(&visit->held);
}

/* Sets up and traces a first run, until each side is seen to run its own revision. */
static bool open_isolated_lanes(struct visit *visit, struct error *err)
{
    struct trial *trial = visit->trial;
    bool again = trial->options.traces_setup = true;
    for (int tries = 1; again; tries++) {
        forget_try(visit);
        if (!open_lanes(visit, err))
            return false;
        if (head_of(trial)->config->warmup && !trace_round(visit, err))
            return false;
        FOR_EACH (lane, visit->lanes, head_of(trial)->config->warmup ? 0 : trial->side_count)
            footprint_mark_blind(&lane->footprint, "there is no warm-up to trace");
        again = tries < MOST_TRIES;
        if (!isolation_check(visit->lanes, trial->side_count, &again, err))
            return false;
    }
    trial->options.traces_setup = false;
    return true;
}

bool trial_visit(struct trial *trial, double allowance_s, struct error *err)
{
    const struct benchmark_config *config = head_of(trial)->config;
    struct pace *pace = &trial->pace;
    bool compared = trial->side_count > 1;
    if (!trial->visited)
        *pace = (struct pace){.rules = &trial->rules,
                              .base = compared ? trial->sides[0].record : NULL,
                              .head = head_of(trial)->record,
                              .fixed_runs = (size_t)config->runs,
                              .budget_s = config->budget_s};
    bool isolates = !trial->visited && head_of(trial)->build->redirects;
    trial->visited = true;
    struct visit visit = {.trial = trial, .ticker = {0.25, show_progress, &visit}};
    visit.tandem_cpu = config->cpu != CPU_ANY || !compared
                           ? config->cpu
                           : host_pick_cpu(trial->system_root, random_next(trial->random));

    double arrived_s = clock_now_s();
    held_output_init(&visit.held, trial->observer);
    bool ok = isolates ? open_isolated_lanes(&visit, err) : open_lanes(&visit, err);
    held_output_show(&visit.held);
    drop_failed_base(&visit);
    pace->limit_s = arrived_s + allowance_s - visit.origin_s;
    ok = ok && warm_up(&visit, isolates, err) && run_rounds(&visit, err);
    trial->observer->progress(trial->observer, NULL);
    FOR_EACH (lane, visit.lanes, trial->side_count)
        lane_close(lane);
    return ok;
}

bool trial_wants_more(const struct trial *trial, double allowance_s)
{
    const struct pace *pace = &trial->pace;
    double entry_s = pace->round_s * (head_of(trial)->config->warmup + 1);
    return head_works(trial) && !is_tainted(trial) && pace->head->stop == STOP_BUDGET &&
           entry_s < fmin(allowance_s - trial->setup_s, pace->budget_s - pace->spent_s) &&
           pace->rounds[ROUND_SOLO] + pace->rounds[ROUND_TANDEM] < pace_most_rounds(pace);
}
