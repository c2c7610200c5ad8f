#include "harness/report/history/changes_document.h"

#include <jansson.h>
#include <math.h>

#include "harness/report/render/escape.h"
#include "harness/report/render/json.h"
#include "harness/report/result/document.h"

static json_t *step_json(const struct step *step)
{
    const struct {
        const char *name;
        json_t *value;
    } fields[] = {
        {"suite", json_from_text(step->suite)},
        {"machine", json_from_text(step->machine)},
        {"benchmark", json_from_text(step->benchmark)},
        {"metric", json_from_text(step->metric)},
        {"unit", json_from_text(step->unit)},
        {"kind", json_string(step_kind_names[step->kind])},
        {"commit", json_from_text(step->commit)},
        {"subject", json_from_text(step->subject)},
        {"good", json_from_text(step->good)},
        {"bad", json_from_text(step->bad)},
        {"suspects", json_from_number((double)step->suspects)},
        {"before", json_from_number(step->before)},
        {"after", json_from_number(step->after)},
        {"change", json_from_number(step->change)},
        {"delta", json_from_number(step->delta)},
        {"interval", json_from_interval(step->low, step->high)},
        {"verdict", json_string(verdict_names[step->verdict])},
        {"gated", json_boolean(step->gated)},
        {"threshold", json_from_number(step->threshold)},
        {"past_threshold", json_boolean(step->matters)},
        {"provisional", json_boolean(step->provisional)},
        {"confirmed", json_boolean(step->confirmed)},
        {"refuted", json_boolean(step->refuted)},
        {"accepted", json_from_text(step->accepted)},
        {"alerts", json_boolean(step_alerts(step))},
    };
    json_t *object = json_object();
    FOR_EACH (field, fields, COUNT_OF(fields))
        json_object_set_new(object, field->name, field->value);
    return object;
}

/* One at a time, since the tree of a long history's steps would outweigh their text. */
static void put_array(const struct steps *steps, enum step_kind kind, struct text *out)
{
    const char *separator = "\n  ";
    text_append_char(out, '[');
    FOR_EACH (step, steps->items, steps->count) {
        if (step->kind != kind)
            continue;
        text_append(out, separator);
        json_write(step_json(step), false, out);
        text_trim_end(out);
        separator = ",\n  ";
    }
    text_append(out, *separator == ',' ? "\n ]" : "]");
}

void changes_json(const struct steps *steps, struct text *out)
{
    text_printf(out, "{\n \"schema\": %d,\n \"series\": %zu,\n \"changes\": ", DOCUMENT_SCHEMA,
                steps->searched);
    put_array(steps, STEP_SUDDEN, out);
    text_append(out, ",\n \"creep\": ");
    put_array(steps, STEP_CREEP, out);
    text_append(out, "\n}\n");
}

void changes_csv(const struct steps *steps, struct text *out)
{
    text_append(out, "suite,machine,benchmark,metric,unit,kind,commit,good,bad,verdict,accepted,"
                     "suspects,before,after,change,delta,low,high,"
                     "gated,past_threshold,provisional,confirmed,refuted,alerts\n");
    FOR_EACH (step, steps->items, steps->count) {
        const char *texts[] = {step->suite,
                               step->machine,
                               step->benchmark,
                               step->metric,
                               step->unit,
                               step_kind_names[step->kind],
                               step->commit,
                               step->good,
                               step->bad,
                               verdict_names[step->verdict],
                               string_or_empty(step->accepted)};
        double numbers[] = {(double)step->suspects,
                            step->before,
                            step->after,
                            step->change,
                            step->delta,
                            step->low,
                            step->high};
        bool marks[] = {step->gated,     step->matters, step->provisional,
                        step->confirmed, step->refuted, step_alerts(step)};
        FOR_EACH (text, texts, COUNT_OF(texts)) {
            escape_csv(out, *text);
            text_append_char(out, ',');
        }
        FOR_EACH (number, numbers, COUNT_OF(numbers)) {
            if (isfinite(*number))
                text_printf(out, "%.15g", *number);
            text_append_char(out, ',');
        }
        for (size_t i = 0; i < COUNT_OF(marks); i++)
            text_printf(out, "%s%c", marks[i] ? "true" : "false",
                        i + 1 < COUNT_OF(marks) ? ',' : '\n');
    }
}

void acceptances_json(const struct acceptances *acceptances, struct text *out)
{
    json_t *list = json_array();
    FOR_EACH (it, acceptances->items, acceptances->count)
        if (it->reason)
            json_array_append_new(
                list, json_pack("{sosososososo}", "commit", json_from_text(it->commit), "suite",
                                json_from_text(it->suite), "machine", json_from_text(it->machine),
                                "benchmark", json_from_text(it->benchmark), "metric",
                                json_from_text(it->metric), "reason", json_from_text(it->reason)));
    json_write(json_pack("{siso}", "schema", DOCUMENT_SCHEMA, "acceptances", list), true, out);
}
