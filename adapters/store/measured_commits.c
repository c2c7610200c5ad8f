#include "adapters/store/measured_commits.h"

#include <string.h>

#include "adapters/store/database.h"

/* Runs mostly list the benchmarks in the config's order, so the search begins at the next. */
static size_t find_name(const struct measured_commits_query *query, const char *name, size_t hint)
{
    for (size_t step = 0; step < query->names.count; step++)
        if (string_equal(query->names.items[(hint + step) % query->names.count], name))
            return (hint + step) % query->names.count;
    /* An inner benchmark counts for its entry, whose definition it has. */
    for (size_t i = 0; i < query->names.count; i++)
        if (string_starts_with(name, query->names.items[i]) &&
            name[strlen(query->names.items[i])] == '/')
            return i;
    return query->names.count;
}

bool measured_commits_read(struct store *store, const struct measured_commits_query *query,
                           const char *commit, enum measurement_state *states, struct error *err)
{
    AUTO(query) rows = query_prepare(
        store,
        "SELECT b.name, b.definition, b.series, b.status = 'ok', EXISTS (SELECT 1 FROM caveats c"
        " WHERE c.benchmark = b.id AND c.kind = '" CAVEAT_THROTTLED "')"
        " FROM runs r JOIN benchmarks b ON b.run = r.id WHERE r.commit_hash = ?"
        " AND r.suite = ? AND r.machine = ? AND r.fingerprint = ? AND NOT r.dirty",
        BIND(TEXT(commit), TEXT(query->suite), TEXT(query->machine->name),
             TEXT(query->machine->fingerprint)));
    size_t count = query->names.count;
    AUTO_FREE unsigned *throttled = alloc_zeroed(count, sizeof *throttled);
    for (size_t i = 0; i < count; i++)
        states[i] = MEASUREMENT_MISSING;
    for (size_t i = 0; query_step(&rows); i++) {
        i = find_name(query, query_text(&rows), i);
        if (i == count)
            continue;
        bool defined_alike = string_equal(query_text(&rows), query->definitions.items[i]);
        const char *series = query_text(&rows);
        if (!defined_alike &&
            !(query->series.count && string_equal(series, query->series.items[i])))
            continue;
        bool worked = query_integer(&rows);
        bool tainted = query_integer(&rows);
        throttled[i] += tainted;
        /* Throttling may also be why it timed out. */
        enum measurement_state state = tainted  ? MEASUREMENT_THROTTLED
                                       : worked ? MEASUREMENT_DONE
                                                : MEASUREMENT_FAILED;
        if (state > states[i])
            states[i] = state;
    }
    for (size_t i = 0; i < count; i++)
        if (states[i] == MEASUREMENT_THROTTLED && throttled[i] >= MOST_THROTTLED_RUNS)
            states[i] = MEASUREMENT_FAILED;
    return query_ok(&rows, err);
}
