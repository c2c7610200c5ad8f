#include "harness/report/result/junit.h"

#include <math.h>
#include <string.h>

#include "harness/report/render/escape.h"
#include "harness/report/result/sharded_view.h"
#include "harness/report/result/suite_mean_page.h"
#include "harness/report/result/wording.h"

enum outcome { OUTCOME_PASS, OUTCOME_FAILURE, OUTCOME_ERROR, OUTCOME_SKIP, OUTCOME_COUNT };

struct cases {
    struct text xml;
    size_t counts[OUTCOME_COUNT];
    size_t total;
};

/* GitLab shows an element's content, and ignores its message. */
static void add_case(struct cases *cases, const char *benchmark, const char *name,
                     enum outcome outcome, const char *report)
{
    static const char *const elements[] = {"system-out", "failure", "error", "skipped"};
    struct text *xml = &cases->xml;
    text_append(xml, "    <testcase classname=\"");
    escape_xml(xml, benchmark);
    text_append(xml, "\" name=\"");
    escape_xml(xml, name);
    text_printf(xml, "\"><%s", elements[outcome]);
    if (outcome != OUTCOME_PASS) {
        AUTO_FREE char *first_line = alloc_substring(report, strcspn(report, "\n"));
        text_append(xml, " message=\"");
        escape_xml(xml, first_line);
        text_append_char(xml, '"');
    }
    text_append_char(xml, '>');
    escape_xml_lines(xml, report);
    text_printf(xml, "</%s></testcase>\n", elements[outcome]);
    cases->counts[outcome]++;
    cases->total++;
}

static enum outcome outcome_of(const struct comparison *comparison)
{
    if (comparison->verdict == VERDICT_FAILED)
        return OUTCOME_ERROR;
    if (comparison->verdict == VERDICT_REGRESSION && !comparison->accepted)
        return OUTCOME_FAILURE;
    return comparison->verdict == VERDICT_INCONCLUSIVE && comparison->decides ? OUTCOME_SKIP
                                                                              : OUTCOME_PASS;
}

static char *report_of(const struct comparison *row)
{
    struct text report = {0};
    text_printf(&report, "%s: %s", wording_verdict(row).text,
                row->note ? row->note : wording_change(row).text);
    if (row->accepted)
        text_printf(&report, "; %s", row->accepted);
    if (isfinite(row->delta))
        text_printf(&report, "\n%s → %s", number_quantity(row->base, row->unit).text,
                    number_quantity(row->head, row->unit).text);
    if (row->low < row->high)
        text_printf(&report, " (%s)", wording_interval(row->low, row->high).text);
    if (row->rank)
        text_printf(&report, "\nrank %zu", row->rank);
    if (row->rank && row->base_rank)
        text_printf(&report, "; the base has rank %zu", row->base_rank);
    return text_take(&report);
}

void junit_write(const struct page *page, const struct result *result)
{
    AUTO(sharded_view) view = {0};
    result = sharded_view_of(&view, result);
    struct cases cases = {0};
    FOR_EACH (comparison, result->comparisons.items, result->comparisons.count) {
        if (!comparison->gated)
            continue;
        AUTO_FREE char *report = report_of(comparison);
        add_case(&cases, comparison->benchmark, comparison->metric, outcome_of(comparison), report);
    }
    FOR_EACH (mean, result->summary.items, result->summary.count) {
        if (!mean->gated || mean->evidence < 2)
            continue;
        AUTO_FREE char *subject = suite_mean_subject(result, mean);
        AUTO_FREE char *figures = suite_mean_figures(mean);
        add_case(&cases, SUMMARY_NAME, subject, outcome_of(mean), figures);
    }
    const struct run *head = result_head(result);
    if (head && !result->comparisons.count)
        FOR_EACH (benchmark, head->benchmarks, head->benchmark_count)
            add_case(&cases, benchmark->name, "measured",
                     benchmark->failure ? OUTCOME_ERROR : OUTCOME_PASS, benchmark->failure);
    text_append(page->out,
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite name=\"");
    AUTO_FREE char *suite = head ? result_suite(result, NULL) : NULL;
    escape_xml(page->out, suite ? suite : "benchreg");
    text_printf(page->out,
                "\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\">\n"
                "%s  </testsuite>\n</testsuites>\n",
                cases.total, cases.counts[OUTCOME_FAILURE], cases.counts[OUTCOME_ERROR],
                cases.counts[OUTCOME_SKIP], text_string(&cases.xml));
    text_release(&cases.xml);
}
