#include "harness/report/junit.h"

#include "harness/report/escape.h"
#include "harness/report/joint_view.h"
#include "harness/report/wording.h"

enum outcome { OUTCOME_PASS, OUTCOME_FAILURE, OUTCOME_ERROR, OUTCOME_SKIP, OUTCOME_COUNT };

struct cases {
    struct text xml;
    size_t counts[OUTCOME_COUNT];
    size_t total;
};

static void add_case(struct cases *cases, const char *benchmark, const char *name,
                     enum outcome outcome, const char *message)
{
    static const char *const elements[] = {"system-out", "failure", "error", "skipped"};
    struct text *xml = &cases->xml;
    text_append(xml, "    <testcase classname=\"");
    escape_xml(xml, benchmark);
    text_append(xml, "\" name=\"");
    escape_xml(xml, name);
    text_printf(xml, "\"><%s", elements[outcome]);
    text_append(xml, outcome == OUTCOME_PASS ? ">" : " message=\"");
    escape_xml(xml, message);
    text_append(xml, outcome == OUTCOME_PASS ? "</system-out>" : "\"/>");
    text_append(xml, "</testcase>\n");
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

void junit_write(const struct page *page, const struct result *result)
{
    AUTO(joint_view) view = {0};
    result = joint_view_of(&view, result);
    struct cases cases = {0};
    FOR_EACH (comparison, result->comparisons.items, result->comparisons.count) {
        if (!comparison->gated)
            continue;
        AUTO_FREE char *message =
            alloc_format("%s: %s%s%s", wording_verdict(comparison).text,
                         comparison->note ? comparison->note : wording_change(comparison).text,
                         comparison->accepted ? "; " : "", string_or_empty(comparison->accepted));
        add_case(&cases, comparison->benchmark, comparison->metric, outcome_of(comparison),
                 message);
    }
    const struct run *head = result_head(result);
    if (head && !result->comparisons.count)
        FOR_EACH (benchmark, head->benchmarks, head->benchmark_count)
            add_case(&cases, benchmark->name, "measured",
                     benchmark->failure ? OUTCOME_ERROR : OUTCOME_PASS, benchmark->failure);
    text_append(page->out,
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite name=\"");
    escape_xml(page->out, head ? head->suite : "benchreg");
    text_printf(page->out,
                "\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\">\n"
                "%s  </testsuite>\n</testsuites>\n",
                cases.total, cases.counts[OUTCOME_FAILURE], cases.counts[OUTCOME_ERROR],
                cases.counts[OUTCOME_SKIP], text_string(&cases.xml));
    text_release(&cases.xml);
}
