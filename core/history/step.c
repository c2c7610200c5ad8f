#include "core/history/step.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const step_kind_names[] = {"step", "creep"};

bool step_alerts(const struct step *step)
{
    return step->gated && step->matters && !step->provisional && !step->refuted && !step->accepted;
}

void step_accept(struct step *step, const char *reason, const char *commit)
{
    alloc_replace(&step->accepted, alloc_string(reason));
    alloc_replace(&step->accepted_at, alloc_string(commit));
}

void step_release(struct step *step)
{
    FREE_EACH(step->suite, step->machine, step->benchmark, step->metric, step->unit, step->commit,
              step->subject, step->good, step->bad, step->accepted, step->accepted_at);
    causes_release(&step->causes);
    *step = (struct step){0};
}

static int rank(const struct step *step)
{
    int standing = !step->matters ? 3 : !step->gated ? 2 : step->accepted || step->refuted;
    return 2 * standing + (step->verdict != VERDICT_REGRESSION);
}

/* A suspicion comes before a firm step only if it is much the larger. */
static double importance(const struct step *step)
{
    return (isnan(step->change) ? INFINITY : fabs(step->change)) / (step->provisional ? 4 : 1);
}

static int worse_first(const void *left, const void *right)
{
    const struct step *a = left;
    const struct step *b = right;
    if (rank(a) != rank(b))
        return rank(a) - rank(b);
    if (importance(a) != importance(b))
        return importance(a) > importance(b) ? -1 : 1;
    const char *names[][2] = {{a->suite, b->suite},
                              {a->benchmark, b->benchmark},
                              {a->metric, b->metric},
                              {a->machine, b->machine}};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(names[i][0], names[i][1]) != 0)
            return strverscmp(names[i][0], names[i][1]);
    return (a->point < b->point) - (a->point > b->point);
}

void steps_sort_worst_first(struct steps *steps)
{
    ARRAY_SORT(steps->items, steps->count, worse_first);
}

void steps_release(struct steps *steps)
{
    FOR_EACH (step, steps->items, steps->count)
        step_release(step);
    free(steps->items);
    string_list_release(&steps->metrics);
    *steps = (struct steps){0};
}
