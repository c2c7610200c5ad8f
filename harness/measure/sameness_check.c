#include "harness/measure/sameness_check.h"

#include <sys/param.h>

#include "adapters/os/files.h"
#include "harness/measure/file_diff.h"
#include "harness/measure/harness_suite.h"
#include "harness/measure/iteration_meter.h"

enum { LOOP_PASSES = 8, PAUSES_A_LOOP = 32, MOST_FACTOR = 8 };
static const double LONG_LOOP_S = 1;

/* A library is opened as any file is, so only a run shows that it is used as code. */
static bool needs_run(const struct file_diff *files, int side)
{
    FOR_EACH (binary, files->binaries, files->binary_count) {
        const struct traps *traps = &binary->diff.traps[side];
        if (!files->doubt && (traps->count || (side && !binary->executed)))
            return true;
        FOR_EACH (trap, traps->items, traps->count)
            if (trap->decisive)
                return true;
    }
    return false;
}

/* The loop is lengthened to outweigh set-up, and the tracer's waits on a busy machine. */
static struct trap_passes lengthen_loop(struct runner *runner)
{
    const struct inner_plan *plan = runner->config->plan;
    double loop_s = plan->iteration_s * (double)plan->count;
    uint64_t factor = 1;
    while (!plan->benchmark->own_count && factor < MOST_FACTOR &&
           loop_s * (double)factor < LONG_LOOP_S)
        factor *= 2;
    iteration_meter_set_count(runner, plan->count * factor);
    return (struct trap_passes){(size_t)MIN(plan->count * factor, LOOP_PASSES),
                                loop_s * (double)factor / PAUSES_A_LOOP};
}

static bool watch_run(struct runner *runner, int side, bool loop_only, struct file_diff *files,
                      struct error *err)
{
    AUTO_FREE struct trapped_file *trapped = alloc_zeroed(files->binary_count, sizeof *trapped);
    for (size_t i = 0; i < files->binary_count; i++)
        trapped[i] = (struct trapped_file){files->binaries[i].paths[side],
                                           .traps = &files->binaries[i].diff.traps[side]};
    /* A copy that `setup` made may be on another file system than the build. */
    const char *slot = runner->build->redirects->slot;
    AUTO_FREE char *folder =
        path_join(path_within(trapped->path, slot) ? slot : runner->scratch.path, "trapped");
    struct trap_passes passes =
        loop_only ? lengthen_loop(runner) : (struct trap_passes){.wanted = 1};
    struct trap_watch *watch = trap_watch_open(trapped, files->binary_count, folder, passes);
    bool ok = runner_run(runner, &(struct run_setting){.trap_watch = watch}, NULL, err);
    const char *obstacle = trap_watch_close(watch);
    if (loop_only)
        iteration_meter_set_count(runner, runner->config->plan->count);
    if (obstacle || runner->failure.message)
        file_diff_doubt(files, "%s", obstacle ? obstacle : "it fails under ptrace");
    alloc_replace(&runner->failure.message, NULL);
    for (size_t i = 0; i < files->binary_count; i++) {
        const struct differing_binary *binary = &files->binaries[i];
        if (trapped[i].passes >= passes.wanted && !files->difference)
            files->difference = alloc_format("code that differs ran, in %s", binary->label);
        else if (trapped[i].reached)
            file_diff_doubt(files, "%s differs, and so does data that its code refers to",
                            binary->label);
        else if (!trapped[i].loaded && !binary->executed)
            file_diff_doubt(files, "%s differs, and is read, not run", binary->label);
    }
    return ok;
}

static const char *blind_spot(const struct runner *runner)
{
    if (runner->footprint.ran_setuid)
        return "it runs a setuid program";
    return runner->footprint.blind_spot ? runner->footprint.blind_spot
                                        : runner->setup_footprint.blind_spot;
}

static bool check_head(struct runner *base, struct runner *head, bool loop_only, struct error *err)
{
    struct sameness *sameness = &head->record->sameness;
    alloc_replace(&sameness->reason, NULL);
    const char *blind = blind_spot(base) ? blind_spot(base) : blind_spot(head);
    if (blind) {
        bool built_alike = caveats_has(&head->record->caveats, CAVEAT_IDENTICAL_BUILDS);
        *sameness = (struct sameness){SAMENESS_UNKNOWN, !built_alike, alloc_string(blind)};
        return true;
    }
    AUTO(file_diff) files = {0};
    file_diff_compare(&files, base, head, head->config->layouts != LAYOUTS_OFF);
    /* Whatever the next runs reach, the code is known not to be the same. */
    if (loop_only)
        alloc_replace(
            &files.doubt,
            alloc_string("code that differs was seen in set-up only, not in the timed loop"));
    for (int side = 1; side >= 0 && !files.difference; side--)
        if (needs_run(&files, side) && !watch_run(side ? head : base, side, loop_only, &files, err))
            return false;
    enum sameness_finding same = SAMENESS_FILES;
    FOR_EACH (binary, files.binaries, files.binary_count)
        same = binary->diff.identical ? same : SAMENESS_CODE;
    *sameness = (struct sameness){files.difference ? SAMENESS_DIFFERS
                                  : files.doubt    ? SAMENESS_UNKNOWN
                                                   : same,
                                  files.code_moved,
                                  alloc_string(files.difference ? files.difference : files.doubt)};
    return true;
}

static bool takes_part(const struct runner *runner)
{
    return runner->config && runner->build->redirects && !runner->record->failure &&
           !benchmark_only_counts(runner->config);
}

bool sameness_check(struct runner *runners, size_t count, struct error *err)
{
    FOR_EACH (head, runners + 1, count > 1 && takes_part(runners) ? count - 1 : 0)
        if (takes_part(head) && !head->record->sameness.finding &&
            !check_head(runners, head, false, err))
            return false;
    return true;
}

bool sameness_check_loops(struct runner *runners, size_t count, struct error *err)
{
    FOR_EACH (head, runners + 1, count > 1 && takes_part(runners) ? count - 1 : 0)
        if (takes_part(head) && head->record->sameness.finding == SAMENESS_DIFFERS &&
            head->record->sameness.code_moved &&
            caveats_has(&head->record->caveats, CAVEAT_ONE_LAYOUT) &&
            !check_head(runners, head, true, err))
            return false;
    return true;
}
