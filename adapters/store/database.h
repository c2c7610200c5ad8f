/* The SQLite file itself: opening, migrating, statements and transactions. Private to the store. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "core/error.h"

struct sqlite3;
struct sqlite3_stmt;

struct store {
    char *path;
    struct sqlite3 *db;
};

/* Bind, then step. After any failure the later calls do nothing, and query_ok() reports it. */
struct query {
    struct store *store;
    struct sqlite3_stmt *statement;
    int code;
    int next_parameter;
    int next_column;
};

struct query query_prepare(struct store *store, const char *sql);
void query_bind_text(struct query *query, const char *text);
void query_bind_integer(struct query *query, int64_t integer);
void query_bind_real(struct query *query, double real);
/* True if there is a row. After the last, the query can be bound again. */
bool query_step(struct query *query);
/* Each takes the row's next column. The text is borrowed until the next step. */
const char *query_text(struct query *query);
int64_t query_integer(struct query *query);
double query_real(struct query *query);
bool query_ok(const struct query *query, struct error *err);
void query_release(struct query *query);

/* The id of the row just inserted. */
int64_t database_last_id(const struct store *store);
bool database_begin(struct store *store, struct error *err);
/* Commits if `ok`, else rolls back. True if the work is safely stored. */
bool database_end(struct store *store, bool ok, struct error *err);
