/* The causes that explanations found, as the history keeps them. */
#pragma once

#include "adapters/store/store.h"

/* Gives those of the runs that are stored already the causes that their benchmarks now have. */
bool store_save_causes(struct store *store, const struct run *runs, size_t count,
                       struct error *err);

/* One metric's causes in one comparison of two commits. */
struct stored_answer {
    char *suite;
    char *machine;
    char *benchmark;
    char *commit; /* the head's */
    struct causes causes;
};

struct stored_answers {
    struct stored_answer *items;
    size_t count;
};

/* Those of clean runs, by the bytes of the benchmark's name, and then the latest first. */
bool store_list_answers(struct store *store, struct stored_answers *answers, struct error *err);
void stored_answers_release(struct stored_answers *answers);

/* For the store itself. `benchmark` is a row of that table. */
bool database_save_causes(struct store *store, int64_t benchmark, const struct causes *causes,
                          struct error *err);
bool database_load_causes(struct store *store, int64_t benchmark, struct causes *causes,
                          struct error *err);
