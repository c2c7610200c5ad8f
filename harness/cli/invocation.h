/* What one use of benchreg has at hand. Each part is filled in by the step that a command asks for,
 * and all are asked for before anything is measured, so that mistakes cost no time. */
#pragma once

#include "adapters/store/store.h"
#include "harness/cli/console.h"
#include "harness/cli/options.h"
#include "harness/notify/dispatch.h"
#include "harness/profile/explain.h"
#include "harness/report/format.h"

enum exit_status {
    STATUS_OK = 0,
    STATUS_REGRESSION = 1,
    STATUS_ERROR = 2,
    STATUS_FAILED = 3,
    STATUS_INCONCLUSIVE = 4,
    STATUS_SIGNALLED = 128,
};

struct invocation {
    struct options options;
    struct console console;
    enum exit_status status;

    char *repository; /* NULL outside git */
    char *root;       /* the repository, else the current folder */
    char *project;    /* what a suite with no name is called, or NULL */
    char *config_path;
    struct text config_text; /* kept, as a pipe can be read only once */
    struct config config;
    struct store *store;
    struct string_list globs; /* that pick among its benchmarks */
    bool unstored; /* it could not take a run, which is an error once the verdict is shown */
    const struct format *format;

    struct string_list environment;
    struct counter_plans plans;
    struct machine machine;
    struct measure_context context;
    struct explain_request explain;
    struct notifier notifier; /* see invocation_notifier() */
};

bool invocation_locate(struct invocation *invocation, struct error *err);
/* After invocation_locate(). The caller frees it. */
char *invocation_database_path(const struct invocation *invocation);
bool invocation_open_store(struct invocation *invocation, enum store_access access,
                           struct error *err);
/* After the config is final: checks it against this machine, and fills in `bench`. */
bool invocation_prepare_measuring(struct invocation *invocation, struct error *err);
/* The same with no checks, for a command that neither counts events nor notifies. */
void invocation_prepare_children(struct invocation *invocation);
/* Looks up the config's webhooks and --webhook, which is an error if it is malformed. A variable
 * that is unset or malformed only warns, because CI gives a fork's job no secrets. */
bool invocation_prepare_webhooks(struct invocation *invocation, struct error *err);
/* Under --no-notify or --shard, it has neither webhooks nor an outbox. */
struct notifier *invocation_notifier(struct invocation *invocation);
void invocation_release(struct invocation *invocation);

static inline struct observer *invocation_observer(struct invocation *invocation)
{
    return &invocation->console.observer;
}

#define invocation_note(invocation, ...) observer_note(invocation_observer(invocation), __VA_ARGS__)
