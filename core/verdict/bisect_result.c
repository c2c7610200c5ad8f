#include "core/verdict/bisect_result.h"

#include <stdlib.h>

const char *const trail_end_names[] = {"culprit",       "hidden",       "spread", "undecided",
                                       "no-difference", "inconclusive", "failed"};

bool trail_is_real(const struct trail *trail)
{
    return trail->end < TRAIL_NO_DIFFERENCE;
}

const char *trail_last_suspect(const struct trail *trail)
{
    return trail->suspects.count ? trail->suspects.items[trail->suspects.count - 1] : NULL;
}

void trail_release(struct trail *trail)
{
    FOR_EACH (probe, trail->probes, trail->probe_count) {
        free(probe->base);
        free(probe->head);
        free(probe->subject);
        free(probe->skipped);
        free(probe->failure);
    }
    free(trail->probes);
    free(trail->failure);
    free(trail->after);
    free(trail->subject);
    free(trail->merge);
    string_list_release(&trail->suspects);
    result_release(&trail->ends);
    result_release(&trail->confirmation);
    *trail = (struct trail){0};
}
