#include "harness/judge/size_diff.h"

#include <math.h>
#include <string.h>

#include "core/base/intern.h"
#include "core/profile/size_profile.h"

/* Debug information, symbol tables and relocations grow with the code that they describe, and often
 * by more. They are a cause themselves only past this many times the change in code and data. */
enum { USUAL_FACTOR = 100, NEW_SECTION_FACTOR = 2 };

static int most_added_first(const void *left, const void *right)
{
    const struct section_change *a = left;
    const struct section_change *b = right;
    int order = ORDER(b->head - b->base, a->head - a->base);
    return order ? order : strcmp(a->name, b->name);
}

static void list_sections(const struct profile *base, const struct profile *head,
                          struct explanation *explanation)
{
    AUTO(intern_table) names = {0};
    AUTO_FREE struct section_change *all = NULL;
    size_t count = 0;
    const struct profile *sides[] = {base, head};
    FOR_EACH (side, sides, COUNT_OF(sides))
        FOR_EACH (node, (*side)->nodes, (*side)->node_count) {
            char *name = (*side)->functions[node->function].module;
            size_t number = intern_add(&names, TUPLE(name));
            struct section_change *section = number < count ? &all[number] : ARRAY_PUSH(all, count);
            section->name = name;
            *(side == sides ? &section->base : &section->head) += node->self;
        }
    SORT(all, count, most_added_first);
    double rounds = (double)explanation->rounds;
    FOR_EACH (section, all, count)
        if (section->base != section->head)
            *ARRAY_PUSH(explanation->sections, explanation->section_count) =
                (struct section_change){alloc_string(section->name), section->base / rounds,
                                        section->head / rounds};
}

/* Else every symbol would seem to have come or gone. */
static void compare_by_section(struct explanation *explanation)
{
    FOR_EACH (section, explanation->sections, explanation->section_count)
        *ARRAY_PUSH(explanation->changes, explanation->change_count) = (struct function_change){
            alloc_string(section->name), alloc_string(section->name), .base = section->base,
            .head = section->head, .certain = !string_equal(section->name, SIZE_PADDING)};
}

static bool is_cause(const struct function_change *change)
{
    return !string_equal(change->function, change->module) &&
           !string_equal(change->function, SIZE_PADDING);
}

/* Debug information counts as one, since an edit can bring a lesser section of it. */
static bool comes_or_goes(const struct explanation *explanation, const char *name)
{
    name = string_starts_with(name, ".debug_") ? ".debug_info" : name;
    FOR_EACH (section, explanation->sections, explanation->section_count)
        if (string_equal(section->name, name))
            return section->base == 0 || section->head == 0;
    return false;
}

static bool follows_from(const struct explanation *explanation,
                         const struct function_change *change, double causes)
{
    if (is_cause(change))
        return false;
    double factor = comes_or_goes(explanation, change->module) ? NEW_SECTION_FACTOR : USUAL_FACTOR;
    return string_equal(change->function, SIZE_PADDING) ||
           fabs(function_change_delta(change)) <= factor * causes;
}

static void keep_causes(struct explanation *explanation)
{
    double causes = 0;
    FOR_EACH (change, explanation->changes, explanation->change_count)
        causes += is_cause(change) ? fabs(function_change_delta(change)) : 0;
    size_t kept = 0;
    FOR_EACH (change, explanation->changes, explanation->change_count) {
        alloc_replace(&change->caller, NULL); /* that is its section, as its module is */
        if (change->certain && !follows_from(explanation, change, causes))
            explanation->changes[kept++] = *change;
        else
            FREE_EACH(change->function, change->module);
    }
    explanation->change_count = kept;
}

void size_diff_refine(const struct profile *base, const struct profile *head,
                      struct explanation *explanation)
{
    bool stripped = caveats_has(&head->caveats, CAVEAT_STRIPPED);
    bool alike = stripped == caveats_has(&base->caveats, CAVEAT_STRIPPED);
    if (!alike)
        explanation_drop_changes(explanation);
    list_sections(base, head, explanation);
    if (alike)
        keep_causes(explanation);
    else
        compare_by_section(explanation);
    const struct function_change *culprit = explanation_culprit(explanation);
    const char *nothing = explanation->section_count ? "no symbol accounts for the change in size"
                                                     : "no section or symbol changed in size";
    alloc_replace(&explanation->note, culprit ? NULL : alloc_string(nothing));
    if (culprit && alike && !stripped && string_starts_with(culprit->function, "[."))
        caveats_add(&explanation->caveats, CAVEAT_NO_SYMBOLS,
                    "%s is what no symbol covers, such as string literals and constants",
                    culprit->function);
}
