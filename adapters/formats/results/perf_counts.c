#include "adapters/formats/results/perf_counts.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum metric_status perf_status_of(const char *text)
{
    if (string_starts_with(text, "<not supported>"))
        return METRIC_UNSUPPORTED;
    return string_starts_with(text, "<not counted>") ? METRIC_NOT_COUNTED : METRIC_OK;
}

/* perf prints seconds and nanoseconds as two integers, so the point is one in every locale. */
size_t perf_time_length(const char *text)
{
    size_t seconds = strspn(text, "0123456789");
    return seconds && text[seconds] == '.' && strspn(text + seconds + 1, "0123456789") == 9
               ? seconds + 10
               : 0;
}

bool perf_id_has_cpus(const char *id)
{
    return (id[0] == 'S' || id[0] == 'N') && isdigit((unsigned char)id[1]);
}

static const char *unit_for(const struct perf_count *count)
{
    if (*count->unit)
        return count->unit;
    /* With no unit, old versions print a clock in milliseconds with decimals, and others raw. */
    if (metric_name_is(count->event, "task-clock") || metric_name_is(count->event, "cpu-clock"))
        return count->value == floor(count->value) ? UNIT_NANOSECONDS : "ms";
    /* perf 7 leaves out the unit of the times that it takes itself. */
    static const char *const times[] = {"duration_time", "user_time", "system_time"};
    FOR_EACH (time, times, COUNT_OF(times))
        if (metric_name_is(count->event, *time))
            return UNIT_NANOSECONDS;
    return UNIT_COUNT;
}

static bool add_sample(struct perf_counts *counts, const struct perf_count *count,
                       struct error *err)
{
    static const char *const reasons[METRIC_STATUS_COUNT] = {
        [METRIC_UNSUPPORTED] = "perf says: not supported",
        [METRIC_NOT_COUNTED] = "perf says: not counted"};
    bool scaled = count->running_percent > 0 && count->running_percent < 100;
    const struct import_options *options = counts->table->options;
    struct import_entry entry = {
        .benchmark = counts->benchmark ? counts->benchmark : options->fallback_name,
        .variant = counts->benchmark || options->name ? "" : options->path,
        .record = count->of_table ? 0 : counts->run,
        .metric = count->event,
        .unit = unit_for(count),
        .direction = DIRECTION_LOWER,
        .status = count->status,
        .reason = reasons[count->status],
        .uncounted_share = scaled ? 1 - count->running_percent / 100 : 0,
    };
    return import_table_add(counts->table, NULL, &entry, count->value, err);
}

bool perf_counts_add(struct perf_counts *counts, const struct perf_count *count, struct error *err)
{
    if (!*count->place)
        return add_sample(counts, count, err);
    if (string_starts_with(count->place, "summary"))
        return true; /* of the intervals, which are added up here */
    /* Time starts again with each run. */
    const char *time = count->place + strspn(count->place, "interval ");
    double interval_s = perf_time_length(time) ? strtod(time, NULL) : 0;
    if (interval_s < counts->interval_s && !perf_counts_start_run(counts, err))
        return false;
    counts->interval_s = interval_s;
    /* An event that is in two groups, or in two runs, has a sum for each. */
    AUTO_FREE char *nth =
        alloc_format("%zu", repeats_add(&counts->parts, TUPLE(count->event, count->place)));
    const char *tag = nth;
    struct perf_count part = *count;
    size_t number =
        intern_adopt(&counts->events, (const char **[]){&part.event, &part.unit, &tag}, 3);
    if (number == counts->sum_count)
        *ARRAY_PUSH(counts->sums, counts->sum_count) =
            (struct perf_count){part.event, part.unit, "", part.status, 0, 100, false};
    /* A task that slept through an interval is "not counted" in it, and did nothing. */
    struct perf_count *sum = &counts->sums[number];
    if (part.status == METRIC_OK) {
        sum->status = METRIC_OK;
        sum->value += part.value;
        if (part.running_percent > 0)
            sum->running_percent = fmin(sum->running_percent, part.running_percent);
    }
    return true;
}

bool perf_counts_flush(struct perf_counts *counts, struct error *err)
{
    FOR_EACH (sum, counts->sums, counts->sum_count)
        if (!add_sample(counts, sum, err))
            return false;
    struct perf_counts next = {counts->table, counts->benchmark, .run = counts->run};
    counts->benchmark = NULL;
    perf_counts_release(counts);
    *counts = next;
    return true;
}

bool perf_counts_start_run(struct perf_counts *counts, struct error *err)
{
    bool flushed = perf_counts_flush(counts, err);
    counts->run++;
    return flushed;
}

void perf_counts_release(struct perf_counts *counts)
{
    intern_table_release(&counts->events);
    repeats_release(&counts->parts);
    free(counts->sums);
    free(counts->benchmark);
    *counts = (struct perf_counts){0};
}
