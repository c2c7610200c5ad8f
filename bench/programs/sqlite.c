#include <sqlite3.h>

#include "driver.h"

static sqlite3_stmt *query;

static void prepare(void)
{
    sqlite3 *database;
    sqlite3_open(":memory:", &database);
    sqlite3_prepare_v2(database,
                       "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 500) "
                       "SELECT count(*) FROM (SELECT sum(i) FROM n GROUP BY i * 37 % 101)",
                       -1, &query, NULL);
}

static unsigned long work(void)
{
    sqlite3_step(query);
    unsigned long groups = (unsigned long)sqlite3_column_int(query, 0);
    sqlite3_reset(query);
    return groups;
}
