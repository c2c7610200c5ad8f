#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <sys/file.h>

#include "adapters/git/data_branch.h"
#include "adapters/os/clock.h"
#include "adapters/os/digest.h"
#include "adapters/os/disk.h"
#include "adapters/os/files.h"
#include "adapters/os/signals.h"
#include "adapters/store/outbox.h"
#include "adapters/store/watch_state.h"
#include "harness/cli/config_file.h"
#include "harness/cli/output.h"
#include "harness/cli/subcommand.h"
#include "harness/config/scalar.h"
#include "harness/report/history/watch_page.h"
#include "harness/watch/pass.h"

enum { DEFAULT_DEPTH = 50, DEFAULT_INTERVAL_S = 60 };
static const double POLL_S = 0.1;
/* `--status`, or what is left of a watcher that was killed, holds a lock for a moment at most. */
static const double GRACE_S = 1;

enum {
    FLAG_REMOTE = FLAG_OWN,
    FLAG_BRANCH,
    FLAG_ONCE,
    FLAG_EVERY,
    FLAG_DEPTH,
    FLAG_REPORT,
    FLAG_PUBLISH_BRANCH,
    FLAG_PUBLISH_FOLDER,
    FLAG_STATUS,
};
OWN_FLAGS(own_flags) = {
    [FLAG_REMOTE - FLAG_OWN] = {"remote", 0, "NAME",
                                .help = "a remote or a URL (default: the upstream's)"},
    [FLAG_BRANCH - FLAG_OWN] = {"branch", 0, "NAME", .help = "its branch (default: the upstream)"},
    [FLAG_ONCE - FLAG_OWN] = {"once", .help = "catch up and exit, as for cron"},
    [FLAG_EVERY - FLAG_OWN] = {"interval", 0, "DURATION", .help = "between fetches (default: 1m)"},
    [FLAG_DEPTH - FLAG_OWN] = {"depth", 0, "N",
                               .help = "the commits to go back at the first start (default: 50)"},
    [FLAG_REPORT -
        FLAG_OWN] = {"report", 0, "FILE",
                     .help = "the HTML report (default: report.html beside the database)"},
    [FLAG_PUBLISH_BRANCH - FLAG_OWN] = {"publish-branch", 0, "NAME",
                                        .help = "push the results to this branch of the remote"},
    [FLAG_PUBLISH_FOLDER -
        FLAG_OWN] = {"publish-folder", 0, "FOLDER", .help = "write the results there, for `merge`"},
    [FLAG_STATUS -
        FLAG_OWN] = {"status", .help = "show the last success, the backlog and the last error"},
};

/* A file beside the database, by whatever path that was reached: of one watcher, or with no `id`
 * of all. The caller frees it. */
static char *companion(const struct invocation *invocation, const char *id, const char *ending)
{
    AUTO_FREE char *database = invocation_database_path(invocation);
    AUTO_FREE char *real = realpath(database, NULL);
    return alloc_format("%s.watch%s%s%s", real ? real : database, id ? "-" : "", id ? id : "",
                        ending);
}

/* It only reads, so that another user can ask. */
static bool is_locked(const char *path)
{
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    return fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) != 0;
}

static bool complete_status(struct invocation *invocation, struct watcher *watcher,
                            struct error *err)
{
    AUTO_FREE char *path = companion(invocation, watcher->id, ".lock");
    AUTO_FREE char *database = invocation_database_path(invocation);
    watcher->running = is_locked(path);
    watcher->disk_full = disk_is_full(database); /* which leaves no room to note the error */
    AUTO(messages) messages = {0};
    if (!outbox_list(invocation->store, &messages, err))
        return false;
    FOR_EACH (message, messages.items, messages.count)
        watcher->unsent += string_equal(message->suite, watcher->suite);
    return diary_list_steps(invocation->store, watcher->suite, watcher->machine, &watcher->steps,
                            err);
}

static bool show_status(struct invocation *invocation, struct error *err)
{
    AUTO_FREE char *database = invocation_database_path(invocation);
    AUTO(watchers) watchers = {0};
    if (!invocation->store && file_exists(database) &&
        !invocation_open_store(invocation, STORE_READ, err))
        return false;
    if (invocation->store && !diary_list_watchers(invocation->store, &watchers, err))
        return false;
    FOR_EACH (watcher, watchers.items, watchers.count)
        if (!complete_status(invocation, watcher, err))
            return false;
    AUTO(text) out = {0};
    struct page page = output_page(invocation, &out);
    if (invocation->format->for_people)
        watch_page(&page, &watchers, database);
    else
        watch_json(&watchers, &out);
    return output_write(invocation, &out, err);
}

