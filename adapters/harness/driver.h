/* A driver lists the inner benchmarks of one microbenchmark harness, and runs one of them for a
 * chosen number of iterations. core/run/harness_table.h lists the drivers. */
#pragma once

#include <stdint.h>

#include "adapters/os/child.h"
#include "core/base/error.h"
#include "core/run/harness_table.h"
#include "core/run/metric.h"

/* An inner benchmark, as one side has it. */
struct inner_benchmark {
    char *name;
    char *group;              /* its package, program or file, which tells equal names apart */
    char *id;                 /* as its harness knows it */
    struct string_list argv;  /* starts the harness */
    struct string_list env;   /* what that needs besides */
    char *cwd;                /* NULL: the benchmark's */
    bool is_copy;             /* its program has been copied to the host's folder */
    bool steered;             /* it takes no number of iterations, and needs the scripted clock */
    bool own_count;           /* nothing can choose that number */
    long clock_reads;         /* in one iteration, where that matters */
    struct string_list rates; /* its figures that the scripted time divides, */
    struct string_list inverse_rates; /* or multiplies */
    const char *caveat;               /* or NULL */
};

struct inner_benchmarks {
    struct inner_benchmark *items;
    size_t count;
};

/* Runs a driver's commands in one side's folder and environment. */
struct harness_host {
    /* `env` holds further variables, and may be NULL. It fails if the command could not be run. */
    bool (*run)(const struct harness_host *host, const struct string_list *argv,
                const struct string_list *env, struct child_outcome *outcome, struct error *err);
    /* Likewise, for one that links programs and copies them to `folder`. */
    bool (*link)(const struct harness_host *host, const struct string_list *argv,
                 const struct string_list *env, struct child_outcome *outcome, struct error *err);
    const struct string_list *env;
    const char *checkout; /* the side's tree if it is one of several, or NULL */
    const char *folder;   /* this side's own, for as long as its benchmarks are run */
    const char *payloads; /* the folder that `install` was given */
};

/* One run of an inner benchmark. */
struct inner_run {
    const struct inner_benchmark *benchmark;
    uint64_t count; /* of iterations: a power of two */
    double probe_s; /* for a driver's own trial runs: about the most to spend; else 0 */
    bool baseline;  /* do all that a run of `count` does, but with few iterations */
    bool counted;   /* a meter counts its work, and clocks mean nothing */
    bool serial; /* keep the runtime's own threads, such as a collector's, from running beside it */
    bool watches_threads;    /* for `parallel` in the report */
    const char *folder;      /* the run's own */
    const char *report_path; /* for the driver's own use; it does not exist before the run */
};

/* What the harness said of a run. */
struct inner_report {
    bool skipped;
    bool parallel;   /* the benchmark itself ran several threads at once */
    double timed;    /* the iterations that the times are of */
    double executed; /* all of them, warm-up included; 0 if that is not known */
    double wall_s;
    double cpu_s;            /* NaN if it reads no CPU clock */
    double queue_s;          /* likewise */
    struct readings figures; /* its others */
    struct string_list strings;
};

struct harness_driver {
    /* Or NULL. Writes what runs inside the harness to the folder, and adds the variables that load
     * it from there. */
    bool (*install)(const char *payloads, struct string_list *env, struct error *err);
    /* `words` are the user's command. Errors quote output only behind a QUOTATION_MARK. */
    bool (*list)(const struct harness_host *host, const struct string_list *words,
                 struct inner_benchmarks *found, struct error *err);
    /* Or NULL. Learns what else `command` needs to know of one that is to be measured. */
    bool (*probe)(const struct harness_host *host, struct inner_benchmark *benchmark,
                  struct error *err);
    /* Adds to the benchmark's argv, and to its variables. */
    void (*command)(const struct inner_run *run, struct string_list *argv, struct string_list *env);
    bool (*read)(const struct inner_run *run, const struct child_outcome *outcome,
                 struct inner_report *report, struct error *err);
    /* For a harness that is slow to start, or both NULL. With the variables that `serve` adds, its
     * command ends at once, and leaves a server at `path`, with the bytes of memory that this
     * takes in `path`.size; or no such file, if forks of it would not do. `request` gives the
     * command that has a fork of that server make a run. */
    void (*serve)(const char *path, size_t number, struct string_list *env);
    void (*request)(const struct inner_run *run, const char *path, struct string_list *argv);
    bool reads_no_cpu_clock;
    bool counts_vary; /* its runtime's instructions differ from run to run */
};

#define HARNESS_DECLARATION(name, driver) extern const struct harness_driver driver;
HARNESS_TABLE(HARNESS_DECLARATION)

enum { BASELINE_COUNT = 2 };

/* The whole command of a run. */
void inner_run_command(const struct harness_driver *driver, const struct inner_run *run,
                       struct string_list *argv, struct string_list *env);
void inner_benchmarks_release(struct inner_benchmarks *benchmarks);
void inner_report_release(struct inner_report *report);

/* The rest is for drivers. */

static inline uint64_t inner_run_count(const struct inner_run *run)
{
    return run->baseline ? BASELINE_COUNT : run->count;
}

/* The new one starts as `program` does, whose name and id are not read. */
struct inner_benchmark *inner_benchmarks_add(struct inner_benchmarks *benchmarks,
                                             const struct inner_benchmark *program,
                                             const char *name, const char *id);
void inner_report_add(struct inner_report *report, const char *name, const char *unit,
                      double value);
/* Runs the program with more arguments, which end in NULL. */
bool harness_run(const struct harness_host *host, const struct inner_benchmark *program,
                 const char *const *arguments, struct child_outcome *outcome, struct error *err);
/* An error that says what went wrong, and quotes the end of the output. */
bool harness_fail(const struct child_outcome *outcome, const char *what, struct error *err);
/* The position of `verb` if the words are those of `tool verb`, as in `go test`; else 0. */
size_t harness_find_verb(const struct string_list *words, const char *tool, const char *verb);
/* Runs a build tool, with `flags` after the word at `verb`. They make it start each program by
 * `sh CAPTURE`, which only notes the program, its folder and its arguments; with `copy`, it also
 * keeps the program. */
bool harness_capture(const struct harness_host *host, const struct string_list *words, size_t verb,
                     const struct string_list *flags, const struct string_list *env, bool copy,
                     struct inner_benchmarks *programs, struct error *err);
#define CAPTURE_SCRIPT "capture.sh"
/* A regular expression's text that matches only `literal`. */
void regex_append_literal(struct text *pattern, const char *literal, size_t length);
/* An `install` for the scripted clock. */
bool harness_install_clock(const char *payloads, struct string_list *env, struct error *err);
