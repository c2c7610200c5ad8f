#include "adapters/os/machine_lock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "adapters/os/files.h"

const char *machine_lock_path(void)
{
    const char *named = getenv("BENCHREG_LOCK");
    if (string_equal(named, "none"))
        return NULL;
    /* Not /tmp, which a service may have to itself, nor /run/lock, which may be root's alone. */
    return named && *named ? named : "/dev/shm/benchreg.lock";
}

int machine_lock_open(const char *path, struct error *err)
{
    const int how = O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
    /* Under fs.protected_regular, O_CREAT alone is refused for another user's file. */
    mode_t mask = umask(0);
    int lock = open(path, how | O_CREAT | O_EXCL, 0666);
    umask(mask);
    if (lock < 0 && errno == EEXIST)
        lock = open(path, how);
    if (lock < 0)
        error_set_errno(err, "cannot open %s", path);
    return lock;
}

static bool is_ancestor(pid_t process)
{
    pid_t ancestor = getppid();
    while (ancestor > 1 && ancestor != process) {
        AUTO_FREE char *status = file_read_value("/proc/%d/status", ancestor);
        const char *parent = status ? strstr(status, "\nPPid:") : NULL;
        ancestor = parent ? (pid_t)strtol(parent + strlen("\nPPid:"), NULL, 10) : 0;
    }
    return ancestor == process;
}

/* A record lock and not flock(), because it names its holder, and no child inherits it. */
bool machine_lock_try(int lock, enum lock_use use, pid_t *holder, struct error *err)
{
    *holder = 0;
    struct flock range;
    do {
        range = (struct flock){.l_type = use == LOCK_TO_BUILD ? F_RDLCK : F_WRLCK};
        if (fcntl(lock, F_SETLK, &range) == 0)
            return true;
        if ((errno != EAGAIN && errno != EACCES) || fcntl(lock, F_GETLK, &range) != 0)
            return error_set_errno(err, "cannot lock %s", machine_lock_path());
    } while (range.l_type == F_UNLCK);
    *holder = range.l_pid <= 0 ? -1 : is_ancestor(range.l_pid) ? 0 : range.l_pid;
    return true;
}
