#include "adapters/meter/custom.h"

#include <errno.h>
#include <pcre2.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "core/base/quotation.h"
#include "core/run/quantity.h"

struct custom_meter {
    struct meter meter;
    const struct custom_metric *metric;
    char *path;
    pcre2_code *regex;
    char *reason;
    char *unit; /* of the first number that was read */
    /* Stored series may hold this same pattern's numbers unscaled, and scaled ones must not join
     * them. */
    char *scaled_scope;
};

/* A pattern's first group, within the whole output. */
struct capture {
    const char *start;
    size_t length;
    const char *output;
};

/* These return why there is no value, or NULL. */
static char *read_size(const struct custom_meter *custom, double *value)
{
    struct stat status;
    if (stat(custom->path, &status) != 0)
        return alloc_format("%s: %s", custom->metric->pattern, strerror(errno));
    if (!S_ISREG(status.st_mode))
        return alloc_format("%s is not a plain file", custom->metric->pattern);
    *value = (double)status.st_size;
    return NULL;
}

/* Gives 0, or PCRE2's code for why it could not search to the end. */
static int find_last_capture(const pcre2_code *regex, const struct text *output,
                             struct capture *capture)
{
    if (!regex)
        return 0;
    pcre2_match_data *match = pcre2_match_data_create_from_pattern(regex, NULL);
    const PCRE2_SIZE *spans = pcre2_get_ovector_pointer(match);
    int groups = 0;
    for (size_t from = 0; from <= output->length &&
                          (groups = pcre2_match(regex, (PCRE2_SPTR)text_string(output),
                                                output->length, from, 0, match, NULL)) > 0;) {
        if (groups > 1 && spans[2] != PCRE2_UNSET && spans[3] > spans[2])
            *capture = (struct capture){output->data + spans[2], spans[3] - spans[2], output->data};
        from = spans[1] > from ? spans[1] : from + 1;
    }
    pcre2_match_data_free(match);
    return groups < PCRE2_ERROR_NOMATCH ? groups : 0;
}

/* Whether the pattern spells out what follows the number, as 'took (\d+) ms' does. That unit cannot
 * change, so the number is kept as it is. `length` is that of the number with its unit. */
static bool spells_unit(const char *pattern, const struct capture *capture, size_t length)
{
    static const char *const gaps[] = {"", " ", " ?", " *", " +", "\\s", "\\s?", "\\s*", "\\s+"};
    if (length <= capture->length || strchr(pattern, '|'))
        return false;
    const char *unit = capture->start + capture->length;
    unit += strspn(unit, " \t");
    FOR_EACH (gap, gaps, COUNT_OF(gaps)) {
        AUTO_FREE char *spelt =
            alloc_format(")%s%.*s", *gap, (int)(capture->start + length - unit), unit);
        const char *found = strstr(pattern, spelt);
        if (found && found[strlen(spelt)] != '?')
            return true;
    }
    return false;
}

static char *read_capture(const struct custom_metric *metric, const struct capture *capture,
                          struct quantity *quantity)
{
    AUTO_FREE char *text = alloc_substring(capture->start, capture->length);
    bool read = quantity_read(text, quantity);
    if (!read || text[quantity->length + strspn(text + quantity->length, " \t\r\n")])
        return alloc_format(
            "the match in the output is not a plain number, such as 1234.5" QUOTATION_MARK "%.*s",
            (int)MIN(strcspn(text, "\n"), 40), text);
    /* The unit, or the rest of it, may lie past the group. */
    AUTO(quantity) whole = {0};
    if (quantity_read(capture->start, &whole) && whole.scaled &&
        !spells_unit(metric->pattern, capture, whole.length)) {
        quantity_release(quantity);
        *quantity = whole;
        whole = (struct quantity){0};
    }
    if (metric->unit)
        quantity_convert(quantity, metric->unit);
    return NULL;
}

/* A group such as ([0-9.]+) takes only a piece of a number that has grown to 1,950 or 1m2s. */
static char *read_completed(const struct custom_metric *metric, const struct capture *capture,
                            struct quantity *quantity)
{
    const char *end = capture->start + capture->length;
    AUTO_FREE char *number =
        quantity_complete(capture->output, capture->start, &end, !strchr(metric->pattern, ','));
    if (!number)
        return read_capture(metric, capture, quantity);
    AUTO_FREE char *line = alloc_format("%s%.*s", number, (int)strcspn(end, "\n"), end);
    char *reason = read_capture(metric, &(struct capture){line, strlen(number), line}, quantity);
    quantity->scaled = true;
    return reason;
}

