#include "core/verdict/ranking.h"

#include "core/base/alloc.h"

const char *const placing_status_names[] = {"ok", "missing", "failed"};

void rankings_release(struct rankings *rankings)
{
    FOR_EACH (ranking, rankings->items, rankings->count) {
        FOR_EACH (placing, ranking->placings, ranking->count)
            free(placing->side);
        FREE_EACH(ranking->machine, ranking->benchmark, ranking->metric, ranking->unit,
                  ranking->placings);
    }
    free(rankings->items);
    *rankings = (struct rankings){0};
}
