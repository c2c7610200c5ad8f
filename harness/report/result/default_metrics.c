#include "harness/report/result/default_metrics.h"

#include "core/base/alloc.h"

struct rank {
    const char *metric;
    enum prominence prominence;
};

static const struct rank builtins[] = {
    {METRIC_USER_TIME, PROMINENCE_ECHO},         {METRIC_QUEUE_TIME, PROMINENCE_ECHO},
    {METRIC_SYS_TIME, PROMINENCE_MINOR},         {METRIC_PAGE_FAULTS, PROMINENCE_MINOR},
    {METRIC_CONTEXT_SWITCHES, PROMINENCE_MINOR},
};

/* perf stat's default software events. Any other choice of events is the user's, and is shown. */
static const struct rank default_events[] = {
    {"task-clock", PROMINENCE_ECHO},
    {"context-switches", PROMINENCE_ECHO},
    {"page-faults", PROMINENCE_ECHO},
    {"cpu-migrations", PROMINENCE_ECHO},
};

static bool has_event(const struct benchmark *benchmark, const char *event)
{
    FOR_EACH (metric, benchmark->metrics, benchmark->metric_count)
        if (metric_name_is(metric->name, event))
            return true;
    return false;
}

static enum prominence look_up(const struct rank *ranks, size_t count, const char *metric)
{
    FOR_EACH (rank, ranks, count)
        if (metric_name_is(metric, rank->metric))
            return rank->prominence;
    return PROMINENCE_MAJOR;
}

enum prominence prominence_of(const struct benchmark *benchmark, const char *metric)
{
    enum prominence builtin = look_up(builtins, COUNT_OF(builtins), metric);
    if (builtin != PROMINENCE_MAJOR || !benchmark)
        return builtin;
    FOR_EACH (event, default_events, COUNT_OF(default_events))
        if (!has_event(benchmark, event->metric))
            return PROMINENCE_MAJOR;
    return look_up(default_events, COUNT_OF(default_events), metric);
}

enum prominence prominence_of_name(const char *metric)
{
    enum prominence builtin = look_up(builtins, COUNT_OF(builtins), metric);
    return builtin != PROMINENCE_MAJOR ? builtin
                                       : look_up(default_events, COUNT_OF(default_events), metric);
}
