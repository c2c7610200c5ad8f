#include "adapters/meter/custom.h"

#include <errno.h>
#include <math.h>
#include <pcre2.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

struct custom_meter {
    struct meter meter;
    const struct custom_metric *metric;
    char *path;
    pcre2_code *regex;
    char *reason;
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
static int find_last_capture(const pcre2_code *regex, const struct text *output, char **capture)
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
            alloc_replace(capture, alloc_substring(output->data + spans[2], spans[3] - spans[2]));
        from = spans[1] > from ? spans[1] : from + 1;
    }
    pcre2_match_data_free(match);
    return groups < PCRE2_ERROR_NOMATCH ? groups : 0;
}

static char *read_number(const struct custom_meter *custom, const struct child_outcome *outcome,
                         double *value)
{
    const char *pattern = custom->metric->pattern;
    AUTO_FREE char *capture = NULL;
    int failure = find_last_capture(custom->regex, &outcome->out, &capture);
    if (!failure && !capture)
        failure = find_last_capture(custom->regex, &outcome->err, &capture);
    if (failure) {
        PCRE2_UCHAR cause[128];
        pcre2_get_error_message(failure, cause, sizeof cause);
        return alloc_format("the search for '%s' gave up (%s); simplify the pattern", pattern,
                            (const char *)cause);
    }
    if (!capture && MAX(outcome->out.length, outcome->err.length) >= DEFAULT_CAPTURE_BYTES)
        return alloc_format("nothing in the last %d MiB of the output matches '%s'; have the "
                            "command print less after the number",
                            DEFAULT_CAPTURE_BYTES >> 20, pattern);
    if (!capture)
        return alloc_format("nothing in the output matches '%s'", pattern);
    char *end;
    *value = strtod(capture, &end);
    if (end == capture || end[strspn(end, " \t\r\n")] || !isfinite(*value))
        return alloc_format("'%.40s' in the output is not a plain number, such as 1234.5", capture);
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
                                           : read_number(custom, outcome, &reading.value));
    reading.reason = custom->reason;
    reading.status = custom->reason ? METRIC_MISSING : METRIC_OK;
    readings_add(readings, reading);
}

static void close_meter(struct meter *meter)
{
    struct custom_meter *custom = (struct custom_meter *)meter;
    pcre2_code_free(custom->regex);
    free(custom->path);
    free(custom->reason);
    free(custom);
}

struct meter *custom_meter_open(const struct custom_metric *metric, const char *path)
{
    static const struct meter_ops ops = {.collect = collect, .close = close_meter};
    struct custom_meter *custom = alloc_zeroed(1, sizeof *custom);
    *custom = (struct custom_meter){{&ops, 1}, metric, alloc_string(path), NULL, NULL};
    if (metric->source == CUSTOM_REGEX) {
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
