/* What a reader found in one file: a row for each value, in our units. A row takes 16 bytes, so
 * that a long history can be checked whole before any of it becomes runs. */
#pragma once

#include "adapters/formats/results/distinct_names.h"
#include "core/base/error.h"
#include "core/base/intern.h"
#include "core/history/series.h"
#include "core/run/units.h"

enum { IMPORT_MOST_NAME_BYTES = 4096, IMPORT_MOST_METRICS = 1000 /* of one benchmark */ };

/* What the user adds to the file. Zeroed, nothing. */
struct import_options {
    int format;
    const char *encoding;
    char decimal_mark;
    int expect_exit;
    const char *suite; /* these two are for rows that name none */
    const char *machine;
    bool has_commit;                    /* there is one for rows that name none */
    const char *name;                   /* replaces that of the file's only benchmark */
    const char *fallback_name;          /* for a format that has none */
    const char *path;                   /* which that name is short for */
    struct distinct_names *other_files; /* the results of this import's earlier files */
    enum direction better;              /* where the file does not say */
    /* Globs of metrics, or of benchmarks, that go this way whatever the file says. */
    struct string_list forced[DIRECTION_COUNT];
};

/* In what follows, a string that is not known is NULL on the way in, and "" once in the table. */

/* Rows with one origin make one run. */
struct import_origin {
    const char *suite;
    const char *machine;
    const char *commit;
    const char *subject;
    const char *started;
    bool dirty;
    /* From benchreg's own export. Rows with an id are taken as they are, units too. */
    const char *id;
    const char *sitting;
    const char *role;
    const char *side;
    const char *fingerprint;
    int64_t order;
    size_t commit_number; /* the table's own */
};

/* All that a row says but its value. */
struct import_entry {
    const char *benchmark;
    const char *command;
    enum benchmark_status outcome; /* if that is not ok, only `reason` matters besides */
    const char *metric;
    const char *unit;
    enum direction direction; /* if the file or its format says */
    bool undirected;          /* its format knows that the unit tells no direction */
    bool exact;
    enum metric_status status; /* a value that is not finite is missing too */
    const char *reason;
    double uncounted_share;
    /* Values with one name are one result's samples, unless one of these tells them apart: */
    const char *result;  /* which of the file's results of that name it is */
    const char *variant; /* what it was run with, even in another file; NULL if rows just pool */
    size_t record;       /* from 1: the line or row, which has each metric only once */
    /* From benchreg's own export: */
    const char *meter;
    const char *scope;
    const char *definition;
    const char *caveats; /* their kinds, between spaces */
    enum round_mode mode;
};

struct import_kind {
    struct import_entry entry;
    struct unit unit;
    bool verbatim; /* it is from benchreg's own export, and joins no series' unit */
    size_t benchmark_number;
    size_t series_number;
};

/* One metric of one benchmark, in one suite on one machine. */
struct import_series {
    char *unit; /* as the history spells it, else as its first value does; NULL until then */
    enum direction stated;
    enum direction recalled;
};

struct import_row {
    uint32_t origin;
    uint32_t kind;
    double value;
};

struct import_table {
    const struct import_options *options;
    const char *format;       /* for people to read */
    struct string_list notes; /* what the user should be told */
    struct import_row *rows;
    size_t row_count;
    size_t missing_count;
    char *repository; /* its address, unchecked, if the file gives one */
    char *renamed;    /* the name that options->name replaced */
    struct distinct_names results;
    struct distinct_names record_metrics;
    size_t record;
    size_t earlier_results; /* how many of options->other_files are not this file's */
    /* Each array has an item for each tuple of the table before it. */
    struct intern_table origin_table;
    struct import_origin *origins;
    struct intern_table kind_table;
    struct import_kind *kinds;
    struct intern_table series_table;
    struct import_series *series;
    struct intern_table benchmark_table;
    size_t *metric_counts;
    struct intern_table metric_table;
    struct intern_table commits;
};

/* `origin` may be NULL. It refuses a unit or a direction at odds with the series so far. */
bool import_table_add(struct import_table *table, const struct import_origin *origin,
                      const struct import_entry *entry, double value, struct error *err);
/* For a line that may be a result, but cannot be read as one. `name` may be NULL. */
void import_table_note_unread(struct import_table *table, size_t line, const char *name);
/* If the table continues this imported series: refuses another unit, and remembers its direction.
 */
bool import_table_recall(struct import_table *table, const struct series_key *stored,
                         struct error *err);
/* By the user, the file, the history, and then the unit and name. */
enum direction import_table_direction(const struct import_table *table,
                                      const struct import_kind *kind);
void import_table_release(struct import_table *table);