static bool read_flags(struct vigil *vigil, struct error *err)
{
    const struct options *options = &vigil->invocation->options;
    const char *interval = options_value(options, FLAG_EVERY);

    int depth = DEFAULT_DEPTH;
    vigil->interval_s = DEFAULT_INTERVAL_S;
    if (interval && !(scalar_duration(interval, &vigil->interval_s) && vigil->interval_s > 0))
        return error_set(err, "--interval must be a duration such as 30s or 5m, not '%s'",
                         interval);
    if (!options_integer(options, FLAG_DEPTH, 1, INT_MAX, &depth, err))
        return false;
    if (options_has(options, FLAG_STRICT))
        return error_set(err, "watch reports only confirmed steps, so --strict does not apply");
    vigil->depth = (size_t)depth;
    vigil->once = options_has(options, FLAG_ONCE);
    vigil->prints_steps =
        !options_has(options, FLAG_PLAIN_FORMAT) && !options_has(options, FLAG_OUTPUT);
    vigil->publish_branch = options_value(options, FLAG_PUBLISH_BRANCH);
    return vigil->once || vigil->prints_steps ||
           error_set(err, "--format and -o are for the status, so they need --status or --once; "
                          "--report names the HTML report");
}

static void identify(struct vigil *vigil)
{
    struct invocation *invocation = vigil->invocation;
    AUTO(string_list) parts = {0};
    string_list_add(&parts, invocation->config.name);
    string_list_add(&parts, invocation->machine.name);
    string_list_add(&parts, vigil->upstream.label);
    string_list_extend(&parts, &invocation->options.values[FLAG_FILTER]);
    string_list_extend(&parts, &invocation->options.values[FLAG_SHARD]);
    vigil->state =
        (struct watcher){digest_strings(&parts), alloc_string(parts.items[0]),
                         alloc_string(parts.items[1]), .source = alloc_string(parts.items[2])};
}

/* Takes up the state that an earlier process left. */
static bool resume(struct vigil *vigil, struct error *err)
{
    AUTO(watchers) earlier = {0};
    bool ok = diary_list_watchers(vigil->invocation->store, &earlier, err);
    FOR_EACH (watcher, earlier.items, earlier.count) {
        if (!string_equal(watcher->id, vigil->state.id))
            continue;
        watcher_release(&vigil->state);
        vigil->state = *watcher;
        *watcher = (struct watcher){0};
    }
    return ok && diary_save_watcher(vigil->invocation->store, &vigil->state, err);
}

static bool prepare_outputs(struct vigil *vigil, struct error *err)
{
    const struct invocation *invocation = vigil->invocation;
    const char *report = options_value(&invocation->options, FLAG_REPORT);
    const char *folder = options_value(&invocation->options, FLAG_PUBLISH_FOLDER);
    AUTO_FREE char *database = invocation_database_path(invocation);
    AUTO_FREE char *beside = path_parent(database);
    vigil->report_path = report ? alloc_string(report) : path_join(beside, "report.html");
    vigil->publish_workspace = companion(invocation, vigil->state.id, ".git");
    if (string_equal(vigil->publish_branch, vigil->upstream.branch))
        return error_set(err, "--publish-branch must not be the branch that is watched; try %s",
                         DATA_BRANCH_DEFAULT);
    if (folder) {
        /* It may be a share that is not mounted yet, so only publishing looks at it. */
        AUTO_FREE char *here = realpath(".", NULL);
        vigil->publish_folder = path_join(here ? here : ".", folder);
    }
    return output_check_path(vigil->report_path, err);
}

