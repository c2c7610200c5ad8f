/* What the samplers share that have an instrumented program count for itself. */
#pragma once

#include "adapters/sampler/sampler.h"

enum { MOST_EXACT_METRICS = 3 };

struct exact_sampler;

struct exact_method {
    size_t size;               /* of its own struct, which starts with a struct exact_sampler */
    const char *const *events; /* the usual one first; ends in NULL */
    bool has_clock;            /* whose rate --freq sets */
    bool reads_while_running;  /* so it can profile a service */
    struct meter_metric metrics[MOST_EXACT_METRICS + 1];
    /* Before each run, unless there is a `wrap`: readies the emptied `folder`, and sets variables
     * in `env`. */
    bool (*prepare)(struct exact_sampler *sampler, struct error *err);
    /* After it: fills `run` and `totals`. */
    bool (*read)(struct exact_sampler *sampler, struct error *err);
    /* Optional: */
    void (*wrap)(struct exact_sampler *sampler, struct child_spec *spec); /* changes the argv */
    const char *(*advise)(const struct child_outcome *outcome);           /* as a sampler's */
    void (*release)(struct exact_sampler *sampler);
};

struct exact_sampler {
    struct sampler sampler;
    const struct sampler_kind *kind;
    const char *event; /* one of the method's */
    struct sampler_request request;
    char *folder;
    char *cwd;
    struct string_list env;

    /* Of the latest run: */
    char *program; /* as its command names it */
    pid_t child;
    uint64_t max_rss; /* 0 if that is not known */
    struct profile run;
    double totals[MOST_EXACT_METRICS]; /* of the method's metrics; NaN: this build has none */
    bool readable;
    struct error problem; /* why not */
};

bool exact_check(const struct sampler_kind *kind, const struct sampler_request *request,
                 struct error *err);
struct sampler *exact_open(const struct sampler_kind *kind, const struct sampler_request *request,
                           struct error *err);
