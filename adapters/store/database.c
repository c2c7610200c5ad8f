#include "adapters/store/database.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "adapters/os/clock.h"
#include "adapters/os/files.h"
#include "adapters/os/signals.h"
#include "adapters/store/store.h"

extern const char embedded_schema_4_sql[], embedded_schema_5_sql[];

/* The first makes OLDEST_FORMAT in an empty file, and each of the others the next format. */
static const char *const migrations[] = {embedded_schema_4_sql, embedded_schema_5_sql};

enum { OLDEST_FORMAT = 4, LATEST_FORMAT = OLDEST_FORMAT + COUNT_OF(migrations) - 1 };
enum { APPLICATION_ID = 0x42524547 /* "BREG" */, LOCK_WAIT_S = 60 };

static const char *or_another(const struct store *store, const char *advice)
{
    return store->access == STORE_PEEK ? "" : advice;
}

bool database_explain(const struct store *store, int code, struct error *err)
{
    error_set(err, "database %s: %s", store->path,
              code == sqlite3_errcode(store->db) ? sqlite3_errmsg(store->db)
                                                 : sqlite3_errstr(code));
    switch (code & 0xff) {
    case SQLITE_BUSY:
        return error_append(err, "; another program has held it for %d s", LOCK_WAIT_S);
    case SQLITE_CANTOPEN:
    case SQLITE_READONLY:
    case SQLITE_PERM:
        if (sqlite3_extended_errcode(store->db) == SQLITE_READONLY_ROLLBACK)
            return error_append(err, "; a write to it was cut short, which `benchreg history --db` "
                                     "undoes where the file and its journal are writable");
        return error_append(
            err, "%s",
            or_another(store, "; make it and its folder writable, or name another with --db"));
    case SQLITE_NOTADB:
    case SQLITE_CORRUPT:
        return error_append(err, "; it was left as it is: restore it%s",
                            or_another(store, ", or name another with --db"));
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
    return code == SQLITE_OK || database_explain(store, code, err);
}

static bool begin(struct store *store, const char *outermost, struct error *err)
{
    if (!store->depth++)
        return execute(store, outermost, err);
    if (sqlite3_get_autocommit(store->db))
        return error_set(err, "database %s: an earlier failure undid the work", store->path);
    AUTO_FREE char *sql = alloc_format("SAVEPOINT level%d", store->depth);
    return execute(store, sql, err);
}

/* IMMEDIATE, because SQLite does not wait for a lock when a reader turns into a writer. */
bool store_begin(struct store *store, struct error *err)
{
    return begin(store, "BEGIN IMMEDIATE", err);
}

bool store_begin_reading(struct store *store, struct error *err)
{
    return begin(store, "BEGIN", err);
}

bool store_end(struct store *store, bool ok, struct error *err)
{
    int level = store->depth--;
    AUTO_FREE char *release = alloc_format("RELEASE level%d", level);
    if (ok && execute(store, store->depth ? release : "COMMIT", err))
        return true;
    AUTO_FREE char *undo = alloc_format("ROLLBACK TO level%d; %s", level, release);
    sqlite3_exec(store->db, store->depth ? undo : "ROLLBACK", NULL, NULL, NULL);
    database_forget_measures(store);
    return false;
}

bool store_in_transaction(const struct store *store)
{
    return !sqlite3_get_autocommit(store->db);
}

int64_t database_last_id(const struct store *store)
{
    return sqlite3_last_insert_rowid(store->db);
}

int database_changed_rows(const struct store *store)
{
    return sqlite3_changes(store->db);
}

/* 0 for an empty file. */
static bool read_format(struct store *store, int *format, struct error *err)
{
    AUTO(query) query = query_prepare(store,
                                      "SELECT application_id, user_version,"
                                      " (SELECT count(*) FROM sqlite_master)"
                                      " FROM pragma_application_id, pragma_user_version",
                                      NULL);
    if (!query_step(&query))
        return query_ok(&query, err);
    int64_t application = query_integer(&query);
    int64_t version = query_integer(&query);
    bool blank = !application && !version && !query_integer(&query);
    if (!blank && (application != APPLICATION_ID || version < 1))
        return error_set(err, "%s is another program's database%s", store->path,
                         or_another(store, "; name another file with --db"));
    if (!blank && version < OLDEST_FORMAT)
        return error_set(err,
                         "%s has format %lld, from before benchreg's first release; open it once "
                         "with that release to bring it up to date, or move it aside",
                         store->path, (long long)version);
    if (version > LATEST_FORMAT)
        return error_set(err,
                         "%s has format %lld, from a newer benchreg; this one reads up to format "
                         "%d, so upgrade it",
                         store->path, (long long)version, LATEST_FORMAT);
    *format = (int)version;
    return true;
}

/* Always writes, so that a database which cannot take a result is refused before measuring. */
static bool migrate(struct store *store, struct error *err)
{
    int format = 0;
    bool ok = store_begin(store, err) && read_format(store, &format, err);
    for (int next = OLDEST_FORMAT; ok && next <= LATEST_FORMAT; next++)
        ok = next <= format || execute(store, migrations[next - OLDEST_FORMAT], err);
    AUTO_FREE char *stamp = alloc_format("PRAGMA application_id = %d; PRAGMA user_version = %d",
                                         APPLICATION_ID, LATEST_FORMAT);
    return store_end(store, ok && execute(store, stamp, err), err);
}

static int wait_for_lock(void *unused, int attempts)
{
    (void)unused;
    /* At random, so that waiting writers do not all come back at once. */
    clock_sleep((double)(system_random_seed() % 40) / 1000);
    return attempts < (signals_received() ? 2 : LOCK_WAIT_S) * 50;
}

static void disconnect(struct store *store)
{
    FOR_EACH (statement, store->idle, store->idle_count)
        sqlite3_finalize(*statement);
    store->idle_count = 0;
    sqlite3_close(store->db);
    store->db = NULL;
}

/* A NULL path is a private file, which SQLite removes on closing. */
static bool connect_to(struct store *store, const char *path, int flags, struct error *err)
{
    /* Behind "./", no name can be taken for a URI or for ":memory:". */
    AUTO_FREE char *name = path ? path_join(".", path) : alloc_string("");
    int code = sqlite3_open_v2(name, &store->db, flags | SQLITE_OPEN_NOMUTEX, NULL);
    if (code != SQLITE_OK)
        return database_explain(store, code, err);
    sqlite3_busy_handler(store->db, wait_for_lock, NULL);
    /* Someone else's file is only data: none of the SQL in it is run. */
    if (store->access == STORE_PEEK) {
        sqlite3_db_config(store->db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
        sqlite3_db_config(store->db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
        sqlite3_db_config(store->db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    }
    return true;
}

static bool copy_into(struct store *copy, const char *path, const struct store *store,
                      struct error *err)
{
    if (!connect_to(copy, path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, err))
        return false;
    sqlite3_backup *backup = sqlite3_backup_init(copy->db, "main", store->db, "main");
    int code = backup ? sqlite3_backup_step(backup, -1) : sqlite3_errcode(copy->db);
    sqlite3_backup_finish(backup);
    return code == SQLITE_DONE || database_explain(copy, code, err);
}

/* An old file that may not be changed is read through a migrated copy. */
static bool switch_to_private_copy(struct store *store, struct error *err)
{
    struct store copy = {.path = store->path, .access = store->access};
    bool ok = copy_into(&copy, NULL, store, err);
    disconnect(store);
    store->db = copy.db;
    return ok && migrate(store, err) && execute(store, "PRAGMA query_only = ON", err);
}

static bool attach(struct store *store, struct error *err)
{
    /* A reader too must be able to roll back what a killed writer left. */
    static const int flags[] = {[STORE_READ] = SQLITE_OPEN_READWRITE,
                                [STORE_WRITE] = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE,
                                [STORE_PEEK] = SQLITE_OPEN_READONLY};
    /* The default rollback journal stays: with WAL, a copied file can lack its last commits. */
    int format = 0;
    if (!connect_to(store, store->path, flags[store->access], err) ||
        !read_format(store, &format, err) ||
        !execute(store, "PRAGMA synchronous = EXTRA; PRAGMA foreign_keys = ON", err))
        return false;
    if (store->access == STORE_WRITE)
        return migrate(store, err);
    if (format == LATEST_FORMAT)
        return true;
    AUTO_FREE char *folder = path_parent(store->path);
    bool writable = !sqlite3_db_readonly(store->db, "main") && access(folder, W_OK) == 0;
    return writable ? migrate(store, err) : switch_to_private_copy(store, err);
}

bool store_recognise(const char *path)
{
    static const char magic[] = "SQLite format 3";
    char start[sizeof magic];
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false; /* a pipe's bytes can be read only once */
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    return fd >= 0 && read(fd, start, sizeof start) == (ssize_t)sizeof start &&
           memcmp(start, magic, sizeof magic) == 0;
}

struct store *store_open(const char *path, enum store_access access, struct error *err)
{
    struct store *store = alloc_zeroed(1, sizeof *store);
    store->path = alloc_string(path);
    store->access = access;
    if (attach(store, err))
        return store;
    store_close(store);
    return NULL;
}

struct store *store_open_scratch(struct error *err)
{
    struct store *store = alloc_zeroed(1, sizeof *store);
    store->path = alloc_string("in the temporary folder");
    store->access = STORE_PEEK; /* so that errors do not advise --db */
    if (connect_to(store, NULL, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, err) &&
        execute(store, "PRAGMA foreign_keys = ON", err) && migrate(store, err))
        return store;
    store_close(store);
    return NULL;
}

void store_await(const char *path)
{
    AUTO_FREE char *name = alloc_string(path);
    struct store store = {.path = name, .access = STORE_PEEK};
    struct error ignored;
    int format = 0;
    if (connect_to(&store, path, SQLITE_OPEN_READONLY, &ignored))
        read_format(&store, &format, &ignored);
    disconnect(&store);
}

void store_close(struct store *store)
{
    if (!store)
        return;
    disconnect(store);
    database_forget_measures(store);
    free(store->path);
    free(store);
}

const char *store_path(const struct store *store)
{
    return store->path;
}

bool store_snapshot(struct store *store, const char *path, struct error *err)
{
    AUTO_FREE char *id = system_unique_id();
    struct store copy = {.path = alloc_format("%s.%.8s.part", path, id), .access = STORE_PEEK};
    bool ok = copy_into(&copy, copy.path, store, err);
    disconnect(&copy);
    ok = ok && (rename(copy.path, path) == 0 || error_set_errno(err, "cannot write %s", path));
    if (!ok)
        unlink(copy.path);
    free(copy.path);
    return ok;
}

bool store_compact(struct store *store, struct error *err)
{
    return execute(store, "VACUUM", err);
}
