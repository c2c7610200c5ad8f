#include "adapters/os/own_files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "adapters/os/files.h"

static const char DIGITS[] = "0123456789";

/* A coarser time would give two copies that start together the same name. */
static bool has_fine_time(const char *digits)
{
    time_t now = time(NULL);
    struct tm utc;
    struct tm local;
    const struct {
        const struct tm *time;
        size_t digits; /* with milliseconds */
    } clocks[] = {{gmtime_r(&now, &utc), 17}, {localtime_r(&now, &local), 17}, {NULL, 13}};
    FOR_EACH (clock, clocks, COUNT_OF(clocks)) {
        char start[32];
        if (clock->time)
            strftime(start, sizeof start, "%Y%m%d", clock->time);
        else
            snprintf(start, sizeof start, "%lld", (long long)now / 10000);
        const char *found = strstr(digits, start);
        if (found && strlen(found) >= clock->digits)
            return true;
    }
    return false;
}

bool own_file_is_named(const char *path, pid_t thread)
{
    AUTO(text) digits = {0};
    for (const char *at = strrchr(path, '/'); at && (at = strpbrk(at, DIGITS));) {
        size_t length = strspn(at, DIGITS);
        pid_t number = length < 8 && *at != '0' ? (pid_t)strtol(at, NULL, 10) : 0;
        pid_t session = number ? getsid(number) : -1;
        if (session > 0 && session == getsid(thread))
            return true;
        text_append_bytes(&digits, at, length);
        at += length;
    }
    return digits.length && has_fine_time(digits.data);
}

/* Whether `path` is `own`, or lies under it, but for the numbers in its last part. */
static bool is_alike(const char *own, const char *path)
{
    size_t folder = (size_t)(strrchr(own, '/') - own);
    if (strncmp(own, path, folder) != 0)
        return false;
    for (own += folder, path += folder; *own;) {
        size_t ours = strspn(own, DIGITS);
        size_t theirs = strspn(path, DIGITS);
        if (ours ? !theirs : *own != *path)
            return false;
        own += ours ? ours : 1;
        path += ours ? theirs : 1;
    }
    return !*path || *path == '/';
}

static bool has_own_twin(const struct footprint *other, const char *own)
{
    bool alike = false;
    FOR_EACH (theirs, other->own_files.items, other->own_files.count) {
        if (string_equal(*theirs, own))
            return false;
        alike |= is_alike(own, *theirs);
    }
    return alike;
}

bool own_files_excuse(const struct footprint *writer, const struct footprint *other,
                      const char *written)
{
    FOR_EACH (own, writer->own_files.items, writer->own_files.count) {
        bool made_folder = string_starts_with(*own, written) && (*own)[strlen(written)] == '/' &&
                           !footprint_has(other, TOUCH_WRITE, written);
        if ((made_folder || is_alike(*own, written)) && has_own_twin(other, *own))
            return true;
    }
    return false;
}
