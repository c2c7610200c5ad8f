/* One side of one benchmark, ready to run: its folders, environment, hooks and meters.
 *
 * A command or hook that fails is recorded in `record`. These functions return false only when
 * the tool cannot work, as on a full disk, or is interrupted. */
#pragma once

#include "adapters/os/launcher.h"
#include "adapters/os/temporary.h"
#include "adapters/perf/counters.h"
#include "adapters/sampler/sampler.h"
#include "core/run/run.h"
#include "harness/build/build.h"
#include "harness/measure/intervals.h"

struct sampling {
    const struct sampler_kind *kind;
    struct sampler_request request; /* each lane supplies its own folder */
};

struct lane_options {
    struct observer *observer; /* is shown what a failed command printed */
    const struct string_list *inherited;
    const struct counter_plan *counters; /* or NULL */
    struct interval_watch *watch;        /* or NULL; it needs `counters` */
    const struct sampling *sampling;     /* or NULL; it takes the place of every meter */
    double hook_timeout_s;               /* for setup and cleanup */
    bool compared;                       /* there is another side */
    bool shared_tmpdir;                  /* leave TMPDIR as it is, as perf stat does */
    bool show_output;
    bool traces_setup; /* where the build has redirects */
};

struct lane {
    const struct benchmark_config *config;
    const struct build *build;
    struct benchmark *record;
    struct lane_options options;
    struct temporary scratch;
    char *cwd;
    char *stdin_path;
    struct string_list plain_env; /* before it is redirected */
    struct string_list env;
    struct string_list argv;
    struct launcher *launcher;
    struct launcher *hook_launcher; /* keeps what setup started */
    bool set_up;
    bool setup_needs_privileges;  /* which it does not get while it is traced */
    bool has_server;              /* `setup` left a process running */
    struct write_guard *guard;    /* of `setup`, or NULL */
    struct tracer *setup_tracer;  /* likewise */
    struct outside_writes writes; /* of `setup` and the traced runs */
    struct footprint footprint;   /* of the latest traced run */
    bool had_room;                /* on its disks, when it was opened */
    bool filtered;                /* the latest run or step had a filter */
    struct meter **meters;
    size_t meter_count;
    struct meter *counter_meter; /* one of them, or NULL */
    struct sampler *sampler;     /* likewise */
    char *sampler_folder;
    bool attached; /* the meters have a child that they have not collected */
    bool ripe;     /* they have collected one that is not yet harvested */
    size_t pass_count;
    struct child_spec spec; /* of the latest run */
    struct child_outcome outcome;
};

/* How one run differs from the config's plain one. */
struct run_setting {
    bool metered;
    size_t pass;
    enum round_mode mode;
    int tandem_cpu;
    struct child_filter *filter; /* or NULL; it covers `prepare` too */
    struct write_guard *guard;   /* the filter's, or NULL */
};

/* Runs `setup`. Close the lane whatever the outcome. */
bool lane_open(struct lane *lane, const struct benchmark_config *config, const struct build *build,
               struct benchmark *record, const struct lane_options *options, struct error *err);
/* Runs `cleanup`, also after a signal. */
void lane_close(struct lane *lane);

/* Shifts the child's stack by this many bytes of environment. */
void lane_pad(struct lane *lane, size_t bytes);

/* Why a run went wrong. Zeroed, it went well. */
struct mishap {
    enum benchmark_status status;
    char *message;
};
void mishap_release(struct mishap *mishap);

/* A run is these three, with launchers_finish() before the last. */
bool lane_prepare(struct lane *lane, const struct run_setting *setting, struct mishap *mishap,
                  struct error *err);
bool lane_hold(struct lane *lane, const struct run_setting *setting, struct error *err);
bool lane_collect(struct lane *lane, const struct run_setting *setting, struct mishap *mishap,
                  struct error *err);
/* All of it, for a lane that runs alone. */
bool lane_run(struct lane *lane, const struct run_setting *setting, const struct ticker *ticker,
              struct mishap *mishap, struct error *err);
/* An unmetered run that fills the lane's footprint. One that fails is run again untraced, and only
 * that failure counts. */
bool lane_trace(struct lane *lane, const struct ticker *ticker, struct error *err);
/* All of it, for two lanes on one CPU, released in this order. *unlucky is the first to have a
 * mishap, or NULL. */
bool lanes_run_tandem(struct lane *const *order, int cpu, const struct ticker *ticker,
                      struct lane **unlucky, struct mishap *mishap, struct error *err);

/* Adds the latest metered run to the profile, even if a signal cut that run short. */
bool lane_harvest(struct lane *lane, struct profile *profile, struct error *err);
