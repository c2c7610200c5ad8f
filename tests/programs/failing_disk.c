/* Preloaded, it harms the Nth write or sync to a history: FAULT_AT is N, and FAULT is `kill`,
 * `full` (that one and all later writes) or `once`. It makes the file FAULT_MARK when it has
 * struck. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool strikes(int fd)
{
    static long seen;
    char link[64];
    char path[PATH_MAX] = "";
    (void)snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    const char *fault = getenv("FAULT");
    const char *at = getenv("FAULT_AT");
    const char *mark = getenv("FAULT_MARK");
    if (!fault || !at || !mark || readlink(link, path, sizeof path - 1) < 0 ||
        !strstr(path, "/history.db"))
        return false;
    long due = strtol(at, NULL, 10);
    bool lasting = strcmp(fault, "full") == 0;
    if (++seen < due || (seen > due && !lasting))
        return false;
    close(creat(mark, 0600));
    if (strcmp(fault, "kill") == 0)
        (void)raise(SIGKILL);
    errno = lasting ? ENOSPC : EIO;
    return true;
}

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

ssize_t pwrite64(int fd, const void *buf, size_t n, off64_t offset)
{
    return strikes(fd) ? -1 : REAL(pwrite64)(fd, buf, n, offset);
}

int fdatasync(int fildes)
{
    return strikes(fildes) ? -1 : REAL(fdatasync)(fildes);
}

int fsync(int fd)
{
    return strikes(fd) ? -1 : REAL(fsync)(fd);
}
