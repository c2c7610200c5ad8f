#include "adapters/perf/perf_output.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "core/base/text.h"

static void split_lines(const char *output, struct string_list *lines)
{
    string_list_split(lines, output, output ? strlen(output) : 0, '\n');
}

/* "GROUP:", with " [what it is]" since 6.5; below it, "  METRIC" and deeper descriptions. */
void perf_output_groups(const char *output, struct string_list *members)
{
    AUTO(string_list) lines = {0};
    split_lines(strstr(output, "Metric Groups:"), &lines);
    const char *group = NULL;
    FOR_EACH (line, lines.items, lines.count) {
        size_t indent = strspn(*line, " ");
        char *word = *line + indent;
        size_t length = strcspn(word, " :=\r");
        bool heads_group = word[length] == ':';
        word[length] = '\0';
        if (!indent)
            group = heads_group ? word : NULL;
        else if (indent == 2 && length && group)
            string_list_printf(members, "%s=%s", group, word);
    }
}

/* A field that is 0 may be left out. Since 6.5, a name in brackets follows some numbers. */
static uint64_t attribute(const char *block, const char *field)
{
    const char *at = strstr(block, field);
    return at ? strtoull(at + strlen(field), NULL, 0) : 0;
}

bool perf_output_code(const char *output, uint32_t type, struct perf_code *code)
{
    static const char heading[] = "perf_event_attr:";
    for (const char *at = output; (at = strstr(at, heading)); at += strlen(heading)) {
        const char *end = strstr(at, "\n---");
        AUTO_FREE char *block = alloc_substring(at, end ? (size_t)(end - at) : strlen(at));
        /* It also shows the events with which it probes the kernel. */
        if (attribute(block, "\n  type ") != type || !attribute(block, "\n  enable_on_exec "))
            continue;
        *code = (struct perf_code){type,
                                   {attribute(block, "\n  config "), attribute(block, " config1 }"),
                                    attribute(block, " config2 }")}};
        return true;
    }
    return false;
}

/* Not every line is valid JSON: some lack a brace, some numbers are quoted, `nan` is not, and the
 * decimal mark is the locale's. */
static const char *value_of(const char *line, const char *key)
{
    const char *at = strstr(line, key);
    return at ? at + strlen(key) + strspn(at + strlen(key), " :\"") : NULL;
}

static double number_of(const char *line, const char *key)
{
    const char *value = value_of(line, key);
    AUTO_FREE char *digits =
        alloc_substring(value ? value : "", value ? strspn(value, "-0123456789.,") : 0);
    char *mark = strchr(digits, ',');
    if (mark && isdigit((unsigned char)mark[1]))
        *mark = '.';
    char *end;
    double number = strtod(digits, &end);
    return end == digits ? NAN : number;
}

struct perf_coverage perf_output_coverage(const char *output)
{
    struct perf_coverage coverage = {strstr(output, "<not supported>"),
                                     strstr(output, "<not counted>"), NAN, NAN};
    AUTO(string_list) lines = {0};
    split_lines(output, &lines);
    FOR_EACH (line, lines.items, lines.count) {
        coverage.share = fmin(coverage.share, number_of(*line, "\"pcnt-running\"") / 100);
        coverage.counted_s = fmin(coverage.counted_s, number_of(*line, "\"event-runtime\"") / 1e9);
    }
    return coverage;
}

/* As in "METRIC", "%  METRIC", "percent of slots  METRIC" or "%  METRIC (cpu_core)". */
double perf_output_metric(const char *output, const char *metric)
{
    AUTO(string_list) lines = {0};
    split_lines(output, &lines);
    FOR_EACH (line, lines.items, lines.count) {
        const char *unit = string_or_empty(value_of(*line, "\"metric-unit\""));
        AUTO(string_list) words = {0};
        string_list_split(&words, unit, strcspn(unit, "\""), ' ');
        bool is_percent = *unit == '%' || string_starts_with(unit, "percent");
        if (string_list_contains(&words, metric))
            return number_of(*line, "\"metric-value\"") / (is_percent ? 100 : 1);
    }
    return NAN;
}
