#include "harness/report/result/default_metrics.h"

#include "core/base/alloc.h"

struct rank {
    const char *metric;
    enum metric_shown shown;
};

static const struct rank builtins[] = {
    {METRIC_USER_TIME, SHOWN_IF_VERBOSE},        {METRIC_QUEUE_TIME, SHOWN_IF_VERBOSE},
    {METRIC_SYS_TIME, SHOWN_IF_CHANGED},         {METRIC_PAGE_FAULTS, SHOWN_IF_CHANGED},
    {METRIC_CONTEXT_SWITCHES, SHOWN_IF_CHANGED},
};

/* perf stat's default software events. Any other choice of events is the user's, and is shown. */
static const struct rank default_events[] = {
    {"task-clock", SHOWN_IF_VERBOSE},
    {"context-switches", SHOWN_IF_VERBOSE},
    {"page-faults", SHOWN_IF_VERBOSE},
    {"cpu-migrations", SHOWN_IF_VERBOSE},
};

static bool has_event(const struct benchmark *benchmark, const char *event)
{
    FOR_EACH (metric, benchmark->metrics, benchmark->metric_count)
        if (metric_name_is(metric->name, event))
            return true;
    return false;
}

static enum metric_shown look_up(const struct rank *ranks, size_t count, const char *metric)
{
    FOR_EACH (rank, ranks, count)
        if (metric_name_is(metric, rank->metric))
            return rank->shown;
    return SHOWN_BY_DEFAULT;
}

enum metric_shown metric_shown(const struct benchmark *benchmark, const char *metric)
{
    enum metric_shown builtin = look_up(builtins, COUNT_OF(builtins), metric);
    if (builtin != SHOWN_BY_DEFAULT || !benchmark)
        return builtin;
    FOR_EACH (event, default_events, COUNT_OF(default_events))
        if (!has_event(benchmark, event->metric))
            return SHOWN_BY_DEFAULT;
    return look_up(default_events, COUNT_OF(default_events), metric);
}

enum metric_shown metric_name_shown(const char *metric)
{
    enum metric_shown builtin = look_up(builtins, COUNT_OF(builtins), metric);
    return builtin != SHOWN_BY_DEFAULT ? builtin
                                       : look_up(default_events, COUNT_OF(default_events), metric);
}
