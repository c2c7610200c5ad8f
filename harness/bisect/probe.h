/* One fresh comparison of two commits among many. Nothing of it is stored. */
#pragma once

#include "harness/profile/explain.h"

struct probe_request {
    const struct config *config;
    const char *repository;
    const char *base; /* NULL: the head is measured alone, and not judged */
    const char *head;
    const bool *chosen; /* as in a sitting */
};

struct probe {
    struct result result; /* empty if a side does not build */
    char *subject;        /* the head's */
    const char *unbuilt;  /* that side: the request's own string */
    char *failure;
    bool timed_out;
};

bool probe_run(struct measure_context *context, const struct probe_request *request,
               struct probe *probe, struct error *err);
void probe_release(struct probe *probe);
/* Explains what moved in a probe's result, with the builds of its two commits. Where those cannot
 * be had, that is a warning. */
void probe_explain(struct measure_context *context, const struct config *config,
                   const struct explain_request *request, struct result *result);

/* A suite of one benchmark, which is measured for the sake of one metric. It borrows from the
 * config that it was cut from, and must not be moved. */
struct single_config {
    struct config config;
    struct benchmark_config benchmark;
};

/* Lifts the gates on all that `seen` measured, and sets one on `metric`, which may be NULL. The
 * budget, and any fixed number of runs, grow `effort` times. */
void single_config_init(struct single_config *single, const struct config *config,
                        const struct benchmark *seen, const char *metric, double threshold,
                        unsigned effort);
void single_config_release(struct single_config *single);

/* The position of the benchmark in the config, or the number of its benchmarks. */
size_t benchmark_position(const struct config *config, const char *name);
