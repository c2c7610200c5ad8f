#include "core/verdict/bisect_result.h"

#include <stdlib.h>

const char *const bisect_end_names[] = {"culprit",       "hidden",       "spread", "undecided",
                                        "no-difference", "inconclusive", "failed"};

bool bisect_is_real(const struct bisect_result *bisected)
{
    return bisected->end < BISECT_NO_DIFFERENCE;
}

const char *bisect_last_suspect(const struct bisect_result *bisected)
{
    return bisected->suspects.count ? bisected->suspects.items[bisected->suspects.count - 1] : NULL;
}

void bisect_result_release(struct bisect_result *bisected)
{
    FOR_EACH (probe, bisected->probes, bisected->probe_count)
        FREE_EACH(probe->base, probe->head, probe->subject, probe->skipped, probe->failure);
    FREE_EACH(bisected->probes, bisected->failure, bisected->after, bisected->subject,
              bisected->merge);
    string_list_release(&bisected->suspects);
    result_release(&bisected->ends);
    result_release(&bisected->confirmation);
    *bisected = (struct bisect_result){0};
}
