#include "harness/build/machine_turn.h"

#include <stdlib.h>

#include "adapters/os/clock.h"
#include "adapters/os/files.h"

static void announce_wait(pid_t holder, struct observer *observer)
{
    AUTO_FREE char *who =
        holder > 0 ? alloc_format("process %d", holder) : alloc_string("in another container");
    observer_note(observer, NOTE_WARNING,
                  "waiting for another benchreg (%s) to finish with this machine; "
                  "BENCHREG_LOCK=none goes ahead anyway",
                  who);
}

bool machine_turn_take(struct machine_turn *turn, enum lock_use use, struct observer *observer,
                       struct error *err)
{
    const char *path = machine_lock_path();
    if (!path)
        return true;
    struct error problem;
    turn->lock = machine_lock_open(path, &problem);
    turn->locked = turn->lock >= 0;
    pid_t holder;
    while (turn->locked && machine_lock_try(turn->lock, use, &holder, &problem)) {
        if (!holder)
            return true;
        announce_wait(holder, observer);
        if (!clock_sleep(0.1))
            return error_set(err, "interrupted while waiting for another benchreg");
    }
    observer_note(observer, NOTE_WARNING,
                  "%s, so nothing keeps another benchreg from measuring at the same time; "
                  "BENCHREG_LOCK names another file",
                  problem.message);
    return true;
}

void machine_turn_tune(struct machine_turn *turn, const char *system_root, bool wanted,
                       struct observer *observer)
{
    struct error problem;
    AUTO_FREE char *folder = path_of_own_cache(&problem);
    bool found = false;
    if (folder && !tuning_recover(system_root, folder, &found, &problem))
        observer_note(observer, NOTE_WARNING,
                      "an earlier benchreg changed the CPUs' settings, and they are not back: %s",
                      problem.message);
    else if (found)
        observer_note(observer, NOTE_WARNING,
                      "restored the CPUs' settings, which a killed benchreg had left changed");
    if (!wanted || (folder && tuning_apply(&turn->tuning, system_root, folder, &problem)))
        return;
    turn->untuned =
        alloc_format("`tune` could not hold the CPUs at one speed: %s", problem.message);
    observer_note(observer, NOTE_WARNING, "%s; see `benchreg doctor`", turn->untuned);
}

void machine_turn_release(struct machine_turn *turn)
{
    tuning_release(&turn->tuning);
    if (turn->locked)
        descriptor_close(&turn->lock);
    free(turn->untuned);
    *turn = (struct machine_turn){0};
}