static char *read_number(const struct custom_meter *custom, const struct child_outcome *outcome,
                         struct quantity *quantity)
{
    const char *pattern = custom->metric->pattern;
    struct capture capture = {0};
    int failure = find_last_capture(custom->regex, &outcome->out, &capture);
    if (!failure && !capture.start)
        failure = find_last_capture(custom->regex, &outcome->err, &capture);
    if (failure) {
        PCRE2_UCHAR cause[128];
        pcre2_get_error_message(failure, cause, sizeof cause);
        return alloc_format("the search for '%s' gave up (%s); simplify the pattern", pattern,
                            (const char *)cause);
    }
    if (!capture.start && MAX(outcome->out.length, outcome->err.length) >= DEFAULT_CAPTURE_BYTES)
        return alloc_format("nothing in the last %d MiB of the output matches '%s'; have the "
                            "command print less after the number",
                            DEFAULT_CAPTURE_BYTES >> 20, pattern);
    if (!capture.start)
        return alloc_format("nothing in the output matches '%s'", pattern);
    return read_completed(custom->metric, &capture, quantity);
}

static char *read_printed(struct custom_meter *custom, const struct child_outcome *outcome,
                          struct reading *reading)
{
    AUTO(quantity) quantity = {0};
    char *reason = read_number(custom, outcome, &quantity);
    if (reason)
        return reason;
    const char *unit = quantity.unit ? quantity.unit : string_or_empty(custom->metric->unit);
    if (!custom->unit)
        custom->unit = alloc_string(unit);
    if (!string_equal(custom->unit, unit))
        return alloc_format(
            "its unit was '%s' in one run and '%s' in another; set `unit` to that of a bare number",
            custom->unit, unit);
    reading->value = quantity.value;
    reading->unit = custom->unit;
    reading->scope = quantity.scaled ? custom->scaled_scope : reading->scope;
    return NULL;
}

static void collect(struct meter *meter, size_t pass, const struct child_outcome *outcome,
                    struct readings *readings)
{
    (void)pass;
    struct custom_meter *custom = (struct custom_meter *)meter;
    const struct custom_metric *metric = custom->metric;
    bool is_size = metric->source == CUSTOM_FILE_SIZE;
    struct reading reading = {
        .name = metric->name,
        .unit = is_size && !metric->unit ? UNIT_BYTES : metric->unit,
        .meter = is_size ? METER_FILE_SIZE : METER_REGEX,
        .scope = metric->pattern,
        .higher_is_better = metric->higher_is_better,
        .exact = is_size,
        .tandem_safe = is_size, /* a printed number may come from a clock */
    };
    alloc_replace(&custom->reason, is_size ? read_size(custom, &reading.value)
                                           : read_printed(custom, outcome, &reading));
    reading.reason = custom->reason;
    reading.status = custom->reason ? METRIC_MISSING : METRIC_OK;
    readings_add(readings, reading);
}

static void close_meter(struct meter *meter)
{
    struct custom_meter *custom = (struct custom_meter *)meter;
    pcre2_code_free(custom->regex);
    FREE_EACH(custom->path, custom->reason, custom->unit, custom->scaled_scope, custom);
}

struct meter *custom_meter_open(const struct custom_metric *metric, const char *path)
{
    static const struct meter_ops ops = {.collect = collect, .close = close_meter};
    struct custom_meter *custom = alloc_zeroed(1, sizeof *custom);
    *custom = (struct custom_meter){{&ops, 1}, metric, .path = alloc_string(path)};
    if (metric->source == CUSTOM_REGEX) {
        custom->scaled_scope = alloc_format("%s" SCOPE_SCALED_SUFFIX, metric->pattern);
        int code;
        PCRE2_SIZE offset;
        pcre2_compile_context *context = pcre2_compile_context_create(NULL);
        pcre2_set_newline(context, PCRE2_NEWLINE_ANYCRLF);
        custom->regex = pcre2_compile((PCRE2_SPTR)metric->pattern, PCRE2_ZERO_TERMINATED,
                                      PCRE2_MULTILINE, &code, &offset, context);
        pcre2_compile_context_free(context);
    }
    return &custom->meter;
}
