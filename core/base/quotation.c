#include "core/base/quotation.h"

#include <string.h>

#include "core/base/text.h"

char *quotation_removed(const char *message)
{
    if (!message)
        return NULL;
    struct text kept = {0};
    for (const char *mark; (mark = strstr(message, QUOTATION_MARK));) {
        text_append_bytes(&kept, message, (size_t)(mark - message));
        message = strchrnul(mark + 1, '\n');
    }
    text_append(&kept, message);
    return text_take(&kept);
}

char *quotation_removed_from_stored(const char *message)
{
    char *kept = quotation_removed(message);
    if (!kept)
        return NULL;
    /* "`COMMAND`: its output: WHY", or a file or "NAME failed" in the middle. */
    char *command_end = strstr(kept, "`: ");
    char *why = command_end ? strstr(command_end + strlen("`: "), ": ") : NULL;
    if (why) {
        *why = '\0';
        if (!string_ends_with(kept, " failed"))
            alloc_replace(&kept, alloc_format("%s could not be read", kept));
    }
    const char *capture_end = strstr(kept, "' in the output is not a plain number");
    if (capture_end)
        alloc_replace(
            &kept, alloc_format("%.*sthe match%s", (int)strcspn(kept, "'"), kept, capture_end + 1));
    return kept;
}
