#include "harness/exchange/merge.h"

#include "adapters/formats/document/result_document.h"
#include "adapters/os/files.h"
#include "adapters/os/signals.h"
#include "core/run/run_join.h"

struct merge {
    struct store *store;
    const char *source; /* for errors; NULL if it is no file */
    struct merge_tally tally;
    bool owns_transaction;
};

static bool name_source(const struct merge *merge, struct error *err)
{
    return merge->source && error_prefix(err, "%s", merge->source);
}

static bool check_samples(const struct run *run, struct error *err)
{
    FOR_EACH (benchmark, run->benchmarks, run->benchmark_count)
        FOR_EACH (metric, benchmark->metrics, benchmark->metric_count)
            if (metric->status == METRIC_OK && !metric->sample_count)
                return error_set(err,
                                 "'%s' has no raw samples of %s; a webhook's body leaves them "
                                 "out, so use what --format json or `export` wrote",
                                 benchmark->name, metric->name);
    return true;
}

/* A shard can be empty, and must not make its commit look measured. */
static bool has_results(const struct run *run)
{
    FOR_EACH (benchmark, run->benchmarks, run->benchmark_count)
        if (!benchmark_is_blank(benchmark))
            return true;
    return false;
}

static bool add_run(void *context, const struct run *run, struct error *err)
{
    struct merge *merge = context;
    if (signals_received())
        return error_set(err, "merging was interrupted");
    if (!has_results(run))
        return true;
    AUTO(run) stored = {0};
    if (!store_load_run(merge->store, run->id, &stored, err))
        return false;
    if (!stored.id) {
        merge->tally.added++;
        return store_put(merge->store, run, err);
    }
    const char *conflict = run_conflict(&stored, run);
    if (conflict) {
        error_set(err,
                  "the run %s is stored with another %s; if they are two runs, give one a new id",
                  run->id, conflict);
        return name_source(merge, err);
    }
    bool gained = run_join(&stored, run);
    merge->tally.completed += gained;
    merge->tally.known += !gained;
    return !gained || store_put(merge->store, &stored, err);
}

static bool add_documents_run(void *merge, const struct run *run, struct error *err)
{
    return check_samples(run, err) ? add_run(merge, run, err) : name_source(merge, err);
}

static bool add_acceptances(struct merge *merge, const struct acceptances *acceptances,
                            struct error *err)
{
    FOR_EACH (acceptance, acceptances->items, acceptances->count) {
        bool gained = false;
        if (!store_merge_acceptance(merge->store, acceptance, &gained, err))
            return false;
        merge->tally.acceptances += gained;
    }
    return true;
}

static bool add_database(struct merge *merge, struct store *source, struct error *err)
{
    AUTO(runs) listed = {0};
    AUTO(acceptances) acceptances = {0};
    if (!store_list_runs(source, &listed, err) ||
        !store_list_acceptances(source, &acceptances, err))
        return false;
    FOR_EACH (heading, listed.items, listed.count) {
        /* Loaded afresh, since its owner may be measuring, and have saved more of it by now. */
        AUTO(run) run = {0};
        if (!store_load_run(source, heading->id, &run, err) ||
            (run.id && !add_run(merge, &run, err)))
            return false;
    }
    return add_acceptances(merge, &acceptances, err);
}

static bool add_file(struct merge *merge, const char *path, struct result *judged,
                     struct error *err)
{
    bool named = !string_equal(path, "-");
    /* It has nothing new, and merely closing it would drop our lock on it. */
    if (named && paths_name_one_file(path, store_path(merge->store)))
        return true;
    if (named && store_recognise(path)) {
        struct store *source = store_open(path, STORE_PEEK, err);
        bool ok = source && add_database(merge, source, err);
        store_close(source);
        return ok;
    }
    AUTO(result_document) document = {0};
    if (!result_document_stream(path, add_documents_run, merge, &document, err) ||
        !add_acceptances(merge, &document.acceptances, err))
        return false;
    if (judged) {
        *judged = document.result;
        document.result = (struct result){0};
    }
    return true;
}

/* A savepoint would copy every page that a run touches, for each run anew. */
static bool begin(struct merge *merge, struct error *err)
{
    merge->owns_transaction = !store_in_transaction(merge->store);
    return !merge->owns_transaction || store_begin(merge->store, err);
}

static bool conclude(const struct merge *merge, bool ok, struct merge_tally *tally,
                     struct error *err)
{
    if (!(merge->owns_transaction ? store_end(merge->store, ok, err) : ok))
        return false;
    if (tally) {
        tally->added += merge->tally.added;
        tally->completed += merge->tally.completed;
        tally->known += merge->tally.known;
        tally->acceptances += merge->tally.acceptances;
    }
    return true;
}

bool merging_add(struct store *store, const struct runs *runs,
                 const struct acceptances *acceptances, struct merge_tally *tally,
                 struct error *err)
{
    struct merge merge = {.store = store};
    bool ok = begin(&merge, err);
    FOR_EACH (run, runs->items, runs->count)
        ok = ok && add_documents_run(&merge, run, err);
    ok = ok && (!acceptances || add_acceptances(&merge, acceptances, err));
    return conclude(&merge, ok, tally, err);
}

bool merging_add_file(struct store *store, const char *path, struct result *judged,
                      struct merge_tally *tally, struct error *err)
{
    struct merge merge = {.store = store, .source = path};
    bool ok = begin(&merge, err) && add_file(&merge, path, judged, err);
    return conclude(&merge, ok, tally, err);
}

bool merging_add_files(struct store *store, const struct string_list *paths,
                       struct merge_tally *tally, struct error *err)
{
    struct merge merge = {.store = store};
    bool ok = begin(&merge, err);
    FOR_EACH (path, paths->items, paths->count) {
        merge.source = *path;
        ok = ok && add_file(&merge, *path, NULL, err);
    }
    return conclude(&merge, ok, tally, err);
}
