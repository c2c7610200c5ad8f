/* For a harness that is slow to start: one side's processes that have started, and that fork for
 * each run. A process has its own luck, so each serves one round of each kind of a benchmark. */
#pragma once

#include "adapters/harness/driver.h"
#include "adapters/os/launcher.h"

enum { MOST_FORK_SERVERS = 24 };

struct fork_servers {
    const struct harness_driver *driver;
    const char *folder;
    size_t limit; /* later rounds start the harness afresh */
    /* Kept by the functions below: */
    struct launcher *launcher;
    struct string_list env; /* that they were started in */
    size_t count;
    size_t generation;
    double bytes; /* of one */
};

/* The path of the server of that number, which is started if need be as `start` says; or NULL if
 * there is none. The caller frees it. */
char *fork_servers_get(struct fork_servers *servers, size_t number, const struct child_spec *start);
/* Ends them. They can be started again. */
void fork_servers_stop(struct fork_servers *servers);
