#include "harness/report/result/csv.h"

#include <inttypes.h>
#include <math.h>

#include "core/base/decimal.h"
#include "harness/report/render/csv_row.h"

/* In columns, because a row of its own would be taken for a benchmark. */
static void put_mean(struct text *out, const struct result *result, size_t position)
{
    if (!position) {
        CSV_TEXTS(out, "", "", "", "", "");
        return;
    }
    const struct comparison *mean = &result->summary.items[position - 1];
    CSV_NUMBERS(out, mean->change, mean->low, mean->high, (double)mean->evidence);
    CSV_TEXTS(out, verdict_names[mean->verdict]);
}

static void write_comparisons(struct text *out, const struct result *result)
{
    text_append(out,
                "suite,machine,benchmark,metric,unit,gated,mode,verdict,"
                "base,head,change,delta,low,high,side,rank,base_rank,"
                "summary_change,summary_low,summary_high,summary_benchmarks,summary_verdict\n");
    const struct run *head = result_head(result);
    FOR_EACH (row, result->comparisons.items, result->comparisons.count) {
        AUTO_FREE char *suite = result_suite(result, row->side);
        CSV_TEXTS(out, suite, row->machine ? row->machine : head->machine.name, row->benchmark,
                  row->metric, row->unit, csv_truth(row->gated), basis_names[row->basis],
                  verdict_names[row->verdict]);
        CSV_NUMBERS(out, row->base, row->head, row->change, row->delta, row->low, row->high);
        CSV_TEXTS(out, row->side);
        CSV_NUMBERS(out, row->rank ? (double)row->rank : NAN,
                    row->base_rank ? (double)row->base_rank : NAN);
        put_mean(out, result, row->term.mean);
        csv_end_row(out);
    }
}

/* The columns after the value. A NULL metric stands for the benchmark's failure. */
static void put_details(struct text *out, const struct run *run, const struct benchmark *benchmark,
                        const struct metric *metric)
{
    AUTO(text) caveats = {0};
    FOR_EACH (caveat, benchmark->caveats.items, benchmark->caveats.count)
        text_append_item(&caveats, " ", caveat->kind);
    text_append_char(out, ',');
    if (metric)
        CSV_TEXTS(out, metric->higher_is_better ? "higher" : "lower", csv_truth(metric->exact),
                  metric_status_names[metric->status], metric->reason, caveats.data, metric->meter,
                  metric->scope, round_mode_names[metric->mode]);
    else
        CSV_TEXTS(out, "", "", benchmark_status_names[benchmark->status], benchmark->failure,
                  caveats.data, "", "", "");
    CSV_TEXTS(out, benchmark->definition, run->machine.fingerprint, run->id, run->sitting,
              run->started);
    text_printf(out, "%" PRId64 ",", run->order);
    CSV_TEXTS(out, run_role_names[run->role], run->side);
    csv_end_row(out);
}

/* A row for each sample; in full detail, also one for there being none. */
static void put_rows(struct text *out, enum csv_detail detail, const struct run *run,
                     const struct benchmark *benchmark, const struct metric *metric)
{

    AUTO(text) before = {0};
    AUTO(text) after = {0};
    CSV_TEXTS(&before, run->suite, run->commit, csv_truth(run->dirty), run->machine.name,
              benchmark->name, metric ? metric->name : NULL, metric ? metric->unit : NULL);
    if (detail == CSV_FULL)
        put_details(&after, run, benchmark, metric);
    else
        text_append_char(&after, '\n');
    size_t count = metric ? metric->sample_count : 0;
    for (size_t i = 0; i < count || (!i && detail == CSV_FULL); i++) {
        text_append_bytes(out, before.data, before.length);
        if (metric && i < count && isfinite(metric->samples[i]))
            decimal_append_exact(out, metric->samples[i]);
        text_append_bytes(out, after.data, after.length);
    }
}

void csv_begin_samples(struct text *out, enum csv_detail detail)
{
    text_append(out, "suite,commit,dirty,machine,benchmark,metric,unit,value");
    if (detail == CSV_FULL)
        text_append(out, ",better,exact,status,reason,caveats,meter,scope,mode,definition,"
                         "fingerprint,run,sitting,started,order,role,side");
    text_append_char(out, '\n');
}

void csv_add_run(struct text *out, enum csv_detail detail, const struct run *run)
{
    FOR_EACH (benchmark, run->benchmarks, run->benchmark_count) {
        if (benchmark->status != BENCHMARK_OK)
            put_rows(out, detail, run, benchmark, NULL);
        AUTO_FREE const struct metric **listed = benchmark_listed_metrics(benchmark);
        for (const struct metric **metric = listed; *metric; metric++)
            if (detail == CSV_FULL || (*metric)->mode == ROUND_SOLO)
                put_rows(out, detail, run, benchmark, *metric);
    }
}

void csv_write(const struct page *page, const struct result *result)
{
    if (result->kind == RESULT_RUN || result->kind == RESULT_COMPARE) {
        write_comparisons(page->out, result);
        return;
    }
    csv_begin_samples(page->out, CSV_BRIEF);
    FOR_EACH (run, result->runs.items, result->runs.count)
        csv_add_run(page->out, CSV_BRIEF, run);
}
