#include "harness/exchange/import_runs.h"

#include <stdlib.h>
#include <string.h>

#include "adapters/formats/results/table_runs.h"
#include "adapters/git/lookup.h"
#include "adapters/os/clock.h"
#include "adapters/os/digest.h"
#include "core/run/custom_metric.h"

struct commits {
    struct string_list names;
    struct revision *revisions; /* one for each name */
};

static void commits_release(struct commits *commits)
{
    FOR_EACH (revision, commits->revisions, commits->names.count)
        revision_release(revision);
    free(commits->revisions);
    string_list_release(&commits->names);
}

static bool look_up(const struct import_table *table, const char *repository,
                    struct commits *commits, struct error *err)
{
    FOR_EACH (name, table->commits.items, table->commits.count)
        string_list_add(&commits->names, name->bytes);
    commits->revisions = alloc_zeroed(commits->names.count, sizeof *commits->revisions);
    return !repository || git_look_up(repository, &commits->names, commits->revisions, err);
}

static char *describe_metric(const struct benchmark *benchmark, const struct metric *metric)
{
    struct text description = {0};
    text_printf(&description, "%s\n%s\n%s\n%s", benchmark->name, metric->name, metric->unit,
                metric_status_names[metric->status]);
    FOR_EACH (sample, metric->samples, metric->sample_count) {
        /* Its bits, which printf would spell out far more slowly. */
        uint64_t bits;
        memcpy(&bits, sample, sizeof bits);
        char letters[16];
        for (size_t i = 0; i < sizeof letters; i++)
            letters[i] = (char)('a' + (bits >> 4 * i & 15));
        text_append_bytes(&description, letters, sizeof letters);
    }
    return text_take(&description);
}

/* It leaves out directions, which --better may correct later, and the order of the benchmarks,
 * which a spreadsheet may change. Alter it, and files that were imported before are stored again.
 */
static char *id_of(const struct run *run, const char *started)
{
    AUTO(string_list) parts = {0};
    FOR_EACH (benchmark, run->benchmarks, run->benchmark_count) {
        if (benchmark->status != BENCHMARK_OK)
            string_list_add(&parts, benchmark->name);
        FOR_EACH (metric, benchmark->metrics, benchmark->metric_count)
            string_list_add_owned(&parts, describe_metric(benchmark, metric));
    }
    string_list_sort_unique(&parts);
    const char *facts[] = {run->suite, run->machine.name, run->commit ? run->commit : "",
                           run->dirty ? "dirty" : "", started};
    FOR_EACH (fact, facts, COUNT_OF(facts))
        string_list_add(&parts, *fact);
    AUTO_FREE char *digest = digest_strings(&parts);
    return alloc_format(IMPORTED_ID_PREFIX "%s", digest);
}

static void set_commit(const struct import_origin *origin, const struct revision *known,
                       struct run *run)
{
    /* An exported run must keep the very commit that its other copies have. */
    if (!known->commit || (*origin->id && !string_equal(known->commit, origin->commit))) {
        run->commit = *origin->commit ? alloc_string(origin->commit) : NULL;
        run->subject = *origin->subject ? alloc_string(origin->subject) : NULL;
    } else {
        run->commit = alloc_string(known->commit);
        run->subject = alloc_string(known->subject);
        string_list_extend(&run->parents, &known->parents);
    }
    run->dirty = origin->dirty || known->dirty;
}

static void complete(const struct import_origin *origin, const struct revision *known,
                     const char *now, struct run *run)
{
    bool exported = *origin->id;
    run->suite = alloc_string(origin->suite);
    run->machine =
        (struct machine){alloc_string(origin->machine), alloc_string(origin->fingerprint),
                         alloc_string(""), alloc_string("")};
    set_commit(origin, known, run);
    run->id = exported ? alloc_string(origin->id) : id_of(run, origin->started);
    run->sitting = alloc_string(exported ? origin->sitting : run->id);
    run->started = alloc_string(exported || *origin->started ? origin->started : now);
    run->order = origin->order;
    run->role = *origin->role ? run_role_named(origin->role) : ROLE_SINGLE;
    run->side = *origin->side ? alloc_string(origin->side) : NULL;
}

static void note_commits(struct import_table *table, const struct commits *commits,
                         bool in_repository, bool conflict)
{
    size_t unknown = 0;
    const char *example = NULL;
    for (size_t i = commits->names.count; i-- > 0;) {
        if (*commits->names.items[i] && !commits->revisions[i].commit) {
            unknown++;
            example = commits->names.items[i];
        }
    }
    if (unknown && in_repository)
        string_list_printf(&table->notes,
                           "git does not know %zu of its commits, such as '%.40s', "
                           "so those keep the file's order",
                           unknown, example);
    if (unknown && conflict)
        string_list_add(&table->notes, "its benchmarks list the commits in different orders, so "
                                       "each commit stands where its first row does");
}

static void note_fallback(struct import_table *table, const struct revision *fallback)
{
    bool used = false;
    FOR_EACH (origin, table->origins, table->origin_table.count)
        used |= !*origin->commit && !*origin->id;
    if (used && !fallback->commit)
        string_list_add(&table->notes, "it names no commit, and there is none here, so it joins no "
                                       "series; name one with --commit");
    if (used && fallback->dirty)
        string_list_add(&table->notes,
                        "it is stored as a run of uncommitted changes, which joins no series; if "
                        "it measured the commit itself, use --commit HEAD");
    if (!used && table->options->has_commit)
        string_list_add(&table->notes, "it names its own commits, so --commit is not used");
}

static void note_values(struct import_table *table, const struct import_kind *undirected)
{
    if (table->missing_count)
        string_list_printf(&table->notes, "%zu of its values %s missing, and left out",
                           table->missing_count, table->missing_count == 1 ? "is" : "are");
    if (undirected)
        string_list_printf(&table->notes,
                           "nothing says which way is better for '%.80s' of '%.200s', so lower is "
                           "assumed there and for its like; if that is wrong, import again with "
                           "--better",
                           undirected->entry.metric, undirected->entry.benchmark);
}

bool import_runs(struct import_table *table, const struct import_place *place, run_taker *take,
                 void *context, struct error *err)
{
    AUTO(commits) commits = {0};
    if (!look_up(table, place->repository, &commits, err))
        return false;
    AUTO(table_runs) runs = table_runs_of(table, METER_IMPORTED, METER_IMPORTED);
    note_commits(table, &commits, place->repository, runs.conflict);
    note_fallback(table, place->fallback);
    note_values(table, runs.undirected);
    AUTO_FREE char *now = clock_timestamp();
    for (;;) {
        AUTO(run) run = {0};
        const struct import_origin *origin = table_runs_next(&runs, &run);
        if (!origin)
            return true;
        bool named = *origin->commit || *origin->id;
        complete(origin, named ? &commits.revisions[origin->commit_number] : place->fallback, now,
                 &run);
        if (!take(context, &run, err))
            return false;
    }
}
