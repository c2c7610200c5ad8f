#include "core/base/error.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* Builds the message apart from `err`, because any piece may point into it. */
PRINTF_LIKE(3, 0)
static bool compose(struct error *err, const char *before, const char *format, va_list arguments,
                    const char *cause)
{
    int saved_errno = errno;
    AUTO_FREE char *middle = alloc_vformat(format, arguments);
    AUTO_FREE char *whole =
        alloc_format("%s%s%s%s", before, middle, cause ? ": " : "", cause ? cause : "");
    snprintf(err->message, sizeof err->message, "%s", whole);
    errno = saved_errno;
    return false;
}

#define COMPOSE(before, cause)                                                                     \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    compose(err, before, format, arguments, cause);                                                \
    va_end(arguments);                                                                             \
    return false

bool error_set(struct error *err, const char *format, ...)
{
    err->refused = err->lasting = false;
    COMPOSE("", NULL);
}

bool error_refuse(struct error *err, const char *format, ...)
{
    err->refused = true;
    err->lasting = false;
    COMPOSE("", NULL);
}

bool error_refuse_config(struct error *err, const char *format, ...)
{
    err->refused = err->lasting = true;
    COMPOSE("", NULL);
}

bool error_set_errno(struct error *err, const char *format, ...)
{
    err->refused = errno == ENOSPC || errno == EDQUOT;
    err->lasting = false;
    COMPOSE("", strerror(errno));
}

bool error_prefix(struct error *err, const char *format, ...)
{
    COMPOSE("", err->message);
}

bool error_append(struct error *err, const char *format, ...)
{
    COMPOSE(err->message, NULL);
}
