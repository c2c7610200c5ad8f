/* Runs children, one at a time, from a small process made for the purpose.
 *
 * The launcher gives each child a process group, reaps its orphans, and ends whatever is left when
 * it closes or when benchreg dies. A child that fails is an outcome; these functions fail only if
 * the launcher does, or if a signal asks benchreg to stop. */
#pragma once

#include <sys/types.h>

#include "adapters/os/child.h"
#include "adapters/os/environment.h"
#include "core/base/error.h"

struct launcher;

struct launcher *launcher_open(struct error *err);
/* Why max_rss will read too high for small commands, or NULL. */
const char *launcher_warning(const struct launcher *launcher);
void launcher_close(struct launcher *launcher);

/* Forks the child and holds it before its exec. *held is 0 if it has failed already. The spec and
 * the outcome must live until launchers_finish(), which must follow. */
bool launcher_hold(struct launcher *launcher, const struct child_spec *spec,
                   struct child_outcome *outcome, pid_t *held, struct error *err);

/* In place of launchers_finish(), for a child that runs on while benchreg does other things. Its
 * output must go to files. */
bool launcher_release(struct launcher *launcher, struct error *err);
/* Waits so long for that child's end, which fills its outcome. */
bool launcher_has_ended(struct launcher *launcher, double wait_s);
/* The ancestor of all that the child starts. */
pid_t launcher_pid(const struct launcher *launcher);

struct progress_timer {
    double interval_s;
    void (*tick)(void *context);
    void *context;
};

enum { MOST_CHILDREN = 16 };

/* Releases the held children in the order given, and waits for all. `timer` may be NULL. */
bool launchers_finish(struct launcher *const *launchers, size_t count,
                      const struct progress_timer *timer, struct error *err);

bool launcher_run(struct launcher *launcher, const struct child_spec *spec,
                  struct child_outcome *outcome, struct error *err);
/* As launcher_run(), on a launcher of its own. */
bool child_run(const struct child_spec *spec, struct child_outcome *outcome, struct error *err);
/* For helper programs, whose failure is an error. Appends what it printed, if `out` is given.
 * The error shows no URL's credentials. */
bool child_run_checked(const struct child_spec *spec, struct text *out, struct error *err);
