#include <math.h>
#include <sqlite3.h>
#include <string.h>

#include "adapters/store/database.h"
#include "core/run/run.h"

/* Compiling a statement costs ten times what running it does, so the latest are kept. */
static struct sqlite3_stmt *take_idle(struct store *store, const char *sql)
{
    for (size_t i = store->idle_count; i-- > 0;) {
        struct sqlite3_stmt *statement = store->idle[i];
        if (strcmp(sqlite3_sql(statement), sql) != 0)
            continue;
        memmove(&store->idle[i], &store->idle[i + 1],
                (--store->idle_count - i) * sizeof *store->idle);
        return statement;
    }
    return NULL;
}

static int bind(struct sqlite3_stmt *statement, int index, const struct parameter *parameter)
{
    sqlite3_destructor_type copy = SQLITE_TRANSIENT; // NOLINT(performance-no-int-to-ptr)
    switch (parameter->type) {
    case PARAMETER_TEXT:
        return sqlite3_bind_text(statement, index, parameter->bytes, -1, copy);
    case PARAMETER_BLOB:
        return sqlite3_bind_blob64(statement, index, parameter->bytes, parameter->size, copy);
    case PARAMETER_INTEGER:
        return sqlite3_bind_int64(statement, index, parameter->integer);
    default:
        return sqlite3_bind_double(statement, index, parameter->real);
    }
}

struct query query_prepare(struct store *store, const char *sql, const struct parameter *parameters)
{
    struct query query = {.store = store, .statement = take_idle(store, sql)};
    if (!query.statement)
        query.code = sqlite3_prepare_v2(store->db, sql, -1, &query.statement, NULL);
    for (int i = 0; query.code == SQLITE_OK && parameters && parameters[i].type; i++)
        query.code = bind(query.statement, i + 1, &parameters[i]);
    return query;
}

void query_release(struct query *query)
{
    struct store *store = query->store;
    if (!query->statement)
        return;
    sqlite3_reset(query->statement);
    sqlite3_clear_bindings(query->statement);
    if (store->idle_count == COUNT_OF(store->idle)) {
        sqlite3_finalize(store->idle[0]);
        memmove(store->idle, store->idle + 1, --store->idle_count * sizeof *store->idle);
    }
    store->idle[store->idle_count++] = query->statement;
    query->statement = NULL;
}

bool query_step(struct query *query)
{
    query->next_column = 0;
    if (query->code != SQLITE_OK)
        return false;
    if (sqlite3_step(query->statement) == SQLITE_ROW)
        return true;
    query->code = sqlite3_reset(query->statement);
    return false;
}

const char *query_text(struct query *query)
{
    return (const char *)sqlite3_column_text(query->statement, query->next_column++);
}

char *query_copy(struct query *query)
{
    return alloc_string(string_or_empty(query_text(query)));
}

int query_word(struct query *query, const char *const *names, size_t count, int otherwise)
{
    int index = name_index(names, count, query_text(query));
    return index < 0 ? otherwise : index;
}

const void *query_bytes(struct query *query, size_t *size)
{
    const void *bytes = sqlite3_column_blob(query->statement, query->next_column);
    *size = (size_t)sqlite3_column_bytes(query->statement, query->next_column++);
    return bytes;
}

int64_t query_integer(struct query *query)
{
    return sqlite3_column_int64(query->statement, query->next_column++);
}

double query_real(struct query *query)
{
    return sqlite3_column_double(query->statement, query->next_column++);
}

double query_real_or_nan(struct query *query)
{
    bool null = sqlite3_column_type(query->statement, query->next_column) == SQLITE_NULL;
    double real = query_real(query);
    return null ? NAN : real;
}

bool query_ok(const struct query *query, struct error *err)
{
    return query->code == SQLITE_OK || database_explain(query->store, query->code, err);
}

bool database_write(struct store *store, const char *sql, const struct parameter *parameters,
                    struct error *err)
{
    AUTO(query) query = query_prepare(store, sql, parameters);
    query_step(&query);
    return query_ok(&query, err);
}

bool database_list(struct store *store, const char *sql, const struct parameter *parameters,
                   struct string_list *list, struct error *err)
{
    AUTO(query) rows = query_prepare(store, sql, parameters);
    while (query_step(&rows))
        string_list_add_owned(list, query_copy(&rows));
    return query_ok(&rows, err);
}