static bool prepare(struct vigil *vigil, struct error *err)
{
    struct invocation *invocation = vigil->invocation;
    const struct options *options = &invocation->options;
    if (!invocation->repository)
        return error_set(err, "watch needs a git repository; run it in a clone of the project");
    if (!read_flags(vigil, err) ||
        !upstream_choose(&vigil->upstream, invocation->repository,
                         options_value(options, FLAG_REMOTE), options_value(options, FLAG_BRANCH),
                         err) ||
        !config_file_find(invocation, operand(invocation, 0), err) ||
        !config_file_load(invocation, err) || !invocation_prepare_bench(invocation, err) ||
        !invocation_open_store(invocation, STORE_WRITE, err) ||
        !config_file_remember(invocation, err))
        return false;
    vigil->backfill = (struct backfill){&invocation->bench, &invocation->config,
                                        .repository = invocation->repository};
    identify(vigil);
    return prepare_outputs(vigil, err);
}

static void pause_for(double seconds)
{
    /* In slices, because a signal that comes just before a sleep does not cut it short. */
    for (double end_s = clock_now_s() + seconds, left_s = seconds;
         left_s > 0 && !signals_received(); left_s = end_s - clock_now_s())
        clock_sleep(fmin(left_s, 1));
}

/* Unless `patient`, leaves *lock at -1 if another process keeps it. */
static bool take_lock(struct invocation *invocation, const char *id, bool patient,
                      const char *holder, int *lock, struct error *err)
{
    AUTO_FREE char *path = companion(invocation, id, ".lock");
    double began_s = clock_now_s();
    for (bool said = false; !signals_received(); pause_for(POLL_S)) {
        if (!file_try_lock(path, lock, err))
            return false;
        if (*lock >= 0)
            return true;
        if (said || clock_now_s() < began_s + GRACE_S)
            continue;
        observer_note(invocation_observer(invocation), NOTE_STEP, "%s; %s", holder,
                      patient ? "waiting" : "leaving the work to it");
        if (!patient)
            return true;
        said = true;
    }
    return false;
}

static bool keep_vigil(struct vigil *vigil, struct error *err)
{
    struct invocation *invocation = vigil->invocation;
    AUTO_CLOSE int post = -1;
    if (!take_lock(invocation, vigil->state.id, !vigil->once,
                   "another watch is following this branch with this database", &post, err))
        return false;
    if (post < 0)
        return true;
    if (!resume(vigil, err))
        return false;
    observer_note(invocation_observer(invocation), NOTE_STEP, "watching %s", vigil->upstream.label);
    for (bool more = true; (more || !vigil->once) && !signals_received();) {
        AUTO_CLOSE int turn = -1;
        if (!take_lock(invocation, NULL, true, "another watch is at work on this database", &turn,
                       err))
            return false;
        more = vigil_pass(vigil);
        descriptor_close(&turn);
        if (vigil->refused)
            break;
        /* Even a busy watcher pauses for long enough to let one that is waiting have its turn. */
        if (more || !vigil->once)
            pause_for(more ? 2 * POLL_S : vigil->interval_s);
    }
    return true;
}

static bool watch(struct invocation *invocation, struct error *err)
{
    if (!invocation_locate(invocation, err))
        return false;
    if (options_has(&invocation->options, FLAG_STATUS))
        return show_status(invocation, err);
    AUTO(vigil) vigil = {.invocation = invocation};
    if (!prepare(&vigil, err) || !keep_vigil(&vigil, err))
        return false;
    invocation->status = vigil.saw_error        ? STATUS_ERROR
                         : vigil.saw_failure    ? STATUS_FAILED
                         : vigil.saw_regression ? STATUS_REGRESSION
                                                : STATUS_OK;
    return vigil.prints_steps || show_status(invocation, err);
}

const struct subcommand watch_subcommand = {
    .syntax = {"watch",
               FLAGS_CONFIG | FLAGS_FILTER | FLAGS_MEASURE | FLAGS_JUDGE | FLAGS_STORE |
                   FLAGS_PLAIN_REPORT | FLAGS_SHARD | FLAGS_NOTIFY,
               .own_flags = own_flags},
    .operands = "[CONFIG]",
    .most_operands = 1,
    .summary = "Follow a branch: measure each commit, bisect each step, and notify",
    .details =
        "The newest commit comes first, and gaps are filled when there is time. It carries on\n"
        "after any interruption. Your index, HEAD and files are not touched, and this\n"
        "checkout's config applies to every commit, but for its own `build` and `env`.\n",
    .examples = "  benchreg watch\n"
                "  benchreg watch --once -q --branch main --publish-branch benchreg-data\n"
                "  benchreg watch --status\n",
    .run = watch,
};
