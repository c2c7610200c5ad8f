#include <jansson.h>
#include <math.h>

#include "adapters/formats/document/result_parts.h"
#include "core/base/text.h"

static void read_interval(struct fields *fields, struct comparison *comparison)
{
    json_t *interval = fields_array(fields, "interval", 2);
    json_t *low = json_array_get(interval, 0);
    json_t *high = json_array_get(interval, 1);
    if (json_is_number(low) && json_is_number(high)) {
        comparison->low = json_number_value(low);
        comparison->high = json_number_value(high);
    } else if (interval) {
        fields_refuse(fields, "interval", "two numbers");
    }
}

/* The first documents did not say. */
static bool would_decide(const struct comparison *comparison)
{
    return comparison->gated &&
           (comparison->primary || comparison->verdict != VERDICT_INCONCLUSIVE ||
            !(fabs(comparison->change) <= comparison->threshold));
}

/* What a comparison and a mean have in common. */
static void read_verdict(struct fields *fields, struct comparison *comparison)
{
    comparison->metric = fields_name(fields, "metric");
    comparison->unit = fields_text(fields, "unit", "");
    comparison->machine = fields_text(fields, "machine", NULL);
    comparison->side = fields_text(fields, "side", NULL);
    comparison->verdict =
        (enum verdict)fields_word(fields, "verdict", verdict_names, VERDICT_COUNT, -1);
    comparison->basis =
        (enum basis)fields_word(fields, "mode", basis_names, BASIS_COUNT, BASIS_HISTORY);
    comparison->base = fields_number(fields, "base", NAN);
    comparison->head = fields_number(fields, "head", NAN);
    comparison->change = fields_number(fields, "change", NAN);
    comparison->delta = fields_number(fields, "delta", NAN);
    comparison->threshold = fields_number(fields, "threshold", NAN);
    comparison->detectable = fields_number(fields, "detectable", NAN);
    comparison->settling_budget = fields_number(fields, "settling_budget", NAN);
    comparison->limit = (enum limit)fields_word(fields, "limit", benchmark_limit_names, LIMIT_COUNT,
                                                LIMIT_EITHER_BUDGET);
    comparison->evidence = (size_t)fields_count(fields, "evidence", INT32_MAX);
    read_interval(fields, comparison);
    result_part_layouts(fields, &comparison->layouts);
    comparison->same = (enum sameness_finding)fields_word(fields, "same", sameness_names,
                                                          SAMENESS_CODE + 1, SAMENESS_UNCHECKED);
    comparison->note = fields_remark(fields, "note", NULL);
    comparison->accepted = fields_text(fields, "accepted", NULL);
    comparison->gated = fields_boolean(fields, "gated", true);
    comparison->exact = fields_boolean(fields, "exact", false);
    comparison->primary =
        fields_boolean(fields, "primary", string_equal(comparison->metric, METRIC_CPU_TIME));
    comparison->decides =
        fields_boolean(fields, "decides", would_decide(comparison)) && !comparison->accepted;
}

static bool higher_is_better(struct fields *fields)
{
    static const char *const directions[] = {"lower", "higher"};
    return fields_word(fields, "better", directions, COUNT_OF(directions), 0);
}

static bool read_term(json_t *value, struct mean_term *term, struct error *err)
{
    struct fields fields = fields_of(value, err);
    term->margin = fields_number(&fields, "margin", INFINITY);
    term->higher_is_better = higher_is_better(&fields);
    term->stop = (enum benchmark_stop)fields_word(&fields, "stop", benchmark_stop_names, STOP_COUNT,
                                                  STOP_EARLY);
    term->inner_metric = fields_text(&fields, "inner_metric", NULL);
    term->excuse = fields_text(&fields, "excuse", NULL);
    return fields.ok;
}

bool result_part_comparison(json_t *value, struct result *result, struct error *err)
{
    struct fields fields = fields_of(value, err);
    struct comparison *comparison = comparisons_add(&result->comparisons, NULL, NULL, NULL);
    comparison->benchmark = fields_name(&fields, "benchmark");
    read_verdict(&fields, comparison);
    json_t *term = fields_object(&fields, "mean_term", SIZE_MAX);
    if (term && fields.ok)
        fields_adopt(&fields, read_term(term, &comparison->term, err), "mean_term");
    result_part_explanation(&fields, comparison, result);
    return fields.ok;
}

bool result_part_mean(json_t *value, struct result *result, struct error *err)
{
    struct fields fields = fields_of(value, err);
    struct comparison *mean = comparisons_add(&result->summary, SUMMARY_NAME, NULL, NULL);
    read_verdict(&fields, mean);
    mean->delta = mean->head - mean->base;
    mean->evidence = (size_t)fields_count(&fields, "benchmarks", INT32_MAX);
    mean->term.higher_is_better = higher_is_better(&fields);
    mean->decides &= mean->verdict == VERDICT_REGRESSION;
    return fields.ok;
}

static bool read_placing(json_t *value, struct placing *placing, struct error *err)
{
    struct fields fields = fields_of(value, err);
    placing->side = fields_text(&fields, "side", "");
    placing->status = (enum placing_status)fields_word(&fields, "status", placing_status_names,
                                                       PLACING_STATUS_COUNT, -1);
    placing->rank = (size_t)fields_count(&fields, "rank", MOST_SIDES);
    placing->tied = fields_boolean(&fields, "tied", false);
    placing->value = fields_number(&fields, "value", NAN);
    placing->change = fields_number(&fields, "change", NAN);
    return fields.ok;
}

bool result_part_ranking(json_t *value, struct rankings *rankings, struct error *err)
{
    struct fields fields = fields_of(value, err);
    struct ranking *ranking = ARRAY_PUSH(rankings->items, rankings->count);
    ranking->machine = fields_name(&fields, "machine");
    ranking->benchmark = fields_name(&fields, "benchmark");
    ranking->metric = fields_name(&fields, "metric");
    ranking->unit = fields_text(&fields, "unit", "");
    ranking->paired = fields_boolean(&fields, "paired", true);
    json_t *sides = fields_array(&fields, "sides", MOST_SIDES);
    for (size_t i = 0; fields.ok && i < json_array_size(sides); i++) {
        struct placing *placing = ARRAY_PUSH(ranking->placings, ranking->count);
        fields_adopt(&fields, read_placing(json_array_get(sides, i), placing, err), "sides[%zu]",
                     i);
    }
    return fields.ok;
}

bool result_part_acceptance(json_t *value, struct acceptances *acceptances, struct error *err)
{
    struct fields fields = fields_of(value, err);
    struct acceptance *acceptance = ARRAY_PUSH(acceptances->items, acceptances->count);
    acceptance->suite = fields_text(&fields, "suite", "");
    acceptance->benchmark = fields_name(&fields, "benchmark");
    acceptance->metric = fields_text(&fields, "metric", "");
    acceptance->machine = fields_text(&fields, "machine", "");
    acceptance->commit = fields_name(&fields, "commit");
    acceptance->reason = fields_text(&fields, "reason", NULL);
    acceptance->revision = fields_count(&fields, "revision", INT64_C(1) << 62);
    return fields.ok;
}
