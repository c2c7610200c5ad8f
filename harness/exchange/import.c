#include "harness/exchange/import.h"

#include <string.h>
#include <unistd.h>

#include "adapters/formats/document/result_document.h"
#include "adapters/formats/results/loose_json.h"
#include "adapters/formats/results/results.h"
#include "adapters/git/commit_url.h"
#include "adapters/os/signals.h"
#include "adapters/store/long_write.h"
#include "harness/history/series_walk.h"

struct import_tally {
    const char *format;
    size_t runs;
    size_t samples;
    size_t failures;   /* benchmarks */
    size_t redirected; /* stored runs whose directions were corrected */
    struct merge_tally merged;
};

struct delivery {
    const struct import_request *request;
    struct import_tally *tally;
};

/* Gives the stored run the other's directions, and says whether any changed. */
static bool redirect(struct run *stored, const struct run *run)
{
    bool changed = false;
    for (size_t i = 0; i < run->benchmark_count; i++) {
        const struct benchmark *fresh = &run->benchmarks[i];
        const struct benchmark *old = run_benchmark(stored, fresh->name, i);
        FOR_EACH (metric, fresh->metrics, old ? fresh->metric_count : 0) {
            struct metric *twin = benchmark_metric(old, metric->name, metric->mode);
            if (twin && twin->higher_is_better != metric->higher_is_better) {
                twin->higher_is_better = metric->higher_is_better;
                changed = true;
            }
        }
    }
    return changed;
}

static bool has_directions(const struct import_options *options)
{
    return options->better || options->forced[DIRECTION_LOWER].count ||
           options->forced[DIRECTION_HIGHER].count;
}

static bool store_by_merging(const struct delivery *delivery, const struct run *run,
                             struct error *err)
{
    return merge_add(delivery->request->store, &(struct runs){(struct run *)run, 1}, NULL,
                     &delivery->tally->merged, err);
}

/* A run whose id comes from its content has nothing to add to a stored copy but its directions. */
static bool store_once(const struct delivery *delivery, const struct run *run, struct error *err)
{
    struct store *store = delivery->request->store;
    struct import_tally *tally = delivery->tally;
    AUTO(string_list) names = {0};
    if (!store_list_benchmarks(store, run, &names, err))
        return false;
    if (!names.count) {
        tally->merged.added++;
        return store_put(store, run, err);
    }
    AUTO(run) stored = {0};
    if (has_directions(&delivery->request->options) &&
        !store_load_run(store, run->id, &stored, err))
        return false;
    bool redirected = redirect(&stored, run);
    tally->redirected += redirected;
    tally->merged.known += !redirected;
    return !redirected || store_put(store, &stored, err);
}

static bool receive(void *context, const struct run *run, struct error *err)
{
    const struct delivery *delivery = context;
    const struct import_request *request = delivery->request;
    struct import_tally *tally = delivery->tally;
    if (signals_received())
        return error_set(err, "it was interrupted");
    if (request->store && !store_make_way(request->store, err))
        return false;
    tally->runs++;
    FOR_EACH (benchmark, run->benchmarks, run->benchmark_count) {
        tally->failures += benchmark->status != BENCHMARK_OK;
        FOR_EACH (metric, benchmark->metrics, benchmark->metric_count)
            tally->samples += metric->sample_count;
    }
    /* Only a run that was never in any history has no order. */
    bool foreign = !run->order && string_starts_with(run->id, IMPORTED_ID_PREFIX);
    return !request->store || (foreign ? store_once : store_by_merging)(delivery, run, err);
}

static bool take(void *context, struct run *run, struct error *err)
{
    struct runs *kept = ((const struct delivery *)context)->request->kept;
    if (!receive(context, run, err))
        return false;
    if (kept)
        runs_take(kept, run);
    return true;
}

static bool add_document(struct delivery *delivery, struct input *input, struct error *err)
{
    const struct import_request *request = delivery->request;
    delivery->tally->format = "a result document";
    AUTO(result_document) document = {0};
    if (!result_document_stream(input, request->kept ? NULL : receive, delivery, &document, err))
        return false;
    FOR_EACH (run, document.result.runs.items, request->kept ? document.result.runs.count : 0)
        if (!take(delivery, run, err))
            return false;
    return !request->store || merge_add(request->store, &(struct runs){0}, &document.acceptances,
                                        &delivery->tally->merged, err);
}

static bool recall_history(struct store *store, struct import_table *table, struct error *err)
{
    AUTO(series_list) stored = {0};
    if (store && !series_list_latest(store, &stored, err))
        return false;
    FOR_EACH (series, stored.items, stored.count)
        if (!import_table_recall(table, &series->key, err))
            return false;
    return true;
}

static bool keep_commit_url(struct store *store, const struct import_table *table,
                            struct error *err)
{
    AUTO_FREE char *url = store && table->repository ? commit_url_from(table->repository) : NULL;
    const char *previous = NULL;
    FOR_EACH (origin, table->origins, url ? table->origin_table.count : 0) {
        AUTO_FREE char *name = alloc_format(COMMIT_URL_SETTING "%s", origin->suite);
        if (!string_equal(previous, origin->suite) && !store_set_setting(store, name, url, err))
            return false;
        previous = origin->suite;
    }
    return true;
}

