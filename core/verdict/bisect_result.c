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
    FOR_EACH (probe, trail->probes, trail->probe_count)
        FREE_EACH(probe->base, probe->head, probe->subject, probe->skipped, probe->failure);
    FREE_EACH(trail->probes, trail->failure, trail->after, trail->subject, trail->merge);
    string_list_release(&trail->suspects);
    result_release(&trail->ends);
    result_release(&trail->confirmation);
    *trail = (struct trail){0};
}
