#include "harness/judge/profile_caveats.h"

#include <inttypes.h>

#include "core/base/text.h"
#include "core/profile/function_totals.h"

/* With fewer, a share of a half is uncertain by more than ten points. */
enum { FEWEST_SAMPLES = 100, FEWEST_CENSUSES = 3 };

static size_t count_censuses(const struct profile *profile)
{
    size_t count = 0;
    FOR_EACH (band, profile->snapshots, profile->snapshot_count)
        count += band->bytes > 0 && (band == profile->snapshots || band->time_s != band[-1].time_s);
    return count;
}

void caveats_check_profile(struct profile *profile)
{
    AUTO(function_totals) totals = function_totals_of(profile, ALL_THREADS);
    if (profile->lost_samples)
        caveats_add(&profile->caveats, CAVEAT_LOST_SAMPLES,
                    "%" PRIu64 " samples were lost (%.1f%%), so the costs read low; sample less "
                    "often",
                    profile->lost_samples,
                    100.0 * (double)profile->lost_samples /
                        (double)(profile->lost_samples + totals.samples));
    if (profile->is_of_waits)
        return;
    if (!totals.row_count || (totals.samples && totals.samples < FEWEST_SAMPLES))
        caveats_add(&profile->caveats, CAVEAT_FEW_SAMPLES,
                    "there are too few samples to trust the shares; give it more work, or more "
                    "runs with -r or --budget");
    else if (profile->snapshot_count && count_censuses(profile) < FEWEST_CENSUSES)
        caveats_add(&profile->caveats, CAVEAT_FEW_SAMPLES,
                    "the heap was counted so seldom that its peak may have been missed; give it "
                    "more work, or raise --freq");
}

static bool has_caveat(const struct profile *profile, const struct caveat *wanted)
{
    FOR_EACH (caveat, profile->caveats.items, profile->caveats.count)
        if (string_equal(caveat->message, wanted->message))
            return true;
    return false;
}

void caveats_of_both_profiles(const struct profile *base, const struct profile *head,
                              struct caveats *caveats)
{
    FOR_EACH (caveat, base->caveats.items, base->caveats.count)
        caveats_add(caveats, caveat->kind, "%s%s",
                    has_caveat(head, caveat) ? "" : "base: ", caveat->message);
    FOR_EACH (caveat, head->caveats.items, head->caveats.count)
        if (!has_caveat(base, caveat))
            caveats_add(caveats, caveat->kind, "head: %s", caveat->message);
}
