#include <math.h>
#include <stdint.h>
#include <stdlib.h>

#include "adapters/formats/document/result_document.h"
#include "adapters/os/files.h"
#include "core/base/quotation.h"
#include "core/verdict/sharded_result.h"
#include "harness/ci/arguments.h"
#include "harness/ci/line_annotations.h"
#include "harness/ci/origin.h"
#include "harness/ci/post_comment.h"
#include "harness/ci/steps.h"
#include "harness/cli/config_file.h"
#include "harness/cli/output.h"
#include "harness/exchange/export.h"
#include "harness/exchange/html_export.h"
#include "harness/report/result/wording.h"

/* Of each level, these are kept for what goes wrong with posting. */
enum { SPARE_ANNOTATIONS = 3 };
/* Past this, GitHub's runner drops a step's summary. */
enum { SUMMARY_BYTES = 1 << 20 };

static bool load_result(const struct job *job, struct result_document *document, struct error *err)
{
    AUTO_FREE char *earlier = quotation_removed(job_get(job, JOB_ERROR));
    if (earlier)
        return error_set(err, "%s", earlier);
    if (!job_get(job, JOB_STATUS))
        return error_set(err, "an earlier step was cut short; see its log");
    AUTO_FREE char *path = job_saved_path(job, ".json");
    if (!result_document_read(path, document, err))
        return false;
    comparisons_sort_worst_first(&document->result.comparisons);
    return result_head(&document->result) || error_set(err, "the result holds no run");
}

static const struct text *render(const struct job *job, const char *format_name,
                                 const struct result *result, struct text *out)
{
    struct error ignored;
    struct page page = {
        .out = out, .project = job->invocation->project, .screen_columns = console_columns(-1)};
    format_choose(format_name, NULL, &ignored)->write(&page, result);
    return out;
}

/* NULL for a row that needs no annotation. */
static const char *level_of(const struct comparison *row)
{
    if (row->accepted)
        return "notice";
    if (!row->decides)
        return NULL;
    if (row->verdict == VERDICT_FAILED || row->verdict == VERDICT_REGRESSION)
        return "error";
    return row->verdict == VERDICT_INCONCLUSIVE  ? "warning"
           : row->verdict == VERDICT_IMPROVEMENT ? "notice"
                                                 : NULL;
}

static void annotate_row(const struct job *job, const char *level, const struct comparison *row,
                         bool joined)
{
    AUTO(text) line = {0};
    text_printf(&line, "%s: %s", wording_verdict(row).text, row->benchmark);
    if (!comparison_fails_benchmark(row))
        text_printf(&line, " %s %s", row->metric, wording_change(row).text);
    if (isfinite(row->low) && row->low != row->high)
        text_printf(&line, " (%s)", wording_interval(row->low, row->high).text);
    if (joined && row->machine)
        text_printf(&line, " on %s", row->machine);
    if (row->accepted)
        text_printf(&line, ": %s", row->accepted);
    job_annotate(job, level, "%s", line.data);
}

static void annotate(const struct job *job, const struct result *result)
{
    if (!job->forge.kind->runner.annotations)
        return;
    size_t most = job->forge.kind->runner.annotations - SPARE_ANNOTATIONS;
    AUTO(findings) rows = result_findings(result);
    bool joined = sharded_shard_count(result) > 1;
    static const char *const levels[] = {"error", "warning", "notice"};
    FOR_EACH (level, levels, COUNT_OF(levels)) {
        size_t count = 0;
        FOR_EACH (row, rows.items, rows.count)
            if (string_equal(level_of(row), *level) && ++count <= most)
                annotate_row(job, *level, row, joined);
        if (count > most)
            job_annotate(job, *level, "and %zu more; see the summary", count - most);
        if (string_equal(*level, "warning") && count < most)
            annotate_lines(job, result, most - count);
    }
}

/* Only what was stored: `run` keeps out the part of a confirmation that failed. */
static bool export_runs(const struct job *job, struct store *store, const struct result *result,
                        struct text *document, struct error *err)
{
    AUTO(runs) stored = {0};
    AUTO(string_list) own = {0};
    AUTO(string_list) ids = {0};
    if (!store_list_runs(store, &stored, err))
        return false;
    FOR_EACH (run, result->runs.items, result->runs.count)
        string_list_add(&own, run->id);
    FOR_EACH (run, stored.items, stored.count)
        if (string_list_contains(&own, run->id))
            string_list_add(&ids, run->id);
    AUTO_FREE char *path = job_path(job, "export.json");
    return export_save(store, &ids, path, err) && file_read(path, SIZE_MAX, document, err);
}

static void extend_data_branch(const struct job *job, struct store *store,
                               const struct result *result)
{
    const struct run *head = result_head(result);
    AUTO_FREE char *subject =
        alloc_format("Add results for %s [skip ci]", wording_revision(head).text);
    AUTO(text) document = {0};
    struct error err;
    if (export_runs(job, store, result, &document, &err) &&
        origin_publish(job, &document, subject, &err))
        invocation_note(job->invocation, NOTE_STEP, "added the result to the data branch");
    else
        job_annotate(job, "warning", "the result is only in the cache; %s", err.message);
}

