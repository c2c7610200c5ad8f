/* Holds the CPUs at one speed, and puts their settings back however benchreg ends.
 *
 * The old settings go into a journal in `folder` first. A guardian process restores them when
 * benchreg lets go or dies; if it was killed too, the next benchreg to measure does. */
#pragma once

#include <sys/types.h>

#include "core/base/error.h"

struct tuning {
    pid_t guardian; /* 0: there is none */
    int lifeline;   /* closing it wakes the guardian */
};

/* Sets the performance governor, and turns boost off. On an error, what could be set stays set
 * until the release. `root` is "", or a folder that stands in for / in tests. */
bool tuning_apply(struct tuning *tuning, const char *root, const char *folder, struct error *err);
/* Returns once the settings are back. */
void tuning_release(struct tuning *tuning);
/* Restores what a killed benchreg left, if anything. *found says whether there was any. */
bool tuning_recover(const char *root, const char *folder, bool *found, struct error *err);
