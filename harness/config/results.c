#include "harness/config/results.h"

#include <stdlib.h>

#include "core/run/results_source.h"
#include "harness/config/keys.h"
#include "harness/config/scalar.h"

bool read_results(const struct reader *reader, const struct node *value, void *field)
{
    struct results_source *source = field;
    free(source->file);
    *source = (struct results_source){0};
    if (value->kind == NODE_MAP) {
        source->declared = true;
        return keys_check(value, LEVEL_RESULTS, reader->err) &&
               keys_read(reader, value, LEVEL_RESULTS, source);
    }
    if (node_is_null(value) || (value->kind == NODE_SCALAR && scalar_is_off(value->text)))
        return true;
    source->declared = true;
    return read_choice(reader, value, &source->format);
}
