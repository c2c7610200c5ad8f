/* The SQLite file itself: opening, migrating, statements and transactions. Private to the store. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "adapters/store/store.h"
#include "core/base/error.h"

struct long_write_state;
struct sqlite3;
struct sqlite3_stmt;

struct store {
    char *path;
    enum store_access access;
    struct sqlite3 *db;
    int depth;                     /* of transactions */
    struct sqlite3_stmt *idle[32]; /* compiled statements, the last used last */
    size_t idle_count;
    struct measure **measures; /* the rows of that table that have been needed, by id */
    size_t measure_count;
    void *measure_tree;                  /* the same, by content, for tsearch() */
    struct long_write_state *long_write; /* or NULL */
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
void query_bind_bytes(struct query *query, const void *bytes, size_t size);
void query_bind_integer(struct query *query, int64_t integer);
void query_bind_real(struct query *query, double real);
/* True if there is a row. After the last, the query can be bound again. */
bool query_step(struct query *query);
/* Each takes the row's next column. The text is borrowed until the next step. */
const char *query_text(struct query *query);
/* For the caller to free; "" for NULL. */
char *query_copy(struct query *query);
/* Its position among `names`, or else `otherwise`. */
int query_word(struct query *query, const char *const *names, size_t count, int otherwise);
const void *query_bytes(struct query *query, size_t *size);
int64_t query_integer(struct query *query);
double query_real(struct query *query);
/* SQLite stores a NaN as NULL, which query_real() reads as 0. */
double query_real_or_nan(struct query *query);
bool query_ok(const struct query *query, struct error *err);
/* Runs a statement that gives no rows, and reports how it went. */
bool query_finish(struct query *query, struct error *err);
void query_release(struct query *query);

/* The id of the row just inserted. */
int64_t database_last_id(const struct store *store);
int database_changed_rows(const struct store *store);
/* Puts one of SQLite's codes into words, and returns false. */
bool database_explain(const struct store *store, int code, struct error *err);
void database_forget_measures(struct store *store);

/* Enters a benchmark, stored as `row`, in the index of points. */
bool database_index_benchmark(struct store *store, const struct run *run, int64_t run_row,
                              const struct benchmark *benchmark, int64_t row, struct error *err);
