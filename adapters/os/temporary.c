#include "adapters/os/temporary.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "adapters/os/files.h"

#define PREFIX "benchreg-"
/* Only a folder that holds this is swept. It sorts last, so a removal that is cut short leaves it.
 * A lock, unlike a process id, means the same in every container that shares the folder.
 * adapters/slurm/task.sh makes one too. */
#define LOCK_NAME "~benchreg.lock"

bool temporary_make(struct temporary *temporary, struct error *err)
{
    const char *parent = path_of_temporaries();
    AUTO_FREE char *path = path_join(parent, PREFIX "XXXXXX");
    if (!mkdtemp(path))
        return error_set_errno(err, "cannot make a folder in %s (set TMPDIR to choose another)",
                               parent);
    temporary->path = alloc_string(path);
    /* It gets its name once it is locked. Where nothing can be locked, the folder is never swept.
     */
    AUTO_FREE char *draft = path_join(path, "lock");
    AUTO_FREE char *lock = path_join(path, LOCK_NAME);
    struct error ignored;
    if (file_try_lock(draft, &temporary->lock, &ignored))
        (void)rename(draft, lock);
    return true;
}

bool temporary_remove(struct temporary *temporary, struct error *err)
{
    if (!temporary->path)
        return true;
    descriptor_close(&temporary->lock); /* NFS cannot remove a file that is open */
    bool removed = tree_remove(temporary->path, err);
    alloc_replace(&temporary->path, NULL);
    return removed;
}

void temporary_release(struct temporary *temporary)
{
    struct error ignored;
    temporary_remove(temporary, &ignored);
}

static bool is_abandoned(const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0 || !S_ISDIR(status.st_mode) || status.st_uid != geteuid())
        return false;
    AUTO_FREE char *lock = path_join(path, LOCK_NAME);
    AUTO_CLOSE int fd = open(lock, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
    return fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) == 0;
}

void temporaries_sweep(void)
{
    AUTO(string_list) names = {0};
    folder_list(path_of_temporaries(), &names);
    FOR_EACH (name, names.items, names.count) {
        if (!string_starts_with(*name, PREFIX))
            continue;
        AUTO_FREE char *path = path_join(path_of_temporaries(), *name);
        struct error ignored; /* the next sweep tries again */
        if (is_abandoned(path))
            tree_remove(path, &ignored);
    }
}
