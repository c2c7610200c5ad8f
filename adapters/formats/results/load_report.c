#include "adapters/formats/results/load_report.h"

#include <math.h>
#include <string.h>

#include "core/base/text.h"

/* A line that matches `pattern` has its numbers in `numbers`. */
struct line {
    const char *text;
    double numbers[4];
};

/* One report, as far as it has been read. */
struct reading_state {
    struct load_report report;
    double rate;
    bool lists_errors;
};

/* Spaces in the pattern stand for any blanks, # for a number, and @ for a duration with its unit,
 * which is kept in seconds. The line may go on after the pattern. */
static bool matches(struct line *line, const char *pattern)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"us", 1e-6}, {"ms", 1e-3}, {"s", 1}, {"m", 60}, {"h", 3600}};
    const char *at = line->text + strspn(line->text, " \t");
    for (double *number = line->numbers; *pattern; pattern++) {
        if (*pattern == ' ') {
            at += strspn(at, " \t");
        } else if (*pattern == '#' || *pattern == '@') {
            char *end;
            *number = strtod(at, &end);
            if (end == at || !(*number >= 0 && *number < 1e15))
                return false;
            at = end;
            size_t unit = 0;
            if (*pattern == '@') {
                at += strspn(at, " ");
                while (unit < COUNT_OF(units) && !string_starts_with(at, units[unit].name))
                    unit++;
                if (unit == COUNT_OF(units))
                    return false;
                *number *= units[unit].seconds;
                at += strlen(units[unit].name);
            }
            number++;
        } else if (*at++ != *pattern) {
            return false;
        }
    }
    return true;
}

static void set_percentile(struct load_report *report, double percent, double seconds)
{
    static const double percents[] = {[LATENCY_P50] = 50, [LATENCY_P90] = 90, [LATENCY_P99] = 99};
    for (size_t i = LATENCY_P50; i < LATENCY_COUNT; i++)
        if (percent == percents[i])
            report->latency_s[i] = seconds;
}

static void read_wrk(struct reading_state *state, struct line *line)
{
    struct load_report *report = &state->report;
    const double *numbers = line->numbers;
    if (matches(line, "Latency @"))
        report->latency_s[LATENCY_MEAN] = numbers[0];
    else if (matches(line, "#% @"))
        set_percentile(report, numbers[0], numbers[1]);
    else if (matches(line, "# requests in"))
        report->requests = numbers[0];
    else if (matches(line, "Socket errors: connect #, read #, write #, timeout #"))
        report->broken = numbers[0] + numbers[1] + numbers[2] + numbers[3];
    else if (matches(line, "Non-2xx or 3xx responses: #"))
        report->rejected = numbers[0];
    else if (matches(line, "Requests/sec: #"))
        state->rate = numbers[0];
}

/* Its count of failed requests takes in every answer of another length than the first. */
static void read_ab(struct reading_state *state, struct line *line)
{
    struct load_report *report = &state->report;
    const double *numbers = line->numbers;
    if (matches(line, "Complete requests: #"))
        report->requests = numbers[0];
    else if (matches(line, "(Connect: #, Receive: #, Length: #, Exceptions: #"))
        report->broken = numbers[0] + numbers[1] + numbers[3];
    else if (matches(line, "Non-2xx responses: #"))
        report->rejected = numbers[0];
    else if (matches(line, "Requests per second: #"))
        state->rate = numbers[0];
    else if (matches(line, "Time per request: # [ms] (mean)"))
        report->latency_s[LATENCY_MEAN] = numbers[0] / 1000;
    else if (matches(line, "#% #"))
        set_percentile(report, numbers[0], numbers[1] / 1000);
}

static void read_hey(struct reading_state *state, struct line *line)
{
    enum { MOST_LISTED = 1000000 };
    struct load_report *report = &state->report;
    const double *numbers = line->numbers;
    if (matches(line, "Total: @")) {
        report->seconds = numbers[0];
    } else if (matches(line, "Average: @")) {
        report->latency_s[LATENCY_MEAN] = numbers[0];
    } else if (matches(line, "Requests/sec: #")) {
        state->rate = numbers[0];
    } else if (matches(line, "#% in @")) {
        set_percentile(report, numbers[0], numbers[1]);
    } else if (matches(line, "Status code distribution:")) {
        report->requests = 0;
    } else if (matches(line, "Error distribution:")) {
        state->lists_errors = true;
    } else if (state->lists_errors && matches(line, "[#]")) {
        report->broken += numbers[0];
    } else if (matches(line, "[#] # responses")) {
        report->requests += numbers[1];
        report->rejected += numbers[0] >= 400 ? numbers[1] : 0;
        if (report->requests == MOST_LISTED) /* it keeps no more, but its rate counts them all */
            report->requests = fmax(round(state->rate * report->seconds), MOST_LISTED);
    }
}

static const struct generator {
    const char *name;
    const char *first_line;
    bool fixed_duration;
    void (*read)(struct reading_state *state, struct line *line);
} generators[] = {
    {"wrk", "# threads and # connections", true, read_wrk},
    {"ab", "This is ApacheBench", false, read_ab},
    {"hey", "Summary:", false, read_hey},
};

static void add_report(struct load_report *sum, const struct reading_state *state)
{
    const struct load_report *report = &state->report;
    if (!report->generator || isnan(report->requests) || isnan(state->rate))
        return;
    sum->fixed_duration = report->fixed_duration && !sum->generator;
    sum->generator = report->generator;
    sum->requests += report->requests;
    sum->rejected += report->rejected;
    sum->broken += report->broken;
    /* The rate has more digits than the duration. */
    sum->seconds += state->rate > 0 ? report->requests / state->rate : 0;
    for (size_t i = 0; i < LATENCY_COUNT; i++)
        sum->latency_s[i] = fmax(sum->latency_s[i], report->latency_s[i]);
}

struct load_report load_report_read(const char *output)
{
    const struct load_report empty = {.latency_s = {NAN, NAN, NAN, NAN}};
    struct load_report sum = empty;
    struct reading_state state = {0};
    const struct generator *current = NULL;
    AUTO_FREE char *copy = alloc_string(output);
    for (char *rest = copy, *text; (text = strsep(&rest, "\r\n"));) {
        struct line line = {.text = text};
        FOR_EACH (generator, generators, COUNT_OF(generators)) {
            if (!matches(&line, generator->first_line))
                continue;
            add_report(&sum, &state);
            current = generator;
            state = (struct reading_state){empty, .rate = NAN};
            state.report.generator = generator->name;
            state.report.fixed_duration = generator->fixed_duration;
            state.report.requests = NAN;
        }
        if (current)
            current->read(&state, &line);
    }
    add_report(&sum, &state);
    return sum;
}
