#include "harness/exchange/merge.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "adapters/formats/document/result_document.h"
#include "adapters/os/files.h"
#include "adapters/os/signals.h"
#include "adapters/store/long_write.h"
#include "core/run/run_join.h"
#include "core/verdict/sharded_result.h"

struct merge {
    struct store *store;
    const char *source; /* for errors; NULL if it is no file */
    struct merge_tally tally;
    bool rehearsal;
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
    if (!store_make_way(merge->store, err))
        return false;
    if (!has_results(run))
        return true;
    AUTO(run) stored = {0};
    if (!store_load_run(merge->store, run->id, &stored, err))
        return false;
    if (!stored.id) {
        merge->tally.added++;
        return merge->rehearsal || store_put(merge->store, run, err);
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
    return !gained || merge->rehearsal || store_put(merge->store, &stored, err);
}

static bool add_documents_run(void *merge, const struct run *run, struct error *err)
{
    return check_samples(run, err) ? add_run(merge, run, err) : name_source(merge, err);
}

static bool add_acceptances(struct merge *merge, const struct acceptances *acceptances,
                            struct error *err)
{
    FOR_EACH (acceptance, acceptances->items, merge->rehearsal ? 0 : acceptances->count) {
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
    AUTO(input) input = {0};
    if (!input_open(&input, path, err))
        return error_prefix(err, "%s", input.name);
    AUTO(result_document) document = {0};
    if (!result_document_stream(&input, add_documents_run, merge, &document, err) ||
        !add_acceptances(merge, &document.acceptances, err))
        return false;
    if (judged && sharded_shard_count(&document.result)) {
        result_release(judged);
        *judged = document.result;
        document.result = (struct result){0};
    }
    return true;
}

bool merge_add(struct store *store, const struct runs *runs, const struct acceptances *acceptances,
               struct merge_tally *tally, struct error *err)
{
    struct merge merge = {.store = store, .tally = tally ? *tally : (struct merge_tally){0}};
    /* A savepoint would copy every page that a run touches, for each run anew. */
    bool owns_transaction = !store_in_transaction(store);
    bool ok = !owns_transaction || store_begin(store, err);
    FOR_EACH (run, runs->items, runs->count)
        ok = ok && add_documents_run(&merge, run, err);
    ok = ok && (!acceptances || add_acceptances(&merge, acceptances, err));
    ok = owns_transaction ? store_end(store, ok, err) : ok;
    if (ok && tally)
        *tally = merge.tally;
    return ok;
}

struct inputs {
    struct merge merge;
    const struct string_list *paths;
    struct store **staged; /* for each path; NULL if it is read where it is */
    struct result *shards;
};

static void inputs_release(struct inputs *inputs)
{
    FOR_EACH (staged, inputs->staged, inputs->paths->count)
        store_close(*staged);
    free(inputs->staged);
}

/* Does all the waiting that an input can cause, before the history is locked. A pipe is parsed and
 * not just copied, so that one which holds something else is refused at once. */
static bool await_input(struct inputs *inputs, size_t i, struct error *err)
{
    const char *path = inputs->paths->items[i];
    struct stat status;
    if (!string_equal(path, "-") && (stat(path, &status) != 0 || S_ISREG(status.st_mode))) {
        if (!paths_name_one_file(path, store_path(inputs->merge.store)) && store_recognise(path))
            store_await(path);
        return true;
    }
    struct merge staging = {.store = store_open_scratch(err), .source = path};
    inputs->staged[i] = staging.store;
    return staging.store &&
           store_end(staging.store,
                     store_begin(staging.store, err) &&
                         add_file(&staging, path, inputs->shards ? &inputs->shards[i] : NULL, err),
                     err);
}

static bool add_inputs(void *context, bool rehearsal, struct error *err)
{
    struct inputs *inputs = context;
    struct merge *merge = &inputs->merge;
    *merge = (struct merge){.store = merge->store, .rehearsal = rehearsal};
    for (size_t i = 0; i < inputs->paths->count; i++) {
        merge->source = inputs->paths->items[i];
        if (!(inputs->staged[i] ? add_database(merge, inputs->staged[i], err)
                                : add_file(merge, merge->source,
                                           inputs->shards ? &inputs->shards[i] : NULL, err)))
            return false;
    }
    return true;
}

bool merge_add_files(struct store *store, const struct string_list *paths, struct result *shards,
                     struct merge_tally *tally, struct error *err)
{
    AUTO(inputs) inputs = {{.store = store}, paths, .shards = shards};
    inputs.staged = alloc_zeroed(paths->count, sizeof *inputs.staged);
    bool ok = true;
    for (size_t i = 0; ok && i < paths->count; i++)
        ok = await_input(&inputs, i, err);
    struct long_write write = {add_inputs, &inputs, .longest_s = LONG_WRITE_USUAL_S};
    if (!ok || !store_write_long(store, &write, err))
        return error_append(err, write.partly_done
                                     ? "\nA part was merged; merging again adds the rest."
                                     : "\nNothing was merged.");
    if (tally)
        *tally = inputs.merge.tally;
    return true;
}
