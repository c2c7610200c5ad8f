/* One side of one benchmark, ready to run: its folders, environment, hooks and meters.
 *
 * A command or hook that fails is recorded in `failure`. These functions return false only when
 * the tool cannot work, as on a full disk, or is interrupted. */
#pragma once

#include "adapters/os/launcher.h"
#include "adapters/os/temporary.h"
#include "adapters/os/traps.h"
#include "adapters/sampler/sampler.h"
#include "harness/build/build.h"
#include "harness/measure/context.h"

struct sampling {
    const struct sampler_kind *kind;
    struct sampler_request request; /* each runner supplies its own folder */
};

static inline bool sampling_is_of_memory(const struct sampling *sampling)
{
    return sampling && (sampling->kind == &heap_sampler ||
                        string_equal(sampling->request.event, "page-faults"));
}

/* What a side is to the rounds of one benchmark. */
struct benchmark_side {
    const struct benchmark_config *config;
    const struct build *build;
    struct benchmark *record;
};

struct runner_options {
    const struct measure_context *context;
    const struct sampling *sampling; /* or NULL; it takes the place of every meter */
    double hook_timeout_s;           /* for setup and cleanup */
    struct observer *observer;       /* is shown what a failed command printed */
    bool compared;                   /* there is another side */
    bool sliced;                     /* tandem rounds are run in time slices */
    bool follows_sharers;            /* the tree's wait for a CPU is read in tandem too */
    bool traces_setup;               /* where the build has redirects */
    struct services *services;       /* of all sides */
};

/* Why a run went wrong. Zeroed, it went well. */
struct run_failure {
    enum benchmark_status status;
    char *message;
};

/* How one run differs from the config's plain one. */
struct run_setting {
    bool metered;
    size_t pass;
    enum round_mode mode;
    size_t sharers; /* the sides that run at once on `cpu`; 0: it runs alone */
    int cpu;
    struct child_filter *filter;   /* or NULL; it covers `prepare` and the service too */
    struct trap_watch *trap_watch; /* or NULL; it covers `prepare` too */
    bool sliced;                   /* the sharers have all CPUs in turn, and `cpu` is not used */
    double cut_after_s;            /* above 0, it is ended then, which is no failure */
};

struct runner {
    const struct benchmark_config *config; /* NULL while it is closed */
    const struct build *build;
    struct benchmark *record;
    struct runner_options options;
    struct temporary scratch;
    char *cwd;
    char *stdin_path;
    struct string_list plain_env; /* before it is redirected */
    struct string_list env;
    struct string_list argv;
    bool had_room; /* on its disks, when it was opened */
    struct launcher *launcher;
    struct service *service; /* or NULL */

    struct launcher *hook_launcher; /* keeps what `setup` started */
    bool set_up;
    bool has_server;                  /* `setup` left a process running */
    struct write_guard *guard;        /* of `setup`, or NULL */
    struct tracer *setup_tracer;      /* likewise */
    struct footprint setup_footprint; /* and of what that left running, during the warm-up */
    struct outside_writes writes;     /* of `setup` and the traced runs */
    struct footprint footprint;       /* of the latest traced run */

    struct meter **meters;
    size_t meter_count;
    size_t pass_count;
    char *meter_folder;
    struct meter *counter_meter; /* one of them, or NULL */
    struct sampler *sampler;     /* likewise */
    bool attached;               /* they have a child that they have not collected */
    bool has_profile;            /* they have collected one whose profile is not yet taken */

    /* Of the latest run: */
    struct run_setting setting;
    struct child_spec spec;
    struct child_outcome outcome;
    struct run_failure failure;
};

/* Runs `setup`. Close the runner whatever the outcome. */
bool runner_open(struct runner *runner, const struct benchmark_side *side,
                 const struct runner_options *options, struct error *err);
/* Runs `cleanup`, also after a signal. */
void runner_close(struct runner *runner);

/* Shifts the child's stack by this many bytes of environment. */
void runner_pad(struct runner *runner, size_t bytes);
/* Of a path in the config, which may start with $TMPDIR/. The caller frees the result. */
char *runner_resolve_path(const struct runner *runner, const char *path);
/* Adds the words to execute for one of its config's commands. */
void runner_command(const struct runner *runner, const struct command *command,
                    struct string_list *argv);
/* NULL where there is only the user's own tree. */
struct write_guard *runner_new_guard(const struct runner *runner, enum guarded_kind kind);

/* A run is `prepare`, and then, unless that failed, the command. */
bool runner_prepare(struct runner *runner, const struct run_setting *setting, struct error *err);
/* Holds each one's command, attaches its meters, releases them in this order, waits and collects.
 */
bool runners_run(struct runner *const *runners, size_t count, const struct progress_timer *timer,
                 struct error *err);
/* Both, for one that runs alone. */
bool runner_run(struct runner *runner, const struct run_setting *setting,
                const struct progress_timer *timer, struct error *err);

/* Adds the latest metered run to the profile, even if a signal cut that run short. */
bool runner_take_profile(struct runner *runner, struct profile *profile, struct error *err);
