#include "harness/exchange/import.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "adapters/formats/document/result_document.h"
#include "adapters/formats/input_limits.h"
#include "adapters/formats/results/loose_json.h"
#include "adapters/formats/results/results.h"
#include "adapters/os/files.h"
#include "adapters/os/signals.h"
#include "adapters/store/long_write.h"
#include "harness/history/series_walk.h"

enum { PEEKED_BYTES = 4096 };

struct delivery {
    const struct importing *importing;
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

static bool has_directions(const struct sheet_options *options)
{
    return options->better || options->forced[DIRECTION_LOWER].count ||
           options->forced[DIRECTION_HIGHER].count;
}

static bool store_by_merging(const struct delivery *delivery, const struct run *run,
                             struct error *err)
{
    return merging_add(delivery->importing->store, &(struct runs){(struct run *)run, 1}, NULL,
                       &delivery->tally->merged, err);
}

/* A run whose id comes from its content has nothing to add to a stored copy but its directions. */
static bool store_once(const struct delivery *delivery, const struct run *run, struct error *err)
{
    struct store *store = delivery->importing->store;
    struct import_tally *tally = delivery->tally;
    AUTO(string_list) names = {0};
    if (!store_list_benchmarks(store, run, &names, err))
        return false;
    if (!names.count) {
        tally->merged.added++;
        return store_put(store, run, err);
    }
    AUTO(run) stored = {0};
    if (has_directions(&delivery->importing->options) &&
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
    const struct importing *importing = delivery->importing;
    struct import_tally *tally = delivery->tally;
    if (signals_received())
        return error_set(err, "it was interrupted");
    if (importing->store && !store_make_way(importing->store, err))
        return false;
    tally->runs++;
    FOR_EACH (benchmark, run->benchmarks, run->benchmark_count) {
        tally->failures += benchmark->status != BENCHMARK_OK;
        FOR_EACH (metric, benchmark->metrics, benchmark->metric_count)
            tally->samples += metric->sample_count;
    }
    /* Only a run that was never in any history has no order. */
    bool foreign = !run->order && string_starts_with(run->id, IMPORTED_ID_PREFIX);
    return !importing->store || (foreign ? store_once : store_by_merging)(delivery, run, err);
}

static bool take(void *context, struct run *run, struct error *err)
{
    struct runs *kept = ((const struct delivery *)context)->importing->kept;
    if (!receive(context, run, err))
        return false;
    if (kept)
        runs_take(kept, run);
    return true;
}

static bool take_document(struct delivery *delivery, const char *path, const struct text *content,
                          struct result_document *document, struct error *err)
{
    if (!(content ? result_document_parse(path, content->data, content->length, document, err)
                  : result_document_read(path, document, err)))
        return false;
    FOR_EACH (run, document->result.runs.items, document->result.runs.count)
        if (!take(delivery, run, err))
            return false;
    return true;
}

/* `content` is NULL if the document is still in its file. */
static bool add_document(struct delivery *delivery, const char *path, const struct text *content,
                         struct error *err)
{
    const struct importing *importing = delivery->importing;
    delivery->tally->format = "a result document";
    AUTO(result_document) document = {0};
    if (!(content || importing->kept
              ? take_document(delivery, path, content, &document, err)
              : result_document_stream(path, receive, delivery, &document, err)))
        return false;
    return !importing->store || merging_add(importing->store, &(struct runs){0},
                                            &document.acceptances, &delivery->tally->merged, err);
}

static bool recall_history(struct store *store, struct sheet *sheet, struct error *err)
{
    AUTO(series_list) stored = {0};
    if (store && !series_list_latest(store, &stored, err))
        return false;
    FOR_EACH (series, stored.items, stored.count)
        if (!sheet_recall(sheet, &series->key, err))
            return false;
    return true;
}

/* `own` is freed as soon as the content is parsed. */
static bool add_foreign(struct delivery *delivery, const char *name, bool piped,
                        const struct text *content, struct text *own, struct error *err)
{
    const struct importing *importing = delivery->importing;
    AUTO_FREE char *stem = piped ? alloc_string("perf") : string_file_stem(name);
    struct sheet_options options = importing->options;
    options.fallback_name = stem;
    options.path = name;
    AUTO(sheet) sheet = {.options = &options};
    bool read = results_read(content, &sheet, err);
    text_release(own);
    if (!read || !recall_history(importing->store, &sheet, err) ||
        !import_runs(&sheet, &importing->place, take, delivery, err))
        return error_prefix(err, "%s", name);
    delivery->tally->format = sheet.format;
    FOR_EACH (note, sheet.notes.items, sheet.notes.count)
        string_list_add_owned(importing->warnings, alloc_format("%s: %s", name, *note));
    return true;
}

/* Empty if it cannot be read, which the real reading will explain. */
static struct text peek(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    char bytes[PEEKED_BYTES];
    ssize_t got = 0;
    if (fd >= 0) {
        got = pread(fd, bytes, sizeof bytes, 0);
        close(fd);
    }
    struct text start = {0};
    text_append_bytes(&start, bytes, got > 0 ? (size_t)got : 0);
    return start;
}

static bool is_document(const struct importing *importing, const struct text *content)
{
    return importing->options.format == RESULTS_AUTO && content->length &&
           result_document_recognise(content->data, content->length);
}

static bool check_size(const char *name, off_t size, const struct text *start, struct error *err)
{
    bool json = loose_json_find(start) == start->data + strspn(start->data, " \t\r\n") ||
                string_starts_with(start->data, "window.");
    int limit = json ? LOOSE_JSON_MOST_BYTES : INPUT_MOST_FILE_BYTES;
    return size <= limit || error_set(err, "%s is past the limit of %d MiB%s; split it", name,
                                      limit >> 20, json ? " for JSON" : "");
}

bool importing_read_pipe(const char *path, struct text *content, struct error *err)
{
    path = string_equal(path, "-") ? "/dev/stdin" : path;
    struct stat status;
    return stat(path, &status) != 0 || S_ISREG(status.st_mode) ||
           file_read(path, INPUT_MOST_PIPED_BYTES, content, err) ||
           (content->length &&
            error_append(err,
                         "; save it to a file, or give a result document to `benchreg merge`"));
}

bool importing_add_file(const struct importing *importing, const char *path,
                        const struct text *piped, struct import_tally *tally, struct error *err)
{
    struct delivery delivery = {importing, tally};
    bool standard_input = string_equal(path, "-");
    const char *name = standard_input ? "standard input" : path;
    path = standard_input ? "/dev/stdin" : path;
    struct stat status;
    if (stat(path, &status) != 0)
        return error_set_errno(err, "cannot read %s", name);
    bool regular = S_ISREG(status.st_mode);
    if (regular) {
        AUTO(text) start = peek(path);
        if (is_document(importing, &start))
            return add_document(&delivery, path, NULL, err);
        if (!check_size(name, status.st_size, &start, err))
            return false;
    }
    AUTO(text) own = {0};
    if (regular && !file_read(path, INPUT_MOST_FILE_BYTES, &own, err))
        return false;
    const struct text *content = regular ? &own : piped;
    return is_document(importing, content)
               ? add_document(&delivery, name, content, err)
               : add_foreign(&delivery, name, standard_input || !regular, content, &own, err);
}
