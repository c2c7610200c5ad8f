/* Which benchmarks may regress, as a flag or a commit's trailer words it: GLOB REASON. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct acceptance_rule {
    char *glob;
    char *reason; /* "" if none was given */
    char *commit; /* whose message has it; NULL for a flag */
};

struct acceptance_rules {
    struct acceptance_rule *items;
    size_t count;
};

/* A glob with spaces is in quotes. Returns NULL, and adds nothing, if there is no glob. */
struct acceptance_rule *acceptance_rules_add(struct acceptance_rules *rules, const char *words);
/* Adds one for each line that starts with "Benchreg-Accept:", wherever it stands: squashing a
 * branch leaves trailers in the middle. The subject stands in for a missing reason. */
void acceptance_rules_add_trailers(struct acceptance_rules *rules, const char *commit,
                                   const char *message);
/* A glob matches the benchmark's name, or if it has a colon, BENCHMARK:METRIC. */
bool acceptance_rule_covers(const struct acceptance_rule *rule, const char *benchmark,
                            const char *metric);
/* The first that does, or NULL. */
const struct acceptance_rule *acceptance_rules_find(const struct acceptance_rules *rules,
                                                    const char *benchmark, const char *metric);
void acceptance_rules_release(struct acceptance_rules *rules);

#define ACCEPTANCE_TRAILER "Benchreg-Accept"
