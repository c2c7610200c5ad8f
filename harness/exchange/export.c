#include "harness/exchange/export.h"

#include "adapters/os/replacement.h"
#include "adapters/os/signals.h"
#include "harness/report/history/history_page.h"
#include "harness/report/result/bencher.h"
#include "harness/report/result/csv.h"
#include "harness/report/result/document.h"

/* Runs are read under one lock until this much is written. No lock is held while it is passed on,
 * since a pipe can keep us waiting. */
enum { BATCH_BYTES = 1 << 18, BATCH_RUNS = 500 };

struct writer {
    enum export_form form;
    struct text out;
    struct document_writer document;
};

static void writer_release(struct writer *writer)
{
    text_release(&writer->out);
}

static bool is_document(enum export_form form)
{
    return form == EXPORT_DOCUMENT || form == EXPORT_SHOWN_DOCUMENT;
}

static enum csv_detail detail_of(enum export_form form)
{
    return form == EXPORT_CSV ? CSV_FULL : CSV_BRIEF;
}

static bool add_run(struct writer *writer, const struct run_list *run_list, struct run *run,
                    struct error *err)
{
    if (!run_list_fill(run_list, run, err))
        return false;
    run->off_branch &= writer->form != EXPORT_DOCUMENT; /* that is a fact about this checkout */
    if (!is_document(writer->form))
        csv_add_run(&writer->out, detail_of(writer->form), run);
    else if (run->benchmark_count)
        document_add_run(&writer->document, run);
    run_drop_benchmarks(run);
    return true;
}

static bool add_batch(struct writer *writer, const struct run_list *run_list, size_t *next,
                      struct error *err)
{
    bool ok = store_begin_reading(run_list->store, err);
    for (size_t end = *next + BATCH_RUNS;
         ok && *next < end && *next < run_list->runs.count && writer->out.length < BATCH_BYTES;)
        ok = add_run(writer, run_list, &run_list->runs.items[(*next)++], err);
    return store_end(run_list->store, ok, err);
}

bool export_write(struct run_list *run_list, enum export_form form, const char *path,
                  struct error *err)
{
    AUTO(acceptances) acceptances = {0};
    AUTO(replacement) file = {0};
    bool exported = form == EXPORT_DOCUMENT;
    if ((exported && !store_list_acceptances(run_list->store, &acceptances, err)) ||
        !replacement_begin(&file, path, err))
        return false;
    const struct result result = {.kind = RESULT_HISTORY};
    AUTO(writer) writer = {.form = form};
    if (is_document(form))
        writer.document = document_begin(
            json_begin(&writer.out, exported ? JSON_LINE_AN_ITEM : JSON_INDENTED), &result);
    else
        csv_begin_samples(&writer.out, detail_of(form));
    for (size_t next = 0; next < run_list->runs.count;)
        if (!add_batch(&writer, run_list, &next, err) ||
            !replacement_write(&file, &writer.out, err))
            return false;
    if (is_document(form))
        document_end(&writer.document, &result, exported ? &acceptances : NULL);
    return replacement_write(&file, &writer.out, err) && replacement_finish(&file, err);
}

bool export_save(struct store *store, const struct string_list *run_ids, const char *path,
                 struct error *err)
{
    AUTO(run_list) run_list = {.store = store};
    AUTO(runs) stored = {0};
    AUTO(string_list) wanted = {0};
    if (!store_list_runs(store, &stored, err))
        return false;
    if (run_ids)
        string_list_extend(&wanted, run_ids);
    string_list_sort_unique(&wanted);
    FOR_EACH (run, stored.items, stored.count)
        if (!run_ids || string_list_find_sorted(&wanted, run->id))
            runs_take(&run_list.runs, run);
    return export_write(&run_list, EXPORT_DOCUMENT, path, err);
}

/* Leaves the page empty if none of the runs has the benchmark. */
static bool add_page(struct run_list *run_list, const struct track *track, const struct page *page,
                     struct error *err)
{
    bool any = false;
    bool ok = store_begin_reading(run_list->store, err);
    FOR_EACH (run, run_list->runs.items, run_list->runs.count) {
        if (ok && track_is_of(track, run))
            ok = store_load_benchmarks(run_list->store, run, track->benchmark, err);
        any |= run->benchmark_count > 0;
    }
    ok = store_end(run_list->store, ok, err);
    if (ok && any)
        history_page(page, &(struct result){.kind = RESULT_HISTORY, .runs = run_list->runs});
    FOR_EACH (run, run_list->runs.items, run_list->runs.count)
        run_drop_benchmarks(run);
    text_trim_end(page->out);
    return ok && (!signals_received() || error_set(err, "reading the history was interrupted"));
}

bool export_write_pages(struct run_list *run_list, const struct page *page, const char *path,
                        struct error *err)
{
    AUTO(replacement) file = {0};
    if (!replacement_begin(&file, path, err))
        return false;
    AUTO(text) gap = {0};
    bool any = false;
    FOR_EACH (track, run_list->tracks.items, run_list->tracks.count) {
        if (!add_page(run_list, track, page, err))
            return false;
        if (!page->out->length)
            continue;
        text_append(&gap, any ? "\n\n" : "");
        any = true;
        if (!replacement_write(&file, &gap, err) || !replacement_write(&file, page->out, err))
            return false;
    }
    if (!any)
        history_page(page, &(struct result){.kind = RESULT_HISTORY});
    text_append_char(page->out, '\n');
    return replacement_write(&file, page->out, err) && replacement_finish(&file, err);
}

bool export_for_bencher(struct run_list *run_list, struct text *out, struct error *err)
{
    AUTO(runs) runs = {0};
    if (!run_list_keep_latest_clean_commit(run_list, err) ||
        !run_list_take_all(run_list, &runs, err))
        return false;
    const struct run *first = runs.items;
    FOR_EACH (run, runs.items, runs.count) {
        if (!string_equal(run->suite, first->suite))
            return error_set(err, "Bencher's format holds one suite; choose --suite %s or %s",
                             first->suite, run->suite);
        if (!machine_equal(&run->machine, &first->machine))
            return error_set(err,
                             "Bencher's format holds one machine, and there are %s (%s) and %s "
                             "(%s); choose with --machine",
                             first->machine.name, first->machine.cpu, run->machine.name,
                             run->machine.cpu);
    }
    return bencher_write(&runs, out) ||
           error_set(err, "that commit has no value: its benchmarks failed or were throttled");
}
