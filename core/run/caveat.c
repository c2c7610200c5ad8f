#include "core/run/caveat.h"

#include <stdlib.h>

#include "core/base/quotation.h"
#include "core/base/text.h"

void caveats_add(struct caveats *caveats, const char *kind, const char *format, ...)
{
    FORMATTED(given, format);
    AUTO_FREE char *message = quotation_removed(given);
    FOR_EACH (caveat, caveats->items, caveats->count)
        if (string_equal(caveat->kind, kind) && string_equal(caveat->message, message))
            return;
    *ARRAY_PUSH(caveats->items, caveats->count) =
        (struct caveat){alloc_string(kind), alloc_string(message)};
}

static void caveat_release(struct caveat *caveat)
{
    free(caveat->kind);
    free(caveat->message);
}

bool caveats_has(const struct caveats *caveats, const char *kind)
{
    FOR_EACH (caveat, caveats->items, caveats->count)
        if (string_equal(caveat->kind, kind))
            return true;
    return false;
}

void caveats_remove(struct caveats *caveats, const char *kind)
{
    size_t kept = 0;
    FOR_EACH (caveat, caveats->items, caveats->count) {
        if (string_equal(caveat->kind, kind))
            caveat_release(caveat);
        else
            caveats->items[kept++] = *caveat;
    }
    caveats->count = kept;
}

void caveats_release(struct caveats *caveats)
{
    FOR_EACH (caveat, caveats->items, caveats->count)
        caveat_release(caveat);
    free(caveats->items);
    *caveats = (struct caveats){0};
}
