/* Why the tool could not work. What can fail returns false or NULL and fills one of these. */
#pragma once

#include <stdbool.h>

#include "core/base/alloc.h"

struct error {
    char message[4096]; /* what failed, on what, and what to do */
    bool refused; /* measuring would mislead or do harm, so no other commit would fare better */
    bool lasting; /* nor would a later try: the config has to change */
};

/* All return false, so that `return error_set(...)` reads naturally. */
bool error_set(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
/* The same, and marks it as a refusal. Adding context keeps that mark. */
bool error_refuse(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
/* A refusal that is lasting. */
bool error_refuse_config(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
/* Appends ": " and the text of errno, which it leaves as it was. */
bool error_set_errno(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
/* Puts the caller's context and ": " before the message. */
bool error_prefix(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
/* Adds to the end of the message; the caller supplies any separator. */
bool error_append(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
