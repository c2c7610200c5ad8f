/* The stored comparisons whose two sides lie on a line of commits, as evidence about its steps. */
#pragma once

#include "adapters/store/store.h"
#include "core/history/step.h"
#include "core/history/watcher.h"
#include "core/run/threshold.h"
#include "harness/judge/steps.h"

struct step_evidence {
    struct runs runs;
    struct pair {
        const struct run *sides[2]; /* the older first */
        size_t commits[2];          /* their positions in the line */
    } * items;                      /* by the newer side's position */
    size_t count;
};

bool step_evidence_load(struct step_evidence *evidence, struct store *store,
                        const struct commit_line *line, struct error *err);
void step_evidence_release(struct step_evidence *evidence);

struct evidence_query {
    struct store *store;
    const struct commit_line *line;
    const struct series *series;
    const struct thresholds *thresholds;
    /* If set, it gets the comparisons whose rounds bear on a step, by any thresholds. */
    struct string_list *used;
};

/* How one side's benchmark is listed in `used`. The caller frees it. */
char *evidence_name(const char *run_id, const char *benchmark);

/* Confirms or refutes the series' sudden steps, which are in order. A comparison that confirms one
 * may narrow its range. */
bool step_evidence_confirm(const struct step_evidence *evidence, const struct evidence_query *query,
                           struct step *steps, size_t count, struct error *err);
/* Adds the steps that comparisons showed where the series starts, as after a rename, or where a
 * commit changed `build` or `env`. The series' own steps are those from `first` on. */
bool step_evidence_bridge(const struct step_evidence *evidence, const struct evidence_query *query,
                          const struct step_rules *rules, struct steps *steps, size_t first,
                          struct error *err);
/* As step_evidence_confirm(), from what `watch` found on the series' machine. It stores no
 * comparison, only that. */
void step_evidence_confirm_by_watch(const struct watch_findings *findings,
                                    const struct evidence_query *query, struct step *steps,
                                    size_t count);
