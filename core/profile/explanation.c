#include "core/profile/explanation.h"

#include <math.h>
#include <stdlib.h>

/* Of the first function's change. One that moved less is no part of the answer. */
static const double WORTH_NAMING = 0.2;

const char *const cost_per_names[COST_PER_COUNT] = {"run", "request", "iteration"};
const char *const graph_kind_names[GRAPH_KIND_COUNT] = {"diff", "base", "head"};

struct answer explanation_answer(const struct explanation *explanation)
{
    struct answer answer = {0};
    double least = 0;
    for (size_t i = 0; i < explanation->change_count && answer.count < COUNT_OF(answer.items);
         i++) {
        const struct function_change *change = explanation_ranked(explanation, i);
        double moved = explanation_toward(explanation, function_change_delta(change));
        if (!change->certain || moved <= least)
            continue;
        if (!answer.count)
            least = WORTH_NAMING * moved;
        answer.items[answer.count++] = change;
    }
    return answer;
}

const struct function_change *explanation_culprit(const struct explanation *explanation)
{
    return explanation_answer(explanation).items[0];
}

const char *function_change_place(const struct function_change *change, unsigned *line)
{
    /* Before one in a system's header, or in a library. */
    FOR_EACH (own, change->lines, change->line_count) {
        *line = own->line;
        if (*own->file != '/')
            return own->file;
    }
    if (change->touched == IN_DIFF_YES && change->edited_file) {
        *line = change->edited_line;
        return change->edited_file;
    }
    *line = change->line_count ? change->lines->line : 0;
    return change->line_count ? change->lines->file : NULL;
}

struct cause explanation_cause(const struct explanation *explanation,
                               const struct function_change *change)
{
    double delta = function_change_delta(change);
    struct cause cause = {
        .metric = explanation->metric,
        .function = change->function,
        .caller = change->caller,
        .event = explanation->event,
        .unit = explanation->unit,
        .delta = delta,
        .change = explanation_whole(explanation) > 0 ? delta / explanation_whole(explanation) : NAN,
        .touched = change->touched,
        .touched_caller = change->touched_caller};
    cause.file = (char *)function_change_place(change, &cause.line);
    return cause;
}

double explanation_accounted(const struct explanation *explanation)
{
    double sum = 0;
    FOR_EACH (change, explanation->changes, explanation->change_count)
        sum += change->certain ? function_change_delta(change) : 0;
    return explanation_toward(explanation, sum);
}

double explanation_blind_spot(const struct explanation *explanation)
{
    double most = 0;
    FOR_EACH (change, explanation->changes, explanation->change_count)
        if (!change->certain)
            most = fmax(most, explanation_toward(explanation, function_change_delta(change)) +
                                  change->margin);
    return most;
}

void explanation_drop_changes(struct explanation *explanation)
{
    FOR_EACH (change, explanation->changes, explanation->change_count) {
        FOR_EACH (line, change->lines, change->line_count)
            FREE_EACH(line->file, line->source);
        FREE_EACH(change->function, change->module, change->caller, change->waits_in, change->lines,
                  change->touched_caller, change->edited_file);
    }
    free(explanation->changes);
    explanation->changes = NULL;
    explanation->change_count = 0;
    FOR_EACH (section, explanation->sections, explanation->section_count)
        free(section->name);
    free(explanation->sections);
    explanation->sections = NULL;
    explanation->section_count = 0;
}

void explanation_release(struct explanation *explanation)
{
    explanation_drop_changes(explanation);
    FREE_EACH(explanation->machine, explanation->side, explanation->benchmark, explanation->metric,
              explanation->failure, explanation->note, explanation->source, explanation->event,
              explanation->unit);
    FOR_EACH (picture, explanation->pictures, GRAPH_KIND_COUNT)
        free(*picture);
    caveats_release(&explanation->caveats);
    string_list_release(&explanation->also);
    string_list_release(&explanation->graphs);
    *explanation = (struct explanation){0};
}
