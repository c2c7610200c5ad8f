#include "harness/history/waivers.h"

#include <string.h>

#include "adapters/git/trailers.h"
#include "core/base/text.h"

bool waivers_check(const struct string_list *flags, struct error *err)
{
    AUTO(waivers) waivers = {0};
    FOR_EACH (words, flags->items, flags->count) {
        const struct waiver *waiver = waivers_add(&waivers, *words);
        if (!waiver || !*waiver->reason)
            return error_set(err,
                             "--accept needs a benchmark's name or a glob, and then a reason, in "
                             "one argument: --accept 'parse-* checks its input now'");
    }
    return true;
}

static bool is_standing_regression(const struct comparison *comparison)
{
    return comparison->decides && comparison->verdict == VERDICT_REGRESSION;
}

static bool any_stands(const struct comparisons *comparisons)
{
    FOR_EACH (comparison, comparisons->items, comparisons->count)
        if (is_standing_regression(comparison))
            return true;
    return false;
}

/* Measuring ends soon after a regression is certain, which may leave its other metrics open. */
static bool is_open_beside_accepted(const struct comparisons *comparisons,
                                    const struct comparison *open)
{
    if (!open->decides || open->verdict != VERDICT_INCONCLUSIVE || !open->evidence)
        return false;
    FOR_EACH (other, comparisons->items, comparisons->count)
        if (other->accepted && string_equal(other->benchmark, open->benchmark))
            return true;
    return false;
}

struct grants {
    const struct run *head;
    struct waivers waivers;
    struct acceptances acceptances;
    struct string_list commits; /* sorted; only if there are acceptances */
};

static void grants_release(struct grants *grants)
{
    waivers_release(&grants->waivers);
    acceptances_release(&grants->acceptances);
    string_list_release(&grants->commits);
}

static bool grants_load(struct grants *grants, const struct waiver_sources *sources,
                        const char *base, struct error *err)
{
    for (size_t i = 0; sources->flags && i < sources->flags->count; i++)
        waivers_add(&grants->waivers, sources->flags->items[i]);
    const char *head = grants->head->commit;
    if (!sources->repository || !base || !head)
        return true;
    if (!git_waivers(sources->repository, base, head, &grants->waivers, err) ||
        (sources->store && !store_list_acceptances(sources->store, &grants->acceptances, err)) ||
        (grants->acceptances.count &&
         !git_commits_since(sources->repository, base, head, &grants->commits, err)))
        return false;
    string_list_sort_unique(&grants->commits);
    return true;
}

static const char *reason_for(const struct grants *grants, const struct comparison *comparison)
{
    const struct waiver *waiver =
        waivers_find(&grants->waivers, comparison->benchmark, comparison->metric);
    if (waiver)
        return waiver->reason;
    struct series_key key = {grants->head->suite, grants->head->machine, comparison->benchmark,
                             .metric = comparison->metric};
    FOR_EACH (acceptance, grants->acceptances.items, grants->acceptances.count)
        if (acceptance_covers(acceptance, &key) &&
            string_list_find_sorted(&grants->commits, acceptance->commit))
            return acceptance->reason;
    return NULL;
}

static void waive(struct comparison *comparison, const char *reason)
{
    if (!reason)
        return;
    alloc_replace(&comparison->accepted, alloc_string(reason));
    comparison->decides = false;
}

static void warn_of_misses(const struct waiver_sources *sources, const struct waivers *waivers,
                           const struct comparisons *comparisons)
{
    FOR_EACH (waiver, waivers->items, waivers->count) {
        bool used = false;
        FOR_EACH (comparison, comparisons->items, comparisons->count)
            used |= waiver_covers(waiver, comparison->benchmark, comparison->metric);
        if (!used)
            observer_note(sources->observer, NOTE_WARNING,
                          "'%s' in %s%.10s matches no benchmark that was judged", waiver->glob,
                          waiver->commit ? "the " WAIVER_TRAILER " trailer of " : "--accept",
                          waiver->commit ? waiver->commit : "");
    }
}

bool waivers_apply(const struct waiver_sources *sources, const char *base, const struct run *head,
                   struct comparisons *comparisons, struct error *err)
{
    if (!any_stands(comparisons))
        return true;
    AUTO(grants) grants = {.head = head};
    if (!grants_load(&grants, sources, base, err))
        return error_prefix(err, "cannot tell whether the regression is accepted");
    FOR_EACH (comparison, comparisons->items, comparisons->count)
        if (is_standing_regression(comparison))
            waive(comparison, reason_for(&grants, comparison));
    FOR_EACH (comparison, comparisons->items, comparisons->count)
        if (is_open_beside_accepted(comparisons, comparison))
            waive(comparison, reason_for(&grants, comparison));
    /* A shard cannot tell a misspelt name from one that another shard measures. */
    if (sources->observer && head->shard.count < 2 && any_stands(comparisons))
        warn_of_misses(sources, &grants.waivers, comparisons);
    return true;
}

static char *glob_of(const char *name)
{
    AUTO(text) glob = {0};
    for (; *name; name++) {
        text_append(&glob, strchr("*?[\\", *name) ? "\\" : "");
        text_append_char(&glob, *name);
    }
    return alloc_string(text_string(&glob));
}

bool waivers_remember(struct store *store, const struct run *head,
                      const struct comparisons *comparisons, struct error *err)
{
    if (!head->commit || head->dirty)
        return true;
    FOR_EACH (comparison, comparisons->items, comparisons->count) {
        if (!comparison->accepted)
            continue;
        AUTO_FREE char *glob = glob_of(comparison->benchmark);
        struct acceptance acceptance = {head->suite, glob, comparison->metric,
                                        .commit = head->commit, .reason = comparison->accepted};
        if (!store_accept(store, &acceptance, err))
            return false;
    }
    return true;
}