static bool read_whole(struct input *input, struct error *err)
{
    const char *start = text_string(&input->text);
    if (loose_json_find(&input->text) == start + strspn(start, " \t\r\n") ||
        string_starts_with(start, "window."))
        return input_read_all(input, LOOSE_JSON_MOST_BYTES, " for JSON; split it", err);
    return input_read_all(input, INPUT_MOST_FILE_BYTES, "; split it", err);
}

static bool add_foreign(struct delivery *delivery, struct input *input, struct error *err)
{
    const struct import_request *request = delivery->request;
    const char *name = input->name;
    bool regular = S_ISREG(input->status.st_mode);
    AUTO_FREE char *stem = regular && !string_equal(name, INPUT_STANDARD_NAME)
                               ? string_file_stem(name)
                               : alloc_string("perf");
    struct import_options options = request->options;
    options.fallback_name = stem;
    options.path = name;
    AUTO(import_table) table = {.options = &options};
    bool read = input_decode(input, options.encoding, err) && read_whole(input, err) &&
                results_read_text(&input->text, &table, err);
    if (regular) /* a pipe could not be read again */
        input_release(input);
    if (!read || !recall_history(request->store, &table, err) ||
        !import_runs(&table, &request->place, take, delivery, err) ||
        !keep_commit_url(request->store, &table, err))
        return error_prefix(err, "%s", name);
    delivery->tally->format = table.format;
    FOR_EACH (note, table.notes.items, table.notes.count)
        string_list_printf(request->warnings, "%s: %s", name, *note);
    return true;
}

/* To its end, which must come before the history is locked. Leaves a plain file alone. */
static bool read_pipe(const char *path, struct input *piped, struct error *err)
{
    struct stat status;
    if ((string_equal(path, "-") ? fstat(STDIN_FILENO, &status) : stat(path, &status)) != 0 ||
        S_ISREG(status.st_mode))
        return true;
    if (input_open(piped, path, err) && read_whole(piped, err))
        return true;
    if (result_document_recognise(piped))
        error_append(err, ", or give it to `benchreg merge`");
    return error_prefix(err, "%s", piped->name);
}

static bool add_file(const struct import_request *request, const char *path, struct input *piped,
                     struct import_tally *tally, struct error *err)
{
    struct delivery delivery = {request, tally};
    if (string_equal(path, "-")) /* a long write reads each file twice */
        lseek(STDIN_FILENO, 0, SEEK_SET);
    AUTO(input) file = {0};
    struct input *input = piped->name ? piped : &file;
    if (!piped->name && !input_open(&file, path, err))
        return error_prefix(err, "%s", file.name);
    return request->options.format == RESULTS_AUTO && result_document_recognise(input)
               ? add_document(&delivery, input, err)
               : add_foreign(&delivery, input, err);
}

static void append_count(struct text *line, size_t count, const char *one, const char *many)
{
    if (count)
        text_printf(line, "; %zu %s", count, count == 1 ? one : many);
}

static void describe(const char *path, const struct import_tally *tally, struct string_list *lines)
{
    struct text line = {0};
    text_printf(&line, "%s: %zu sample%s in %zu run%s, read as %s", path, tally->samples,
                tally->samples == 1 ? "" : "s", tally->runs, tally->runs == 1 ? "" : "s",
                tally->format);
    append_count(&line, tally->failures, "failed benchmark", "failed benchmarks");
    append_count(&line, tally->merged.added, "run added", "runs added");
    append_count(&line, tally->merged.completed, "run completed", "runs completed");
    append_count(&line, tally->redirected, "run's directions corrected",
                 "runs' directions corrected");
    append_count(&line, tally->merged.known, "run was stored already", "runs were stored already");
    append_count(&line, tally->merged.acceptances, "acceptance added", "acceptances added");
    string_list_add_owned(lines, text_take(&line));
}

struct inputs {
    const struct import_request *request;
    const struct string_list *paths;
    struct input *piped; /* for each path */
    struct string_list *lines;
};

static bool add_inputs(void *context, bool rehearsal, struct error *err)
{
    const struct inputs *inputs = context;
    struct import_request request = *inputs->request;
    string_list_release(inputs->lines);
    string_list_release(request.warnings);
    if (request.kept)
        runs_release(request.kept);
    if (rehearsal)
        request.store = NULL;
    for (size_t i = 0; i < inputs->paths->count; i++) {
        const char *path = inputs->paths->items[i];
        struct import_tally tally = {0};
        if (!add_file(&request, path, &inputs->piped[i], &tally, err))
            return false;
        describe(path, &tally, inputs->lines);
    }
    return true;
}

bool import_files(const struct import_request *request, const struct string_list *paths,
                  struct string_list *lines, struct error *err)
{
    AUTO_FREE struct input *piped = alloc_zeroed(paths->count, sizeof *piped);
    bool ok = true;
    for (size_t i = 0; ok && i < paths->count; i++)
        ok = read_pipe(paths->items[i], &piped[i], err);
    struct inputs inputs = {request, paths, piped, lines};
    struct long_write write = {add_inputs, &inputs, .longest_s = LONG_WRITE_USUAL_S,
                               .rehearses_first = true};
    ok = ok && (request->store ? store_write_long(request->store, &write, err)
                               : add_inputs(&inputs, false, err));
    FOR_EACH (input, piped, paths->count)
        input_release(input);
    if (!ok && write.partly_done)
        error_append(err, ". A part was imported; importing again adds the rest");
    else if (!ok && paths->count > 1)
        error_append(err, ". Nothing was imported");
    return ok;
}
