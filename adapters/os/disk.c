#include "adapters/os/disk.h"

#include <errno.h>
#include <stdint.h>
#include <string.h>
#include <sys/statvfs.h>

#include "adapters/os/files.h"

/* A program that ran out of room removes what it had written, which frees a little again. */
static const uint64_t LEAST_FREE_BYTES = 8 << 20;
enum { LEAST_FREE_FILES = 16 };

bool disk_is_full(const char *path)
{
    struct statvfs disk;
    if (statvfs(path, &disk) != 0)
        return false;
    /* A file system with no fixed number of blocks or of files reports 0. */
    return (disk.f_blocks && (uint64_t)disk.f_bavail * disk.f_frsize < LEAST_FREE_BYTES) ||
           (disk.f_files && disk.f_favail < LEAST_FREE_FILES);
}

bool disk_explains(const char *failure, const char *folder)
{
    return strcasestr(failure, strerror(ENOSPC)) || strcasestr(failure, strerror(EDQUOT)) ||
           disk_is_full(folder) || disk_is_full(path_of_temporaries());
}
