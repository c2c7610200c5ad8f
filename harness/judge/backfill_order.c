#include "harness/judge/backfill_order.h"

bool spacing_next(const bool *missing, size_t count, size_t *position)
{
    if (count && (missing[count - 1] || missing[0])) {
        *position = missing[count - 1] ? count - 1 : 0;
        return true;
    }
    size_t longest = 0;
    for (size_t i = 0, length = 0; i < count; i++) {
        length = missing[i] ? length + 1 : 0;
        if (length && length >= longest) {
            longest = length;
            *position = i - (length - 1) / 2;
        }
    }
    return longest > 0;
}
