#include "adapters/os/replacement.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "adapters/os/clock.h"
#include "adapters/os/files.h"

#define DESCRIPTORS "/proc/self/fd"
enum { MOST_LINKS = 40 };

static bool cannot_write(const struct replacement *replacement, struct error *err)
{
    return error_set_errno(err, "cannot write %s",
                           replacement->path ? replacement->path : "to standard output");
}

/* Where the file system allows it, the draft has no name, so a kill leaves nothing behind. */
static bool open_draft(struct replacement *replacement, const char *folder, mode_t mode)
{
    alloc_replace(&replacement->draft,
                  alloc_format("%s/.benchreg-%016" PRIx64 ".tmp", folder, system_random_seed()));
    int fd = folder_exists(DESCRIPTORS) ? open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, mode) : -1;
    if (fd < 0) {
        fd = open(replacement->draft, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode);
        replacement->named = fd >= 0;
    }
    if (fd < 0)
        return false;
    replacement->file = fdopen(fd, "w");
    if (!replacement->file)
        alloc_failed();
    return true;
}

/* Also to a file that is not there yet. NULL if they lead into /proc, as /dev/stdout does: whatever
 * is behind that, somebody has it open. */
static char *follow_links(const char *path)
{
    char *target = alloc_string(path);
    for (int hops = 0; hops < MOST_LINKS; hops++) {
        AUTO_FREE char *folder = path_parent(target);
        struct statfs disk;
        if (statfs(folder, &disk) == 0 && disk.f_type == PROC_SUPER_MAGIC)
            break;
        char next[PATH_MAX] = {0};
        if (readlink(target, next, sizeof next - 1) < 0)
            return target;
        alloc_replace(&target, path_join(folder, next));
    }
    free(target);
    return NULL;
}

static bool can_pass_for(int draft, const char *target, const struct stat *old)
{
    return old->st_nlink == 1 && getxattr(target, "system.posix_acl_access", NULL, 0) <= 0 &&
           fchown(draft, old->st_uid, old->st_gid) == 0 && fchmod(draft, old->st_mode & 07777) == 0;
}

bool replacement_begin(struct replacement *replacement, const char *path, struct error *err)
{
    *replacement = (struct replacement){.file = path ? NULL : stdout, .path = path};
    if (!path)
        return true;
    AUTO_FREE char *target = follow_links(path);
    struct stat old;
    bool exists = target && stat(target, &old) == 0;
    if (!target || (exists && !S_ISREG(old.st_mode))) {
        replacement->file = fopen(path, "ae"); /* the shell may have opened it with >> */
        return replacement->file || cannot_write(replacement, err);
    }
    replacement->target = alloc_string(target);
    AUTO_FREE char *folder = path_parent(target);
    if (!exists)
        return open_draft(replacement, folder, 0666) || cannot_write(replacement, err);
    bool beside = access(folder, W_OK) == 0;
    if (!open_draft(replacement, beside ? folder : path_of_temporaries(), 0600))
        return cannot_write(replacement, err);
    replacement->copies_back = !beside || !can_pass_for(fileno(replacement->file), target, &old);
    return true;
}

bool replacement_write(struct replacement *replacement, struct text *content, struct error *err)
{
    bool whole =
        fwrite(text_string(content), 1, content->length, replacement->file) == content->length;
    text_truncate(content, 0);
    return whole || cannot_write(replacement, err);
}

/* The room is claimed first, so that a full disk leaves the old content. */
static bool copy_back(const struct replacement *replacement, struct error *err)
{
    int draft = fileno(replacement->file);
    AUTO_CLOSE int fd = open(replacement->target, O_WRONLY | O_CLOEXEC);
    struct stat old;
    struct stat fresh;
    if (fd < 0 || fstat(fd, &old) != 0 || fstat(draft, &fresh) != 0)
        return cannot_write(replacement, err);
    int cause = fresh.st_size ? posix_fallocate(fd, 0, fresh.st_size) : 0;
    if (cause == ENOSPC || cause == EDQUOT || cause == EFBIG) {
        errno = ftruncate(fd, old.st_size) == 0 ? cause : errno;
        return cannot_write(replacement, err);
    }
    for (off_t done = 0; done < fresh.st_size;)
        if (TEMP_FAILURE_RETRY(sendfile(fd, draft, &done, 1 << 24)) <= 0)
            return cannot_write(replacement, err);
    return (ftruncate(fd, fresh.st_size) == 0 && (fsync(fd) == 0 || errno == EINVAL)) ||
           cannot_write(replacement, err);
}

bool replacement_finish(struct replacement *replacement, struct error *err)
{
    if (fflush(replacement->file) != 0)
        return cannot_write(replacement, err);
    if (!replacement->target)
        return true;
    if (replacement->copies_back)
        return copy_back(replacement, err);
    int fd = fileno(replacement->file);
    /* Else a power cut could leave an empty file under the new name. */
    if (fsync(fd) != 0 && errno != EINVAL)
        return cannot_write(replacement, err);
    AUTO_FREE char *unnamed = alloc_format(DESCRIPTORS "/%d", fd);
    if (!replacement->named)
        replacement->named =
            linkat(AT_FDCWD, unnamed, AT_FDCWD, replacement->draft, AT_SYMLINK_FOLLOW) == 0;
    if (!replacement->named)
        return cannot_write(replacement, err);
    /* A file that is mounted into a container is busy. */
    if (rename(replacement->draft, replacement->target) != 0)
        return errno == EBUSY ? copy_back(replacement, err) : cannot_write(replacement, err);
    replacement->named = false;
    return true;
}

bool file_replace(const char *path, const struct text *content, struct error *err)
{
    AUTO(replacement) replacement = {0};
    return replacement_begin(&replacement, path, err) &&
           (fwrite(text_string(content), 1, content->length, replacement.file) == content->length ||
            cannot_write(&replacement, err)) &&
           replacement_finish(&replacement, err);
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
