/* One metric of one benchmark on one machine, commit by commit. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/run/run.h"

struct line_commit {
    char *hash;    /* or, if git does not know it, whatever its file called it */
    char *subject; /* "" if it is not known */
    char *date;    /* ISO 8601: git's commit date, else when it was first measured, else "" */
    bool in_git;
};

/* Oldest first, from the first commit that was measured. Those not measured are there too. */
struct commit_line {
    struct line_commit *items;
    size_t count;
    bool by_ancestry; /* false: git knew none of them, so stored parents and order decided */
    size_t left_out;  /* measured commits that are on another branch */
};

/* The position of the commit, or SIZE_MAX. It looks at each in turn. */
size_t commit_line_find(const struct commit_line *line, const char *hash);
void commit_line_release(struct commit_line *line);

struct line_tags {
    struct line_tag {
        size_t commit; /* its position in the commit line */
        char *name;
    } * items;
    size_t count;
};

void line_tags_release(struct line_tags *tags);

/* Where a commit was measured in several sittings, each number is the median of theirs. */
struct point {
    size_t commit; /* its position in the commit line */
    double value;  /* the median sample */
    double low;    /* the quartiles; equal to `value` where there is one sample */
    double high;
    uint32_t samples; /* in all sittings, before any pruning */
    uint32_t sittings;
    bool scaled;    /* a multiplexed counter's estimate */
    bool relinked;  /* measured over code layouts, and not as built */
    bool redefined; /* its commit changed the config's `build` or `env` */
};

enum { MOST_THINNED_SAMPLES = 4 };

/* Of a metric that has samples. */
struct point point_of(const struct metric *metric);
/* Of several at one commit. If any ran it as built, only those count: a binary's luck lasts for
 * many commits, and to average it away at some of them would look like noise. */
struct point point_of_sittings(const struct point *points, size_t count);
/* Sorts the samples, moves to the front the four at most that decide their point, and counts those:
 * the lower quartile, the one or two in the middle, and the upper quartile. */
size_t samples_thin(double *samples, size_t count);

/* A commit at which the benchmark failed, and never worked. */
struct gap {
    size_t commit;
    enum benchmark_status status;
};

struct series_key {
    char *suite;
    struct machine machine;
    char *benchmark;
    char *definition; /* the latest, if commits have changed `build` or `env` */
    char *metric;
    char *unit;
    char *meter;
    char *scope;
    bool higher_is_better;
    bool exact;
};

/* Of solo samples, from clean runs that were not throttled. */
struct series {
    struct series_key key;
    struct point *points; /* oldest first, one a commit, and at least one; all are finite */
    size_t count;
    struct gap *gaps; /* oldest first */
    size_t gap_count;
    bool current; /* it has a point at the latest commit at which its benchmark has any */
};

void series_key_copy(struct series_key *copy, const struct series_key *key);

struct series_list {
    struct series *items;
    size_t count;
};

/* The series that this solo metric of this benchmark would continue, or NULL. */
const struct series *series_list_find(const struct series_list *list,
                                      const struct benchmark *benchmark,
                                      const struct metric *metric);
void series_list_release(struct series_list *list);
