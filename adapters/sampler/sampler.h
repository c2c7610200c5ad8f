/* A sampler is a meter that also yields a profile. */
#pragma once

#include "adapters/meter/meter.h"
#include "adapters/sampler/sample_window.h"
#include "core/profile/profile.h"
#include "core/run/custom_metric.h"

enum call_graph { CALL_GRAPH_AUTO, CALL_GRAPH_FP, CALL_GRAPH_DWARF };

struct sampler_request {
    const char *event; /* NULL: the sampler's choice */
    int frequency_hz;  /* 0: likewise */
    enum call_graph call_graph;
    size_t max_stack;       /* the innermost frames that are kept; 0: up to the sampler's limit */
    bool without_addresses; /* spares reading the source lines, which is slow for a large program */
    bool native;            /* an interpreter's own functions, in place of its script's */
    bool shows_libraries;   /* else what a script's standard library costs goes to its caller */
    const char *folder;     /* an empty one for the sampler's own files */
    const struct custom_metric *metrics; /* an exact sampler reads those that count calls */
    size_t metric_count;
    const char *file; /* for the size sampler: where that of the first of `metrics` is */
    struct sample_window *window; /* NULL: the whole run */
    /* If it serves as a meter, of which no profile is taken: where its doubts go. Else NULL. */
    struct caveats *meter_caveats;
};

/* The first member of each sampler's own struct. Closing the meter closes the sampler. A sampler
 * whose counts are exact gives them as the meter's readings too, so that they can be gated. */
struct sampler {
    struct meter meter;
    /* After each run's `collect`: adds that run to the profile. If the run left nothing to read,
     * the error says how to build or run the program so that it does. */
    bool (*take_profile)(struct sampler *sampler, struct profile *profile, struct error *err);
    /* Optional: what to do about a run that failed because of the sampler; else NULL. */
    const char *(*advise)(const struct child_outcome *outcome);
};

struct sampler_kind {
    const char *name;
    /* Whether it can work here, as far as can be told before a run; if not, the error says why. */
    bool (*check)(const struct sampler_kind *kind, const struct sampler_request *request,
                  struct error *err);
    struct sampler *(*open)(const struct sampler_kind *kind, const struct sampler_request *request,
                            struct error *err);
    /* NULL if it interrupts an unprepared program as that uses the CPU. Only then does a profile
     * stay true when the CPU is shared. */
    const struct exact_method *exact;
    const struct meter_metric *metrics; /* an exact one's readings, up to one with no name */
    /* Optional: says where the program writes, which it does in warm-ups and hooks too. */
    const char *output_variable;
};

/* Each NAME is a NAME_sampler, in NAME.c. The best comes first. */
#define SAMPLERS(ROW)                                                                              \
    ROW(perf) ROW(timer) ROW(wait) ROW(heap) ROW(calls) ROW(llvm) ROW(ghc) ROW(cachegrind) ROW(size)
#define SAMPLER_DECLARE(name) extern const struct sampler_kind name##_sampler;
SAMPLERS(SAMPLER_DECLARE)

/* Whether it samples a program as that uses the CPU, and so may share the CPU with another side. */
static inline bool sampler_interrupts(const struct sampler_kind *kind)
{
    return !kind->exact && kind != &wait_sampler;
}
