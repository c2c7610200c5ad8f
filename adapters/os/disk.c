#include "adapters/os/disk.h"

#include <errno.h>
#include <stdint.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "adapters/os/files.h"

/* A program that ran out of room removes what it had written, which frees a little again. */
static const uint64_t LEAST_FREE_BYTES = 8 << 20;
enum { LEAST_FREE_FILES = 16 };

static bool has_less_than(const char *path, uint64_t bytes, uint64_t files)
{
    struct statvfs disk;
    if (statvfs(path, &disk) != 0 || disk.f_flag & ST_RDONLY)
        return false;
    bool may_use_reserve = geteuid() == 0;
    uint64_t blocks = may_use_reserve ? disk.f_bfree : disk.f_bavail;
    /* A file system with no fixed number of blocks or of files reports 0. */
    return (disk.f_blocks && blocks * disk.f_frsize < bytes) ||
           (disk.f_files && disk.f_favail < files);
}

bool disk_is_full(const char *path)
{
    return has_less_than(path, LEAST_FREE_BYTES, LEAST_FREE_FILES);
}

static bool either_is_full(const char *folder)
{
    return disk_is_full(folder) || disk_is_full(path_of_temporaries());
}

bool disk_has_room(const char *folder)
{
    return !has_less_than(folder, 1, 1) && !has_less_than(path_of_temporaries(), 1, 1);
}

static bool complains(const struct text *words)
{
    const char *end = text_string(words) + words->length;
    for (const char *at = text_string(words); at < end; at += strlen(at) + 1)
        if (strcasestr(at, strerror(ENOSPC)) || strcasestr(at, strerror(EDQUOT)) ||
            strstr(at, "disk is full"))
            return true;
    return false;
}

bool disk_explains(const char *failure, const char *folder)
{
    AUTO(text) words = {0};
    text_append(&words, failure);
    return complains(&words) || either_is_full(folder);
}

bool disk_check(const struct child_outcome *outcome, const char *failure, const char *folder,
                bool had_room, struct error *err)
{
    bool full = either_is_full(folder);
    if (failure && (full || complains(&outcome->err) || complains(&outcome->out)))
        return error_refuse(err, DISK_FULL ": %s", failure);
    /* Many programs ignore a write that fails, and then do less work or leave a smaller file. */
    if (full && (complains(&outcome->err) || (had_room && !disk_has_room(folder))))
        return error_refuse(err, DISK_FULL ": there is no room left in %s or %s", folder,
                            path_of_temporaries());
    return true;
}
