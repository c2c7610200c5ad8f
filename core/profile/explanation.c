#include "core/profile/explanation.h"

#include <stdlib.h>

const char *const graph_kind_names[GRAPH_KIND_COUNT] = {"diff", "base", "head"};

const struct function_change *explanation_culprit(const struct explanation *explanation)
{
    FOR_EACH (change, explanation->changes, explanation->change_count)
        if (function_change_is_culprit(change))
            return change;
    return NULL;
}

double explanation_accounted(const struct explanation *explanation)
{
    double sum = 0;
    FOR_EACH (change, explanation->changes, explanation->change_count)
        sum += change->certain ? function_change_delta(change) : 0;
    return sum;
}

double explanation_blind_spot(const struct explanation *explanation)
{
    double most = 0;
    FOR_EACH (change, explanation->changes, explanation->change_count)
        if (!change->certain && function_change_delta(change) + change->margin > most)
            most = function_change_delta(change) + change->margin;
    return most;
}

void explanation_drop_changes(struct explanation *explanation)
{
    FOR_EACH (change, explanation->changes, explanation->change_count) {
        free(change->function);
        free(change->module);
        free(change->caller);
    }
    free(explanation->changes);
    explanation->changes = NULL;
    explanation->change_count = 0;
}

void explanation_release(struct explanation *explanation)
{
    explanation_drop_changes(explanation);
    free(explanation->machine);
    FREE_EACH(explanation->side, explanation->benchmark, explanation->metric, explanation->failure,
              explanation->source, explanation->event, explanation->unit);
    FOR_EACH (picture, explanation->pictures, GRAPH_KIND_COUNT)
        free(*picture);
    caveats_release(&explanation->caveats);
    string_list_release(&explanation->graphs);
    *explanation = (struct explanation){0};
}
