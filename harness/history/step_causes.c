#include "harness/history/step_causes.h"

#include <string.h>

#include "core/base/text.h"

/* The only step that came in after one commit and by another, or NULL. */
static struct step *sole_step(const struct series *series, struct step *steps, size_t count,
                              size_t base, size_t head)
{
    struct step *found = NULL;
    FOR_EACH (step, steps, count) {
        size_t commit = series->points[step->point].commit;
        if (step->kind != STEP_SUDDEN || commit <= base || commit > head)
            continue;
        if (found && found->matters == step->matters)
            return NULL;
        found = found && found->matters ? found : step;
    }
    return found;
}

void steps_add_causes(const struct stored_answers *answers, const struct commit_line *line,
                      const struct series *series, struct step *steps, size_t count)
{
    const struct series_key *key = &series->key;
    AUTO_FREE size_t *spans = alloc_zeroed(count, sizeof *spans);
    size_t first = PARTITION_POINT(at, answers->count,
                                   strcmp(answers->items[at].benchmark, key->benchmark) < 0);
    for (size_t i = first;
         i < answers->count && string_equal(answers->items[i].benchmark, key->benchmark); i++) {
        const struct stored_answer *answer = &answers->items[i];
        const struct cause *chief = answer->causes.items;
        if (!string_equal(chief->metric, key->metric) || !string_equal(answer->suite, key->suite) ||
            !string_equal(answer->machine, key->machine.name))
            continue;
        size_t base = commit_line_find(line, chief->against);
        size_t head = commit_line_find(line, answer->commit);
        struct step *step = head == SIZE_MAX ? NULL : sole_step(series, steps, count, base, head);
        if (!step || step->refuted || (chief->delta > 0) != (step->verdict == VERDICT_REGRESSION) ||
            (step->causes.count && spans[step - steps] <= head - base))
            continue;
        spans[step - steps] = head - base;
        causes_release(&step->causes);
        causes_extend(&step->causes, &answer->causes);
    }
}
