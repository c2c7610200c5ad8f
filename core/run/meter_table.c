#include "core/run/meter_table.h"

#include "core/base/text.h"

#define NAME(name, primary, self_counted, kind) name,
const char *const meter_names[] = {METER_TABLE(NAME) NULL};

#define FACTS(name, primary, self_counted, kind) {name, primary, self_counted},
static const struct meter_facts {
    const char *name;
    const char *primary;
    bool self_counted;
} meters[] = {METER_TABLE(FACTS)};

static const struct meter_facts *facts_of(const char *name)
{
    FOR_EACH (meter, meters, COUNT_OF(meters))
        if (string_equal(meter->name, name))
            return meter;
    return &meters[METER_AUTO];
}

const char *meter_primary_metric(const char *meter)
{
    return facts_of(meter)->primary;
}

bool metric_is_self_counted(const struct metric *metric)
{
    return facts_of(metric->meter)->self_counted;
}
