#include "adapters/os/clock.h"
#include "adapters/store/database.h"
#include "adapters/store/store.h"

#define INSERT_ACCEPTANCE                                                                          \
    "INSERT INTO acceptances (suite, benchmark, metric, machine, commit_hash, reason, revision)"   \
    " VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (suite, benchmark, metric, machine, commit_hash)"   \
    " DO UPDATE SET reason = excluded.reason, revision = "

static bool put(struct store *store, const char *sql, const struct acceptance *acceptance,
                int64_t revision, struct error *err)
{
    return database_write(store, sql,
                          BIND(TEXT_OR_EMPTY(acceptance->suite), TEXT(acceptance->benchmark),
                               TEXT_OR_EMPTY(acceptance->metric),
                               TEXT_OR_EMPTY(acceptance->machine), TEXT(acceptance->commit),
                               TEXT(acceptance->reason), INTEGER(revision)),
                          err);
}

/* The clock lets the later of two machines win; the count makes a wrong clock harmless. */
bool store_accept(struct store *store, const struct acceptance *acceptance, struct error *err)
{
    return put(store, INSERT_ACCEPTANCE "max(revision + 1, excluded.revision)", acceptance,
               clock_unix_s(), err);
}

bool store_merge_acceptance(struct store *store, const struct acceptance *acceptance, bool *gained,
                            struct error *err)
{
    bool ok = put(store,
                  INSERT_ACCEPTANCE "excluded.revision"
                                    " WHERE (excluded.revision, ifnull('+' || excluded.reason, ''))"
                                    " > (revision, ifnull('+' || reason, ''))",
                  acceptance, acceptance->revision, err);
    *gained = ok && database_changed_rows(store);
    return ok;
}

bool store_list_acceptances(struct store *store, struct acceptances *acceptances, struct error *err)
{
    AUTO(query) rows =
        query_prepare(store,
                      "SELECT suite, benchmark, metric, machine, commit_hash, reason,"
                      " revision FROM acceptances ORDER BY 1, 2, 3, 4, 5",
                      NULL);
    while (query_step(&rows)) {
        struct acceptance *acceptance = ARRAY_PUSH(acceptances->items, acceptances->count);
        acceptance->suite = query_copy(&rows);
        acceptance->benchmark = query_copy(&rows);
        acceptance->metric = query_copy(&rows);
        acceptance->machine = query_copy(&rows);
        acceptance->commit = query_copy(&rows);
        acceptance->reason = alloc_string(query_text(&rows));
        acceptance->revision = query_integer(&rows);
    }
    return query_ok(&rows, err);
}
