#include "harness/report/csv.h"

#include <math.h>

#include "harness/report/escape.h"

static void put_texts(struct text *out, const char *const *fields, size_t count)
{
    FOR_EACH (field, fields, count) {
        escape_csv(out, *field);
        text_append_char(out, ',');
    }
}

/* They end the row. What is not known is an empty field. */
static void put_numbers(struct text *out, const double *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (isfinite(numbers[i]))
            text_printf(out, "%.15g", numbers[i]);
        text_append_char(out, i + 1 < count ? ',' : '\n');
    }
}

static void write_comparisons(struct text *out, const struct result *result)
{
    text_append(out, "suite,machine,benchmark,metric,unit,gated,mode,verdict,"
                     "base,head,change,delta,low,high\n");
    const struct run *head = result_head(result);
    FOR_EACH (row, result->comparisons.items, result->comparisons.count) {
        const char *texts[] = {head->suite,
                               head->machine.name,
                               row->benchmark,
                               row->metric,
                               row->unit,
                               row->gated ? "true" : "false",
                               basis_names[row->basis],
                               verdict_names[row->verdict]};
        double numbers[] = {row->base, row->head, row->change, row->delta, row->low, row->high};
        put_texts(out, texts, COUNT_OF(texts));
        put_numbers(out, numbers, COUNT_OF(numbers));
    }
}

static void write_samples(struct text *out, const struct run *run,
                          const struct benchmark *benchmark)
{
    FOR_EACH (metric, benchmark->metrics, benchmark->metric_count) {
        if (metric->mode != ROUND_SOLO)
            continue;
        const char *texts[] = {run->suite,        run->commit,     run->dirty ? "true" : "false",
                               run->machine.name, benchmark->name, metric->name,
                               metric->unit};
        FOR_EACH (sample, metric->samples, metric->sample_count) {
            put_texts(out, texts, COUNT_OF(texts));
            put_numbers(out, sample, 1);
        }
    }
}

void csv_write(const struct page *page, const struct result *result)
{
    if (result->kind == RESULT_RUN || result->kind == RESULT_COMPARE) {
        write_comparisons(page->out, result);
        return;
    }
    text_append(page->out, "suite,commit,dirty,machine,benchmark,metric,unit,value\n");
    FOR_EACH (run, result->runs.items, result->runs.count)
        FOR_EACH (benchmark, run->benchmarks, run->benchmark_count)
            write_samples(page->out, run, benchmark);
}
