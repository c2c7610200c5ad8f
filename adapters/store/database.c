#include "adapters/store/database.h"

#include <sqlite3.h>
#include <stdlib.h>

#include "adapters/os/clock.h"
#include "adapters/os/files.h"
#include "adapters/os/signals.h"
#include "adapters/store/store.h"

extern const char embedded_schema_1_sql[], embedded_schema_2_sql[], embedded_schema_3_sql[],
    embedded_schema_4_sql[];

/* Step N takes a database from format N - 1 to format N. */
static const char *const migrations[] = {embedded_schema_1_sql, embedded_schema_2_sql,
                                         embedded_schema_3_sql, embedded_schema_4_sql};

enum { APPLICATION_ID = 0x42524547 /* "BREG" */, LOCK_WAIT_S = 60 };

static bool explain(const struct store *store, int code, struct error *err)
{
    error_set(err, "database %s: %s", store->path, sqlite3_errmsg(store->db));
    switch (code & 0xff) {
    case SQLITE_BUSY:
        return error_append(err, "; another program has held it for %d s", LOCK_WAIT_S);
    case SQLITE_CANTOPEN:
    case SQLITE_READONLY:
    case SQLITE_PERM:
        return error_append(err, "; make it and its folder writable, or name another with --db");
    case SQLITE_NOTADB:
    case SQLITE_CORRUPT:
        return error_append(err, "; it was left as it is: restore it, or name another with --db");
    case SQLITE_FULL:
    case SQLITE_IOERR:
        return error_append(err, "; check the disk and its free space");
    default:
        return false;
    }
}

static bool execute(struct store *store, const char *sql, struct error *err)
{
    int code = sqlite3_exec(store->db, sql, NULL, NULL, NULL);
    return code == SQLITE_OK || explain(store, code, err);
}

/* IMMEDIATE, because SQLite does not wait for a lock when a reader turns into a writer. */
bool database_begin(struct store *store, struct error *err)
{
    return execute(store, "BEGIN IMMEDIATE", err);
}

bool database_end(struct store *store, bool ok, struct error *err)
{
    if (ok && execute(store, "COMMIT", err))
        return true;
    sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
    return false;
}

int64_t database_last_id(const struct store *store)
{
    return sqlite3_last_insert_rowid(store->db);
}

static bool read_format(struct store *store, size_t *format, struct error *err)
{
    AUTO(query) query = query_prepare(store, "SELECT application_id, user_version,"
                                             " (SELECT count(*) FROM sqlite_master)"
                                             " FROM pragma_application_id, pragma_user_version");
    if (!query_step(&query))
        return query_ok(&query, err);
    int64_t application = query_integer(&query);
    int64_t version = query_integer(&query);
    bool blank = !application && !version && !query_integer(&query);
    if (!blank && (application != APPLICATION_ID || version < 1))
        return error_set(err, "%s is another program's database; name another file with --db",
                         store->path);
    if (version > (int64_t)COUNT_OF(migrations))
        return error_set(err,
                         "%s has format %lld, from a newer benchreg; this one reads up to format "
                         "%zu, so upgrade it",
                         store->path, (long long)version, COUNT_OF(migrations));
    *format = (size_t)version;
    return true;
}

/* Always writes, so that a database which cannot take a result is refused before measuring. */
static bool migrate(struct store *store, struct error *err)
{
    size_t format = 0;
    bool ok = database_begin(store, err) && read_format(store, &format, err);
    for (; ok && format < COUNT_OF(migrations); format++)
        ok = execute(store, migrations[format], err);
    AUTO_FREE char *stamp = alloc_format("PRAGMA application_id = %d; PRAGMA user_version = %zu",
                                         APPLICATION_ID, format);
    return database_end(store, ok && execute(store, stamp, err), err);
}

static int wait_for_lock(void *unused, int attempts)
{
    (void)unused;
    /* At random, so that waiting writers do not all come back at once. */
    clock_sleep((double)(system_random_seed() % 40) / 1000);
    return attempts < (signals_received() ? 2 : LOCK_WAIT_S) * 50;
}

static bool attach(struct store *store, enum store_access access, struct error *err)
{
    /* A reader too must be able to roll back what a killed writer left. */
    int flags = SQLITE_OPEN_READWRITE | (access == STORE_WRITE ? SQLITE_OPEN_CREATE : 0);
    /* Behind "./", no name can be taken for a URI or for ":memory:". */
    AUTO_FREE char *path = path_join(".", store->path);
    int code = sqlite3_open_v2(path, &store->db, flags, NULL);
    if (code != SQLITE_OK)
        return explain(store, code, err);
    sqlite3_busy_handler(store->db, wait_for_lock, NULL);
    /* The default rollback journal stays: with WAL, a copied file can lack its last commits. */
    size_t format = 0;
    if (!read_format(store, &format, err) ||
        !execute(store, "PRAGMA synchronous = EXTRA; PRAGMA foreign_keys = ON", err))
        return false;
    return (access == STORE_READ && format == COUNT_OF(migrations)) || migrate(store, err);
}

struct store *store_open(const char *path, enum store_access access, struct error *err)
{
    struct store *store = alloc_zeroed(1, sizeof *store);
    store->path = alloc_string(path);
    if (attach(store, access, err))
        return store;
    store_close(store);
    return NULL;
}

void store_close(struct store *store)
{
    if (!store)
        return;
    sqlite3_close(store->db);
    free(store->path);
    free(store);
}

struct query query_prepare(struct store *store, const char *sql)
{
    struct query query = {.store = store};
    query.code = sqlite3_prepare_v2(store->db, sql, -1, &query.statement, NULL);
    return query;
}

void query_bind_text(struct query *query, const char *text)
{
    if (query->code == SQLITE_OK)
        query->code = sqlite3_bind_text(query->statement, ++query->next_parameter, text, -1,
                                        SQLITE_TRANSIENT); // NOLINT(performance-no-int-to-ptr)
}

void query_bind_integer(struct query *query, int64_t integer)
{
    if (query->code == SQLITE_OK)
        query->code = sqlite3_bind_int64(query->statement, ++query->next_parameter, integer);
}

void query_bind_real(struct query *query, double real)
{
    if (query->code == SQLITE_OK)
        query->code = sqlite3_bind_double(query->statement, ++query->next_parameter, real);
}

bool query_step(struct query *query)
{
    query->next_parameter = query->next_column = 0;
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

int64_t query_integer(struct query *query)
{
    return sqlite3_column_int64(query->statement, query->next_column++);
}

double query_real(struct query *query)
{
    return sqlite3_column_double(query->statement, query->next_column++);
}

bool query_ok(const struct query *query, struct error *err)
{
    return query->code == SQLITE_OK || explain(query->store, query->code, err);
}

void query_release(struct query *query)
{
    sqlite3_finalize(query->statement);
    query->statement = NULL;
}
