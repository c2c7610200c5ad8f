#include <jansson.h>
#include <math.h>
#include <string.h>

#include "adapters/formats/document/result_parts.h"
#include "core/base/text.h"

enum { MOST_FUNCTIONS = 100000, MOST_GRAPHS = 100, MOST_LINES = 100, MOST_METRICS = 10000 };

static enum in_diff touch_in(struct fields *fields)
{
    bool touched = fields_boolean(fields, "touched", false);
    return touched                                   ? IN_DIFF_YES
           : fields_boolean(fields, "touched", true) ? IN_DIFF_UNKNOWN
                                                     : IN_DIFF_NO;
}

static bool read_cause(json_t *value, struct cause *cause, struct error *err)
{
    struct fields fields = fields_of(value, err);
    cause->metric = fields_name(&fields, "metric");
    cause->against = fields_name(&fields, "against");
    cause->function = fields_text(&fields, "function", "");
    cause->caller = fields_text(&fields, "caller", NULL);
    cause->event = fields_text(&fields, "event", "");
    cause->unit = fields_text(&fields, "unit", "");
    cause->delta = fields_number(&fields, "delta", 0);
    cause->change = fields_number(&fields, "change", NAN);
    cause->file = fields_text(&fields, "file", NULL);
    cause->line = (unsigned)fields_count(&fields, "line", INT32_MAX);
    cause->touched = touch_in(&fields);
    cause->touched_caller = fields_text(&fields, "touched_caller", NULL);
    return fields.ok;
}

void result_part_causes(struct fields *fields, struct causes *causes)
{
    json_t *list = fields_array(fields, "causes", MOST_FUNCTIONS);
    for (size_t i = 0; fields->ok && i < json_array_size(list); i++) {
        struct cause *cause = ARRAY_PUSH(causes->items, causes->count);
        fields_adopt(fields, read_cause(json_array_get(list, i), cause, fields->err), "causes[%zu]",
                     i);
    }
}

static bool read_line(json_t *value, struct line_change *line, struct error *err)
{
    struct fields fields = fields_of(value, err);
    line->file = fields_name(&fields, "file");
    line->line = (unsigned)fields_count(&fields, "line", INT32_MAX);
    line->delta = fields_number(&fields, "delta", 0);
    line->touched = touch_in(&fields) == IN_DIFF_YES;
    return fields.ok;
}

static bool read_function(json_t *value, struct explanation *explanation, struct error *err)
{
    struct fields fields = fields_of(value, err);
    struct function_change *change = ARRAY_PUSH(explanation->changes, explanation->change_count);
    change->function = fields_text(&fields, "function", "");
    change->module = fields_text(&fields, "module", "");
    change->caller = fields_text(&fields, "caller", NULL);
    change->waits_in = fields_text(&fields, "waits_in", NULL);
    change->base = fields_number(&fields, "base", 0);
    double delta = fields_number(&fields, "change", 0) * explanation->base;
    change->head = fields_number(&fields, "head", change->base + delta);
    change->margin = fields_number(&fields, "noise", 0);
    change->certain = true;
    change->touched = touch_in(&fields);
    change->touched_caller = fields_text(&fields, "touched_caller", NULL);
    change->edited_file = fields_text(&fields, "edited_file", NULL);
    change->edited_line = (unsigned)fields_count(&fields, "edited_line", INT32_MAX);
    json_t *lines = fields_array(&fields, "lines", MOST_LINES);
    for (size_t i = 0; fields.ok && i < json_array_size(lines); i++) {
        struct line_change *line = ARRAY_PUSH(change->lines, change->line_count);
        fields_adopt(&fields, read_line(json_array_get(lines, i), line, err), "lines[%zu]", i);
    }
    return fields.ok;
}

static bool read_section(json_t *value, struct section_change *section, struct error *err)
{
    struct fields fields = fields_of(value, err);
    section->name = fields_text(&fields, "section", "");
    section->base = fields_number(&fields, "base", 0);
    section->head = fields_number(&fields, "head", 0);
    return fields.ok;
}

static void read_status(struct fields *fields, struct explanation *explanation)
{
    static const char *const statuses[] = {"ok", "failed", "none"};
    int status = fields_word(fields, "status", statuses, COUNT_OF(statuses), 0);
    AUTO_FREE char *note = fields_remark(fields, "note", status ? "" : NULL);
    if (!status) {
        explanation->note = alloc_string(note);
        return;
    }
    const char *colon = strstr(note, ": "); /* the writer puts its own words before it */
    explanation->failure = alloc_string(colon ? colon + 2 : note);
    explanation->unsuited = string_equal(statuses[status], "none");
}

