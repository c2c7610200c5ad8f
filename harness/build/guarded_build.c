#include "harness/build/guarded_build.h"

#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "adapters/git/checkout.h"
#include "adapters/link/recorder.h"
#include "adapters/os/files.h"
#include "adapters/os/open_watch.h"
#include "harness/build/cache.h"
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

static bool printed(const struct held_output *held, const char *words)
{
    FOR_EACH (message, held->messages.items, held->messages.count)
        if (strstr(*message, words))
            return true;
    return false;
}

/* One try at a build. */
struct build_try {
    const struct config *config;
    const char *commit;
    const struct string_list *inherited;
    struct build *build;
    struct attempt attempt;
    struct footprint footprint;
    struct outside_writes writes;
    struct held_output held;
    struct timespec began;
};

static void build_try_release(struct build_try *run)
{
    attempt_release(&run->attempt);
    footprint_release(&run->footprint);
    outside_writes_release(&run->writes);
    held_output_release(&run->held);
}

/* From the steps' text and the environment, which spares a try where they tell enough. */
static bool learn_beforehand(struct build_try *run, struct error *err)
{
    struct build *build = run->build;
    attempt_foresee(&run->attempt, !build->fails_when_moved);
    if (!build->untraced && !tracing_is_allowed())
        build->untraced = "tracing is forbidden here";
    AUTO(footprint) guess = {0};
    if (build->untraced)
        footprint_mark_blind(&guess, build->untraced);
    attempt_guess(&run->attempt, &guess);
    attempt_learn(&run->attempt, &guess, &run->writes);
    return redirects_settle(build->redirects, err) &&
           (!build->untraced || check_untraced_steps(&run->attempt, build->untraced, err));
}

/* To stop a compiler at every header would add a third to its time. So the checkout's files are
 * watched instead, though that does not tell who opened them. */
static bool run_watched(struct build_try *run, struct error *err)
{
    struct build *build = run->build;
    const struct redirects *redirects = build->redirects;
    AUTO(string_list) tracked = {0};
    AUTO(open_watch) watch = {0};
    if (!build->traces_reads && !build->untraced)
        git_list_tracked(redirects->checkout, &tracked);
    open_watch_start(&watch, redirects->checkout, &tracked);
    struct trace_guard *rules = write_guard_rules(build->guard);
    rules->scope = build->traces_reads || open_watch_is_blind(&watch) ? TRACE_OPENS : TRACE_WRITES;
    AUTO_FREE char *records = path_join(redirects->slot, SLOT_LINKS);
    struct link_recorder *recorder = link_recorder_open(records, redirects->slot);
    rules->listener = link_recorder_listener(recorder);
    struct tracer *tracer = build->untraced ? NULL : tracer_open(rules);
    clock_gettime(CLOCK_REALTIME_COARSE, &run->began); /* the clock of files' times */
    build->filter = tracer_filter(tracer);
    bool ok = build_run(run->config, run->commit, run->inherited, &run->held.observer, build, err);
    build->filter = NULL;
    if (tracer)
        tracer_finish(tracer, &run->footprint);
    tracer_close(tracer);
    rules->listener = NULL;
    link_recorder_close(recorder);
    /* A part of a build that is unseen is no reason to repeat it. */
    alloc_replace(&run->footprint.blind_spot, NULL);
    open_watch_update(&watch);
    build->traces_reads = rules->scope == TRACE_OPENS;
    for (size_t i = 0; i < tracked.count && !build->traces_reads; i++) {
        AUTO_FREE char *path = path_join(redirects->checkout, tracked.items[i]);
        if (watch.files[i].opened)
            footprint_add(&run->footprint, TOUCH_READ, path);
    }
    attempt_guess(&run->attempt, &run->footprint);
    return ok;
}

static bool wants_another_try(struct build_try *run)
{
    struct build *build = run->build;
    bool failed_traced = build->failure && !build->untraced;
    run->attempt.failed = build->failure;
    if (run->footprint.ran_setuid)
        build->untraced = "it runs a setuid program, such as sudo";
    /* A try with the user's own folders tells a broken commit from a build that needs them. */
    bool unmoves =
        failed_traced && !run->writes.refused && redirects_forget_moves(build->redirects);
    if (build->fails_when_moved)
        string_list_release(&run->writes.moves);
    build->fails_when_moved |= unmoves;
    struct error ignored;
    bool doubts_reads = !build->traces_reads && !build->untraced &&
                        (!check_reads(build->redirects, &run->footprint, &ignored) ||
                         (build->failure && printed(&run->held, "CMakeCache.txt")));
    build->traces_reads |= doubts_reads;
    /* A signal that arrives while the tracer holds a call makes it fail, which few programs expect.
     */
    return unmoves || attempt_learn(&run->attempt, &run->footprint, &run->writes) || doubts_reads ||
           run->footprint.ran_setuid ||
           (failed_traced && printed(&run->held, "Interrupted system call"));
}

bool guarded_build_run(const struct config *config, const char *commit,
                       const struct string_list *inherited, struct observer *observer,
                       struct build *build, bool *again, struct error *err)
{
    struct redirects *redirects = build->redirects;
    AUTO(string_list) env = {0};
    build_environment(inherited, config->build_inherits_env, &config->build_env, build->root, &env);
    AUTO(build_try) run = {config, commit, inherited, build,
                           .attempt = {redirects, "", &env, .cwd = redirects->tree}};
    *again = *again && config->build.count;
    if (!config->build.count)
        return true;
    attempt_add_commands(&run.attempt, config->build.items, config->build.count);
    held_output_init(&run.held, observer);
    if (!learn_beforehand(&run, err))
        return false;
    write_guard_undo(build->guard, observer);
    write_guard_free(build->guard);
    build->guard = write_guard_new(
        &(struct guarded_step){redirects->tree, redirects->checkout, NULL, &env, GUARDED_BUILD});
    bool ok = run_watched(&run, err);
    write_guard_report(build->guard, observer, &run.writes);
    string_list_release(&build->outside_files);
    string_list_extend(&build->outside_files, &run.writes.files);
    *again = ok && *again && wants_another_try(&run);
    if (*again)
        return true;
    if (!run.writes.refused)
        held_output_show(&run.held);
    ok = ok && (!run.writes.refused || stray_refuse_write(THE_BUILD, run.writes.refused, err)) &&
         check_reads(redirects, &run.footprint, err) &&
         (!build->untraced || check_untraced_installs(&run.attempt, run.began, err));
    if (!ok)
        write_guard_undo(build->guard, observer);
    return ok;
}
