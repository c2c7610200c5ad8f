/* A write of any length, such as a merge, that keeps no other writer waiting for long. */
#pragma once

#include "adapters/store/store.h"

/* Well within the minute that other writers wait. */
#define LONG_WRITE_USUAL_S 15.0

struct long_write {
    /* Does it all from the start, and calls store_make_way() between its parts. It must wait for
     * nothing, such as a pipe. In a rehearsal it only looks for faults. */
    bool (*work)(void *context, bool rehearsal, struct error *err);
    void *context;
    double longest_s;     /* of one transaction */
    bool rehearses_first; /* where that costs little, it spares a try that is thrown away */
    bool partly_done;     /* set if it failed after a part was stored */
};

/* One transaction if that is quick enough. If not, that is rolled back; the work is rehearsed with
 * no lock, so that bad input still stores nothing. Rehearsed work goes on in short transactions
 * when the first has taken `longest_s`. */
bool store_write_long(struct store *store, struct long_write *write, struct error *err);
/* Does nothing outside a long write. */
bool store_make_way(struct store *store, struct error *err);
