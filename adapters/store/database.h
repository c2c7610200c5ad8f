/* The SQLite file itself: opening, migrating, statements and transactions. Private to the store. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "adapters/store/store.h"
#include "core/base/text.h"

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

/* The value of one `?`. SQLite stores a NULL text, and a NaN, as NULL. */
struct parameter {
    enum { PARAMETERS_END, PARAMETER_TEXT, PARAMETER_BLOB, PARAMETER_INTEGER, PARAMETER_REAL } type;
    union {
        const char *bytes;
        int64_t integer;
        double real;
    };
    size_t size; /* of a blob */
};

#define BIND(...) ((const struct parameter[]){__VA_ARGS__, {.type = PARAMETERS_END}})
#define TEXT(value)                                                                                \
    {                                                                                              \
        PARAMETER_TEXT, .bytes = (value)                                                           \
    }
#define TEXT_OR_EMPTY(value) TEXT(string_or_empty(value))
#define BLOB(value, length)                                                                        \
    {                                                                                              \
        PARAMETER_BLOB, .bytes = (value), .size = (length)                                         \
    }
#define INTEGER(value)                                                                             \
    {                                                                                              \
        PARAMETER_INTEGER, .integer = (int64_t)(value)                                             \
    }
#define REAL(value)                                                                                \
    {                                                                                              \
        PARAMETER_REAL, .real = (value)                                                            \
    }

/* After any failure the later calls do nothing, and query_ok() reports it. */
struct query {
    struct store *store;
    struct sqlite3_stmt *statement;
    int code;
    int next_column;
};

/* `parameters` are from BIND(), or NULL. */
struct query query_prepare(struct store *store, const char *sql,
                           const struct parameter *parameters);
/* True if there is a row. */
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
/* query_real() reads NULL as 0. */
double query_real_or_nan(struct query *query);
bool query_ok(const struct query *query, struct error *err);
void query_release(struct query *query);

/* Runs a statement that gives no rows. */
bool database_write(struct store *store, const char *sql, const struct parameter *parameters,
                    struct error *err);
/* Adds the first column of each row. */
bool database_list(struct store *store, const char *sql, const struct parameter *parameters,
                   struct string_list *list, struct error *err);
/* The id of the row just inserted. */
int64_t database_last_id(const struct store *store);
int database_changed_rows(const struct store *store);
/* Puts one of SQLite's codes into words, and returns false. */
bool database_explain(const struct store *store, int code, struct error *err);
void database_forget_measures(struct store *store);

/* Enters a benchmark, stored as `row`, in the index of points. */
bool database_index_benchmark(struct store *store, const struct run *run, int64_t run_row,
                              const struct benchmark *benchmark, int64_t row, struct error *err);
