#include "adapters/os/launcher/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "adapters/os/launcher/tree.h"

struct spawn {
    const struct launch *launch;
    struct launch_start *start;
};

int64_t spawn_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

bool spawn_send_reply(const struct launch_reply *reply, int attached_fd)
{
    struct iovec bytes = {(void *)reply, sizeof *reply};
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof attached_fd)] = {0};
    struct msghdr message = {.msg_iov = &bytes, .msg_iovlen = 1};
    if (attached_fd >= 0) {
        message.msg_control = control;
        message.msg_controllen = sizeof control;
        struct cmsghdr *header = (struct cmsghdr *)control;
        header->cmsg_len = CMSG_LEN(sizeof attached_fd);
        header->cmsg_level = SOL_SOCKET;
        header->cmsg_type = SCM_RIGHTS;
        memcpy(CMSG_DATA(header), &attached_fd, sizeof attached_fd);
    }
    return sendmsg(LAUNCHER_SOCKET, &message, MSG_NOSIGNAL) == (ssize_t)sizeof *reply;
}

static bool redirect_input(const char *path)
{
    /* Opening a named pipe would wait for a writer, where no timeout or signal can reach us. */
    int fd = open(*path ? path : "/dev/null", O_RDONLY | O_CLOEXEC | (*path ? O_NONBLOCK : 0));
    if (fd < 0 || (*path && (lseek(fd, 0, SEEK_SET) < 0 || fcntl(fd, F_SETFL, 0) != 0)))
        return false;
    return dup2(fd, STDIN_FILENO) >= 0;
}

static bool redirect_output(const char *path, int pipe_fd, int target)
{
    int fd = *path ? open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666) : pipe_fd;
    /* The pipe serves every run, and an earlier one may have left it non-blocking. */
    return fd >= 0 && dup2(fd, target) >= 0 && (*path || fcntl(target, F_SETFL, 0) == 0);
}

static int install_filter(const struct launch *launch)
{
    struct sock_fprog program = {
        (unsigned short)(launch->request.filter_bytes / sizeof(struct sock_filter)),
        launch->filter,
    };
    if (prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) != 0)
        return -1;
    return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER,
                        &program);
}

static void apply_wishes(const struct launch_request *request, struct child_report *report)
{
    if (request->cpu >= 0) {
        cpu_set_t one;
        CPU_ZERO(&one);
        CPU_SET((size_t)request->cpu, &one);
        if (sched_setaffinity(0, sizeof one, &one) != 0)
            report->pin_errno = errno;
    }
    if (request->fixed_layout &&
        personality((unsigned long)personality(0xffffffff) | ADDR_NO_RANDOMIZE) < 0)
        report->layout_errno = errno;
}

/* Returns only on failure, with the step that failed. */
static enum child_step become_command(const struct launch *launch, struct launch_start *start)
{
    char *const *paths = launch->paths;
    setpgid(0, 0);
    if (*paths[PATH_CWD] && chdir(paths[PATH_CWD]) != 0)
        return STEP_CWD;
    if (!redirect_input(paths[PATH_STDIN]))
        return STEP_STDIN;
    if (!redirect_output(paths[PATH_STDOUT], LAUNCHER_STDOUT, STDOUT_FILENO) ||
        !redirect_output(paths[PATH_STDERR], LAUNCHER_STDERR, STDERR_FILENO))
        return STEP_OUTPUT;
    apply_wishes(&launch->request, &start->report);
    int schedstat = launch->request.skip_queue_time ? -1 : tree_open_schedstat(getpid());
    int listener = -1;
    if (launch->request.filter_bytes && (listener = install_filter(launch)) < 0)
        return STEP_FILTER;

    char go;
    if (!spawn_send_reply(&(struct launch_reply){.held = getpid()}, listener) ||
        read(LAUNCHER_GATE, &go, 1) != 1)
        return STEP_FORK;
    /* Were benchreg killed now, our own copy would keep the exec waiting for an answer for ever. */
    if (listener >= 0)
        close(listener);

    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    start->queue_ns = tree_read_queue_ns(schedstat);
    getrusage(RUSAGE_SELF, &start->usage);
    start->time_ns = spawn_now_ns();
    execve(paths[PATH_PROGRAM], launch->argv, launch->env);
    return STEP_EXEC;
}

static int run_child(void *context)
{
    const struct spawn *spawn = context;
    spawn->start->report.failed_step = become_command(spawn->launch, spawn->start);
    spawn->start->report.step_errno = errno;
    _exit(127);
}

pid_t spawn_held(const struct launch *launch, struct launch_start *start)
{
    /* Sharing our memory until the exec, as posix_spawn does, saves a tenth of a tiny run. */
    static _Alignas(16) char stack[64 * 1024];
    static struct spawn spawn;
    spawn = (struct spawn){launch, start};
    return clone(run_child, stack + sizeof stack, CLONE_VM | CLONE_VFORK | SIGCHLD, &spawn);
}
