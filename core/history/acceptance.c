#include "core/history/acceptance.h"

#include <stdlib.h>

#include "core/base/text.h"

static bool is_any_or(const char *wanted, const char *name)
{
    return !*wanted || string_equal(wanted, name);
}

bool acceptance_covers(const struct acceptance *acceptance, const struct series_key *key)
{
    return acceptance->reason && is_any_or(acceptance->suite, key->suite) &&
           is_any_or(acceptance->metric, key->metric) &&
           is_any_or(acceptance->machine, key->machine.name) &&
           string_matches(key->benchmark, acceptance->benchmark);
}

void acceptances_release(struct acceptances *acceptances)
{
    FOR_EACH (acceptance, acceptances->items, acceptances->count)
        FREE_EACH(acceptance->suite, acceptance->benchmark, acceptance->metric, acceptance->machine,
                  acceptance->commit, acceptance->reason);
    free(acceptances->items);
    *acceptances = (struct acceptances){0};
}
