/* Replays a recorded link: once as it was, to learn which objects it takes, and then with padding
 * before each of those. */
#pragma once

#include "adapters/link/binary.h"
#include "adapters/link/link_order.h"

struct relink {
    struct link_command command;
    const char *records;
    char *folder; /* for what is learnt, and for the objects that are extracted or generated */
    struct link_order order;
    bool ordered;
};

/* A command that is ready to run. It writes only in its own folder. */
struct link_run {
    struct string_list argv;
    struct string_list env;
    char *folder;
    char *cwd;
    char *output;
    char *log; /* for both of its streams */
};

/* An input that is gone, or NULL. */
const char *relink_lost_input(const struct relink *relink);
/* Whether a reference link has been accepted, and no input has changed since. */
bool relink_has_reference(const struct relink *relink);
bool relink_prepare_reference(struct relink *relink, struct link_run *run, struct error *err);
/* Once the run is known to have made the recorded binary again. */
bool relink_accept_reference(struct relink *relink, const struct link_run *run, struct error *err);
/* The layout is stripped as `product` is, and has its run path. */
bool relink_prepare_layout(struct relink *relink, const struct binary *product, size_t index,
                           const char *folder, struct link_run *run, struct error *err);
void relink_release(struct relink *relink);
void link_run_release(struct link_run *run);
