#include <sqlite3.h>
#include <stdlib.h>

#include "adapters/store/database.h"
#include "core/base/quotation.h"

#define DONE_SETTING "output_erased"
#define ERASE(table, column)                                                                       \
    "UPDATE " table " SET " column " = unquoted(" column ") WHERE " column " != unquoted(" column  \
    ")"

static void unquoted(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count;
    const char *text = (const char *)sqlite3_value_text(values[0]);
    sqlite3_result_text(context, quotation_removed_from_stored(text), -1, free);
}

bool store_erase_old_output(struct store *store, struct error *err)
{
    static const char *const updates[] = {ERASE("benchmarks", "failure"),
                                          ERASE("benchmarks", "method"),
                                          ERASE("caveats", "message"), ERASE("metrics", "reason")};
    AUTO_FREE char *done = NULL;
    if (!store_get_setting(store, DONE_SETTING, &done, err))
        return false;
    if (done)
        return true;
    sqlite3_create_function(store->db, "unquoted", 1, SQLITE_UTF8, NULL, unquoted, NULL, NULL);
    FOR_EACH (sql, updates, COUNT_OF(updates))
        if (!database_write(store, *sql, NULL, err))
            return false;
    /* Unused pages would still hold it. */
    return store_compact(store, err) && store_set_setting(store, DONE_SETTING, "1", err);
}