static void read_texts(struct fields *fields, const char *key, size_t most,
                       struct string_list *texts)
{
    json_t *list = fields_texts(fields, key, most);
    for (size_t i = 0; i < json_array_size(list); i++)
        string_list_add(texts, json_string_value(json_array_get(list, i)));
}

static bool read_explanation(json_t *value, json_t *culprits, struct explanation *explanation,
                             struct error *err)
{
    json_auto_t *nothing = json_object();
    struct fields fields = fields_of(value ? value : nothing, err);
    read_status(&fields, explanation);
    explanation->source = fields_text(&fields, "sampler", "");
    explanation->event = fields_text(&fields, "event", "");
    explanation->unit = fields_text(&fields, "unit", "");
    explanation->rounds = (size_t)fields_count(&fields, "rounds", INT32_MAX);
    explanation->samples = (uint64_t)fields_count(&fields, "samples", INT64_MAX / 2);
    explanation->tandem = fields_boolean(&fields, "tandem", false);
    explanation->repeated = fields_boolean(&fields, "repeated", false);
    explanation->improved = fields_boolean(&fields, "improved", false);
    explanation->per =
        (enum cost_per)fields_word(&fields, "per", cost_per_names, COST_PER_COUNT, PER_RUN);
    explanation->base = fields_number(&fields, "base", value ? 0 : 1);
    explanation->wall = fields_number(&fields, "wall_time", 0);
    explanation->head = fields_number(&fields, "head", explanation->base);
    result_part_caveats(&fields, &explanation->caveats);
    read_texts(&fields, "graphs", MOST_GRAPHS, &explanation->graphs);
    for (size_t i = 0; fields.ok && i < json_array_size(culprits); i++)
        fields_adopt(&fields, read_function(json_array_get(culprits, i), explanation, err),
                     "culprits[%zu]", i);
    json_t *sections = fields_array(&fields, "sections", MOST_FUNCTIONS);
    for (size_t i = 0; fields.ok && i < json_array_size(sections); i++) {
        struct section_change *section =
            ARRAY_PUSH(explanation->sections, explanation->section_count);
        fields_adopt(&fields, read_section(json_array_get(sections, i), section, err),
                     "sections[%zu]", i);
    }
    json_t *savings = fields_array(&fields, "savings", MOST_FUNCTIONS);
    for (size_t i = json_array_size(savings); fields.ok && i-- > 0;)
        fields_adopt(&fields, read_function(json_array_get(savings, i), explanation, err),
                     "savings[%zu]", i);
    return fields.ok;
}

/* One that names no metric is from when a benchmark had only one. */
static struct explanation *find_known(const struct result *result,
                                      const struct comparison *comparison, const char *metric)
{
    FOR_EACH (known, result->explanations, result->explanation_count)
        if (string_equal(known->benchmark, comparison->benchmark) &&
            string_equal(known->machine, comparison->machine) &&
            string_equal(known->side, comparison->side) &&
            (!metric || string_equal(known->metric, metric)))
            return known;
    return NULL;
}

/* Comparisons that share an explanation each repeat it, and the one that it was made for lists the
 * others. */
void result_part_explanation(struct fields *fields, const struct comparison *comparison,
                             struct result *result)
{
    json_t *culprits = fields_array(fields, "culprits", MOST_FUNCTIONS);
    json_t *details = fields_object(fields, "explanation", SIZE_MAX);
    if (!fields->ok || (!culprits && !details))
        return;
    const char *metric = json_string_value(json_object_get(details, "metric"));
    struct explanation *explanation = find_known(result, comparison, metric);
    if (!explanation) {
        explanation = ARRAY_PUSH(result->explanations, result->explanation_count);
        explanation->machine = alloc_string(comparison->machine);
        explanation->side = alloc_string(comparison->side);
        explanation->benchmark = alloc_string(comparison->benchmark);
        explanation->metric = alloc_string(metric ? metric : comparison->metric);
        fields_adopt(fields, read_explanation(details, culprits, explanation, fields->err),
                     "explanation");
    } else if (!metric) {
        string_list_add(&explanation->also, comparison->metric);
    }
    if (!fields->ok || !string_equal(metric, comparison->metric))
        return;
    struct fields own = fields_of(details, fields->err);
    read_texts(&own, "also", MOST_METRICS, &explanation->also);
    fields_adopt(fields, own.ok, "explanation");
}