static bool record_history(struct job *job, const struct result *result, const char *report,
                           struct error *err)
{
    struct invocation *invocation = job->invocation;
    AUTO_FREE char *database = job_database_path(job);
    if (!job_locate(job, err) || !(invocation->store = store_open(database, STORE_READ, err)) ||
        !job_output(job, "save-history", "true", err))
        return false;
    if (result_head(result)->dirty)
        job_annotate(job, "warning",
                     "an earlier step changed tracked files, so this result will be no "
                     "baseline for later commits");
    if (job_is(job, "history", "branch"))
        extend_data_branch(job, invocation->store, result);
    /* The config only gives the report its thresholds, and a merge need not have one. */
    struct error ignored;
    options_release(&invocation->options); /* the step's own make way for the inputs */
    bool configured = arguments_parse(job, &invocation->options, &ignored) &&
                      config_file_load(invocation, NULL, &ignored);
    struct html_export_request request = {.filter = {.repository = invocation->repository},
                                          .config = configured ? &invocation->config : NULL,
                                          .observer = invocation_observer(invocation)};
    return html_export_write(invocation->store, &request, report, err);
}

/* The report is of the history where there is one, and else of this result. */
static void keep_result(struct job *job, const struct result *result)
{
    AUTO_FREE char *report = path_join(job_get(job, JOB_SAVED), "index.html");
    AUTO_FREE char *junit = path_join(job_get(job, JOB_SAVED), "junit.xml");
    struct error err;
    AUTO(text) cases = {0};
    if (!file_write(junit, render(job, "junit", result, &cases), &err))
        job_annotate(job, "warning", "there is no JUnit report: %s", err.message);
    AUTO(text) page = {0};
    bool written = job_get(job, JOB_HISTORY)
                       ? record_history(job, result, report, &err)
                       : file_write(report, render(job, "html", result, &page), &err);
    if (!written || !job_output(job, "report", report, &err))
        job_annotate(job, "warning", "there is no report: %s", err.message);
}

static bool summarise(const struct job *job, const struct pull_request_comment *review,
                      struct error *err)
{
    AUTO(text) summary = {0};
    AUTO_FREE char *path = job_saved_path(job, ".md");
    comment_write(job, *review, SUMMARY_BYTES, &summary);
    return (!job->forge.kind->runner.summary || job->forge.kind->runner.summary(&summary, err)) &&
           file_write(path, &summary, err) && job_output(job, "summary", path, err);
}

static enum exit_status status_of(const struct job *job, const struct result *result)
{
    /* The merge judges a shard's result, over the whole suite. */
    if (job_is(job, "fail-on", "never") || job_get(job, "shard"))
        return STATUS_OK;
    enum exit_status own = (enum exit_status)strtol(job_get(job, JOB_STATUS), NULL, 10);
    if (job_is(job, "fail-on", "failure"))
        return own == STATUS_FAILED ? own : STATUS_OK;
    bool open = result_is_open(result);
    return open && job_is(job, "fail-on", "inconclusive") ? STATUS_INCONCLUSIVE : own;
}

static bool set_outputs(struct job *job, const struct result *result, struct error *err)
{
    job->status = result ? status_of(job, result) : STATUS_ERROR;
    AUTO_FREE char *path = job_saved_path(job, ".json");
    AUTO_FREE char *status = alloc_format("%d", (int)job->status);
    const char *verdict = result ? verdict_names[result_verdict(result)] : "error";
    return job_output(job, "verdict", verdict, err) && job_output(job, "status", status, err) &&
           job_output(job, "result", file_exists(path) ? path : NULL, err) &&
           job_output(job, "folder", job_get(job, JOB_SAVED), err);
}

static bool report_failure(const struct job *job, const char *failure, struct error *err)
{
    job_annotate(job, "error", "%s", failure);
    AUTO_FREE char *path = job_saved_path(job, ERROR_EXTENSION);
    AUTO(text) content = {0};
    text_printf(&content, "%s\n", failure);
    return file_write(path, &content, err);
}

bool step_publish(struct job *job, struct error *err)
{
    if (job_is(job, "mode", "comment"))
        return comment_relay(job, err);
    AUTO(result_document) document = {0};
    struct error failure = {0};
    const struct result *result = load_result(job, &document, &failure) ? &document.result : NULL;
    struct error ignored; /* only the project's name and the lines' numbers need the checkout */
    job_locate(job, &ignored);
    AUTO(text) page = {0};
    if (!set_outputs(job, result, err) ||
        !(result ? output_print_guarded(render(job, "text", result, &page), err)
                 : report_failure(job, failure.message, err)))
        return false;
    if (job_get(job, "shard"))
        return true;
    struct pull_request_comment review = {result, .failure = failure.message};
    if (!summarise(job, &review, err))
        return false;
    if (result) {
        annotate(job, result);
        keep_result(job, result);
    }
    comment_post(job, &review);
    return true;
}
