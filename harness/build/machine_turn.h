/* One process's turn at the machine: no other benchreg builds or measures while one measures. */
#pragma once

#include "adapters/os/machine_lock.h"
#include "adapters/os/tuning.h"
#include "core/base/observer.h"

struct machine_turn {
    bool locked;
    int lock;
    struct tuning tuning;
    char *untuned; /* why the CPUs could not be tuned, or NULL */
};

/* Waits, and says so. False only if a signal ends the wait. A process takes one turn at a time. */
bool machine_turn_take(struct machine_turn *turn, enum lock_use use, struct observer *observer,
                       struct error *err);
/* Undoes any tuning that a killed benchreg left, and then tunes if `wanted`. A failure warns. */
void machine_turn_tune(struct machine_turn *turn, const char *system_root, bool wanted,
                       struct observer *observer);
void machine_turn_release(struct machine_turn *turn);
