#include "adapters/os/replacement.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "adapters/os/clock.h"
#include "adapters/os/files.h"

#define DESCRIPTORS "/proc/self/fd"

static bool cannot_write(const struct replacement *replacement, struct error *err)
{
    return error_set_errno(err, "cannot write %s",
                           replacement->path ? replacement->path : "to standard output");
}

/* Where the file system allows it, the draft has no name, so a kill leaves nothing behind. */
static bool open_draft(struct replacement *replacement, const char *folder, const struct stat *old)
{
    replacement->draft =
        alloc_format("%s/.benchreg-%016" PRIx64 ".tmp", folder, system_random_seed());
    int fd = folder_exists(DESCRIPTORS) ? open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666) : -1;
    if (fd < 0) {
        fd = open(replacement->draft, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
        replacement->named = fd >= 0;
    }
    if (fd < 0)
        return false;
    if (old)
        (void)fchmod(fd, old->st_mode & 0777);
    replacement->file = fdopen(fd, "w");
    if (!replacement->file)
        alloc_failed();
    return true;
}

bool replacement_begin(struct replacement *replacement, const char *path, struct error *err)
{
    *replacement = (struct replacement){.file = path ? NULL : stdout, .path = path};
    if (!path)
        return true;
    /* /dev/stdout may lead to a file that the shell has open. */
    bool is_descriptor = string_starts_with(path, "/dev/") || string_starts_with(path, "/proc/");
    AUTO_FREE char *resolved = is_descriptor ? NULL : realpath(path, NULL);
    const char *target = resolved ? resolved : path;
    struct stat old;
    bool exists = lstat(target, &old) == 0;
    AUTO_FREE char *folder = path_parent(target);
    if (exists && (!S_ISREG(old.st_mode) || access(folder, W_OK) != 0)) {
        replacement->file = fopen(path, "we");
        return replacement->file || cannot_write(replacement, err);
    }
    replacement->target = alloc_string(target);
    return open_draft(replacement, folder, exists ? &old : NULL) || cannot_write(replacement, err);
}

bool replacement_write(struct replacement *replacement, struct text *content, struct error *err)
{
    bool whole =
        fwrite(text_string(content), 1, content->length, replacement->file) == content->length;
    text_truncate(content, 0);
    return whole || cannot_write(replacement, err);
}

bool replacement_finish(struct replacement *replacement, struct error *err)
{
    if (fflush(replacement->file) != 0)
        return cannot_write(replacement, err);
    if (!replacement->target)
        return true;
    int fd = fileno(replacement->file);
    /* Else a power cut could leave an empty file under the new name. */
    if (fsync(fd) != 0 && errno != EINVAL)
        return cannot_write(replacement, err);
    AUTO_FREE char *unnamed = alloc_format(DESCRIPTORS "/%d", fd);
    if (!replacement->named)
        replacement->named =
            linkat(AT_FDCWD, unnamed, AT_FDCWD, replacement->draft, AT_SYMLINK_FOLLOW) == 0;
    if (!replacement->named || rename(replacement->draft, replacement->target) != 0)
        return cannot_write(replacement, err);
    replacement->named = false;
    return true;
}

void replacement_release(struct replacement *replacement)
{
    if (replacement->file && replacement->path)
        (void)fclose(replacement->file);
    if (replacement->named)
        unlink(replacement->draft);
    free(replacement->draft);
    free(replacement->target);
    *replacement = (struct replacement){0};
}
