#include "harness/measure/sameness_check.h"

#include "adapters/os/files.h"
#include "harness/measure/file_diff.h"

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

static bool watch_run(struct runner *runner, int side, struct file_diff *files, struct error *err)
{
    AUTO_FREE struct trapped_file *trapped = alloc_zeroed(files->binary_count, sizeof *trapped);
    for (size_t i = 0; i < files->binary_count; i++)
        trapped[i] = (struct trapped_file){files->binaries[i].paths[side],
                                           .traps = &files->binaries[i].diff.traps[side]};
    /* A copy that `setup` made may be on another file system than the build. */
    const char *slot = runner->build->redirects->slot;
    AUTO_FREE char *folder =
        path_join(path_within(trapped->path, slot) ? slot : runner->scratch.path, "trapped");
    struct trap_watch *watch = trap_watch_open(trapped, files->binary_count, folder);
    bool ok = runner_run(runner, &(struct run_setting){.trap_watch = watch}, NULL, err);
    const char *obstacle = trap_watch_close(watch);
    if (obstacle || runner->failure.message)
        file_diff_doubt(files, "%s", obstacle ? obstacle : "it fails under ptrace");
    alloc_replace(&runner->failure.message, NULL);
    for (size_t i = 0; i < files->binary_count; i++) {
        const struct differing_binary *binary = &files->binaries[i];
        if (trapped[i].reached_decisive && !files->difference)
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

static bool check_head(struct runner *base, struct runner *head, struct error *err)
{
    struct sameness *sameness = &head->record->sameness;
    const char *blind = blind_spot(base) ? blind_spot(base) : blind_spot(head);
    if (blind) {
        bool built_alike = caveats_has(&head->record->caveats, CAVEAT_IDENTICAL_BUILDS);
        *sameness = (struct sameness){SAMENESS_UNKNOWN, !built_alike, alloc_string(blind)};
        return true;
    }
    AUTO(file_diff) files = {0};
    file_diff_compare(&files, base, head, head->config->layouts != LAYOUTS_OFF);
    for (int side = 1; side >= 0 && !files.difference; side--)
        if (needs_run(&files, side) && !watch_run(side ? head : base, side, &files, err))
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
        if (takes_part(head) && !head->record->sameness.finding && !check_head(runners, head, err))
            return false;
    return true;
}
