#include "core/run/results_source.h"

#include <stddef.h>
#include <strings.h>

#define NAME(name, reader) name,
const char *const results_format_names[] = {"auto", RESULTS_FORMATS(NAME, RESULTS_OMIT) NULL};
const char *const direction_names[] = {"auto", "lower", "higher", NULL};

enum direction direction_named(const char *word)
{
    if (!strcasecmp(word, "lower") || !strcasecmp(word, "smaller"))
        return DIRECTION_LOWER;
    if (!strcasecmp(word, "higher") || !strcasecmp(word, "bigger"))
        return DIRECTION_HIGHER;
    return DIRECTION_UNKNOWN;
}
