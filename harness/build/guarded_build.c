#include "harness/build/guarded_build.h"

#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "adapters/os/files.h"
#include "harness/isolation/output_folders.h"
#include "harness/isolation/strays.h"

#define THE_BUILD "the build"

static bool check_untraced_steps(const struct attempt *attempt, const char *why, struct error *err)
{
    FOR_EACH (step, attempt->commands, attempt->command_count)
        if (script_installs_in_place(step->text, attempt->env)) {
            AUTO_FREE char *summary = command_summary(step);
            AUTO_FREE char *what =
                alloc_format("the build cannot be watched (%s), and `%s`", why, summary);
            return stray_refuse_write(what, "its installation prefix", err);
        }
    return true;
}

/* Too late for this revision, but in time for the others. The head is built first. */
static bool check_untraced_installs(const struct attempt *attempt, struct timespec began,
                                    struct error *err)
{
    AUTO(string_list) stamped = {0};
    tree_list_stamped(attempt->cwd, "", &stamped);
    FOR_EACH (entry, stamped.items, stamped.count) {
        *strrchr(*entry, '\t') = '\0';
        AUTO_FREE char *own = path_join(attempt->cwd, *entry);
        AUTO_FREE char *found =
            path_is_executable(own)
                ? path_find_program(basename(own), string_list_value(attempt->env, "PATH"), "/")
                : NULL;
        struct stat status;
        if (found && found[0] == '/' && lstat(found, &status) == 0 &&
            !time_is_later(began, status.st_ctim))
            return stray_refuse_write(THE_BUILD, found, err);
    }
    return true;
}

/* Such a folder makes the build fail, or build those sources and not its own. */
static bool is_for_other_sources(const struct redirects *redirects, const char *name)
{
    AUTO_FREE char *record = path_is_build_record(name) ? file_read_value("%s", name) : NULL;
    if (!record || strstr(record, redirects->slot))
        return false;
    size_t length = strlen(redirects->checkout);
    for (const char *at = record; (at = strstr(at, redirects->checkout)); at += length)
        if (strchr(" \n", at[length]))
            return true;
    return strstr(record, redirects->builds);
}

static bool check_reads(const struct redirects *redirects, const struct footprint *footprint,
                        struct error *err)
{
    const struct string_list *read = &footprint->names[TOUCH_READ];
    FOR_EACH (name, read->items, read->count) {
        AUTO_FREE char *folder = path_parent(*name);
        if (is_for_other_sources(redirects, *name))
            return error_refuse_config(
                err,
                "the build uses the build folder %s, which was configured for other sources than "
                "this revision's.\n  Give each revision its own, as in `build: cmake -B build && "
                "cmake --build build` with `command: build/PROGRAM`.",
                folder);
        AUTO_FREE char *inner = stray_path(redirects, *name);
        AUTO_FREE char *own = inner ? path_join(redirects->tree, inner) : NULL;
        AUTO_FREE char *theirs = inner ? path_join(redirects->checkout, inner) : NULL;
        if (inner && file_exists(own) && file_exists(theirs) && !files_equal(own, theirs))
            return stray_refuse_read(THE_BUILD, theirs, err);
    }
    return true;
}

/* A signal that arrives while the tracer holds a call makes it fail, which few programs expect. */
static bool was_interrupted(const struct held_output *held)
{
    FOR_EACH (message, held->messages.items, held->messages.count)
        if (strstr(*message, "Interrupted system call"))
            return true;
    return false;
}

bool guarded_build_run(const struct config *config, const char *commit,
                       const struct string_list *inherited, struct observer *observer,
                       struct build *build, bool *again, struct error *err)
{
    struct redirects *redirects = build->redirects;
    AUTO(string_list) env = {0};
    build_environment(inherited, config->build_inherits_env, &config->build_env, build->root, &env);
    AUTO(attempt) attempt = {redirects, "", &env, redirects->tree, .failed = false};
    attempt_add_commands(&attempt, config->build.items, config->build.count);
    attempt_foresee(&attempt, !build->fails_when_moved);
    AUTO(footprint) footprint = {0};
    AUTO(outside_writes) writes = {0};
    if (!build->untraced && config->build.count && !tracing_is_allowed())
        build->untraced = "tracing is forbidden here";
    if (build->untraced) {
        footprint_mark_blind(&footprint, build->untraced);
        attempt_guess(&attempt, &footprint);
        attempt_learn(&attempt, &footprint, &writes);
        footprint_release(&footprint);
    }
    if (!redirects_settle(redirects, err) ||
        (build->untraced && !check_untraced_steps(&attempt, build->untraced, err)))
        return false;

    write_guard_undo(build->guard, observer);
    write_guard_free(build->guard);
    build->guard = write_guard_new(
        &(struct guarded_step){redirects->tree, redirects->checkout, NULL, &env, GUARDED_BUILD});
    bool traced = !build->untraced && config->build.count;
    struct tracer *tracer = traced ? tracer_open(write_guard_rules(build->guard)) : NULL;
    AUTO(held_output) held;
    held_output_init(&held, observer);
    struct timespec began;
    clock_gettime(CLOCK_REALTIME_COARSE, &began); /* the clock of files' times */
    build->filter = tracer_filter(tracer);
    bool ok = build_run(config, commit, inherited, &held.observer, build, err);
    build->filter = NULL;
    if (tracer)
        tracer_finish(tracer, &footprint);
    tracer_close(tracer);
    write_guard_report(build->guard, observer, &writes);
    string_list_release(&build->outside_files);
    string_list_extend(&build->outside_files, &writes.files);

    attempt.failed = build->failure;
    alloc_replace(&footprint.blind_spot,
                  NULL); /* a part of a build that is unseen is no reason to repeat it */
    if (footprint.ran_setuid)
        build->untraced = "it runs a setuid program, such as sudo";
    /* A try with the user's own folders tells a broken commit from a build that needs them. */
    bool unmoves = traced && build->failure && !writes.refused && redirects_forget_moves(redirects);
    if (build->fails_when_moved)
        string_list_release(&writes.moves);
    build->fails_when_moved |= unmoves;
    *again = ok && *again &&
             (unmoves || attempt_learn(&attempt, &footprint, &writes) || footprint.ran_setuid ||
              (traced && build->failure && was_interrupted(&held)));
    if (*again)
        return true;
    if (!writes.refused)
        held_output_show(&held);
    if (ok && !traced && config->build.count)
        attempt_guess(&attempt, &footprint);
    ok = ok && (!writes.refused || stray_refuse_write(THE_BUILD, writes.refused, err)) &&
         check_reads(redirects, &footprint, err) &&
         (!build->untraced || check_untraced_installs(&attempt, began, err));
    if (!ok)
        write_guard_undo(build->guard, observer);
    return ok;
}
