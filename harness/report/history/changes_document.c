#include "harness/report/history/changes_document.h"

#include "harness/report/profile/cause_text.h"
#include "harness/report/render/csv_row.h"
#include "harness/report/result/document.h"

static void put_step(struct json_writer *json, const struct step *step)
{
    json_open(json, NULL, '{');
    json_put_text(json, "suite", step->suite);
    json_put_text(json, "machine", step->machine);
    json_put_text(json, "benchmark", step->benchmark);
    json_put_text(json, "metric", step->metric);
    json_put_text(json, "unit", step->unit);
    json_put_text(json, "kind", step_kind_names[step->kind]);
    json_put_text(json, "commit", step->commit);
    json_put_text(json, "subject", step->subject);
    json_put_text(json, "good", step->good);
    json_put_text(json, "bad", step->bad);
    json_put_count(json, "suspects", step->suspects);
    json_put_number(json, "before", step->before);
    json_put_number(json, "after", step->after);
    json_put_number(json, "change", step->change);
    json_put_number(json, "delta", step->delta);
    json_put_interval(json, step->low, step->high);
    json_put_text(json, "verdict", verdict_names[step->verdict]);
    json_put_boolean(json, "gated", step->gated);
    json_put_number(json, "threshold", step->threshold);
    json_put_boolean(json, "past_threshold", step->matters);
    json_put_boolean(json, "provisional", step->provisional);
    json_put_boolean(json, "confirmed", step->confirmed);
    json_put_boolean(json, "refuted", step->refuted);
    json_put_boolean(json, "layout", step->is_layout);
    json_put_text(json, "accepted", step->accepted);
    json_put_boolean(json, "alerts", step_alerts(step));
    causes_put_json(json, &step->causes);
    json_close(json, '}');
}

static void put_steps(struct json_writer *json, const char *key, const struct steps *steps,
                      enum step_kind kind)
{
    json_open(json, key, '[');
    FOR_EACH (step, steps->items, steps->count)
        if (step->kind == kind)
            put_step(json, step);
    json_close(json, ']');
}

void changes_json(const struct steps *steps, struct text *out)
{
    struct json_writer json = json_begin(out, JSON_LINE_AN_ITEM);
    json_put_count(&json, "series", steps->searched);
    json_put_count(&json, "too_short", steps->too_short);
    put_steps(&json, "changes", steps, STEP_SUDDEN);
    put_steps(&json, "creep", steps, STEP_CREEP);
    json_close(&json, '}');
}

void changes_csv(const struct steps *steps, struct text *out)
{
    text_append(out, "suite,machine,benchmark,metric,unit,kind,commit,good,bad,verdict,accepted,"
                     "suspects,before,after,change,delta,low,high,"
                     "gated,past_threshold,provisional,confirmed,refuted,alerts,layout,why\n");
    FOR_EACH (step, steps->items, steps->count) {
        CSV_TEXTS(out, step->suite, step->machine, step->benchmark, step->metric, step->unit,
                  step_kind_names[step->kind], step->commit, step->good, step->bad,
                  verdict_names[step->verdict], step->accepted);
        CSV_NUMBERS(out, (double)step->suspects, step->before, step->after, step->change,
                    step->delta, step->low, step->high);
        AUTO_FREE char *why = causes_words(&step->causes);
        CSV_TEXTS(out, csv_truth(step->gated), csv_truth(step->matters),
                  csv_truth(step->provisional), csv_truth(step->confirmed),
                  csv_truth(step->refuted), csv_truth(step_alerts(step)),
                  csv_truth(step->is_layout), why);
        csv_end_row(out);
    }
}

void acceptances_json(const struct acceptances *acceptances, struct text *out)
{
    struct json_writer json = json_begin(out, JSON_INDENTED);
    json_open(&json, "acceptances", '[');
    FOR_EACH (acceptance, acceptances->items, acceptances->count) {
        if (!acceptance->reason)
            continue;
        json_open(&json, NULL, '{');
        acceptance_put_json(&json, acceptance);
        json_close(&json, '}');
    }
    json_close(&json, ']');
    json_close(&json, '}');
}
