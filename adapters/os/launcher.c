#include "adapters/os/launcher.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "adapters/os/clock.h"
#include "adapters/os/files.h"
#include "adapters/os/launcher/protocol.h"
#include "adapters/os/signals.h"
#include "adapters/os/time_slices.h"

extern const char embedded_launcher_bin[];
extern const size_t embedded_launcher_bin_size;

enum { SOCKET, GATE, OUT, ERR, CHANNEL_COUNT };
enum { PIPE_BYTES = 1 << 20 };

struct launcher {
    pid_t pid;
    int channels[CHANNEL_COUNT];
    char *warning;
    const struct child_spec *spec;
    struct child_outcome *outcome;
    pid_t running; /* the child, or 0 */
    char *sought;  /* the latest program's name, and where it was looked for */
    char *found;
};

/* Moves a descriptor clear of the launcher's fixed ones, so that dup2() cannot close it. */
static bool make_way(int *fd)
{
    if (*fd >= LAUNCHER_FD_END)
        return true;
    AUTO_CLOSE int low = *fd;
    *fd = fcntl(low, F_DUPFD_CLOEXEC, LAUNCHER_FD_END);
    return *fd >= 0;
}

static void take_channels(const int ends[CHANNEL_COUNT])
{
    for (int i = 0; i < CHANNEL_COUNT; i++)
        dup2(ends[i], LAUNCHER_SOCKET + i);
}

/* In the vforked process. The pipe also works under an emulator, which shares no memory. */
__attribute__((noreturn)) static void execute_launcher(const int ends[CHANNEL_COUNT],
                                                       int exec_failure)
{
    take_channels(ends);
    int image = memfd_create("benchreg-launcher", MFD_CLOEXEC);
    if (image >= 0 && write(image, embedded_launcher_bin, embedded_launcher_bin_size) > 0)
        fexecve(image, (char *[]){"benchreg-launcher", NULL}, (char *[]){NULL});
    int cause = errno;
    _exit(write(exec_failure, &cause, sizeof cause) < 0 ? 2 : 1);
}

/* Every git command has a launcher, and copying our page tables for each would be a waste. Returns
 * its pid, or -1 with errno set. */
static pid_t start_small(const int ends[CHANNEL_COUNT])
{
    int exec_failure[2] = {-1, -1};
    pid_t pid = -1;
    if (pipe2(exec_failure, O_CLOEXEC) == 0 && make_way(&exec_failure[1]))
        pid = vfork(); // NOLINT(clang-analyzer-security.insecureAPI.vfork)
    if (pid == 0)
        execute_launcher(ends, exec_failure[1]); // NOLINT(clang-analyzer-unix.Vfork)
    int cause = errno;
    descriptor_close(&exec_failure[1]);
    if (pid > 0 && read(exec_failure[0], &cause, sizeof cause) > 0) {
        waitpid(pid, NULL, 0);
        pid = -1;
    }
    descriptor_close(&exec_failure[0]);
    errno = cause;
    return pid;
}

/* A copy of benchreg serves as it is. */
static pid_t start_large(const int ends[CHANNEL_COUNT])
{
    pid_t pid = fork();
    if (pid != 0)
        return pid;
    take_channels(ends);
    for (int fd = LAUNCHER_FD_END; fd < 1024; fd++)
        close(fd);
    launcher_serve();
    _exit(0);
}

static bool open_channels(int ours[CHANNEL_COUNT], int theirs[CHANNEL_COUNT])
{
    for (int i = 0; i < CHANNEL_COUNT; i++) {
        int pair[2];
        if (i == SOCKET ? socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) != 0
                        : pipe2(pair, O_CLOEXEC) != 0)
            return false;
        ours[i] = pair[i == GATE];
        theirs[i] = pair[i != GATE];
        if (!make_way(&theirs[i]))
            return false;
    }
    fcntl(ours[OUT], F_SETPIPE_SZ, PIPE_BYTES); /* so that a child seldom waits for us */
    return fcntl(ours[OUT], F_SETFL, O_NONBLOCK) == 0 && fcntl(ours[ERR], F_SETFL, O_NONBLOCK) == 0;
}

struct launcher *launcher_open(struct error *err)
{
    struct launcher *launcher = alloc_zeroed(1, sizeof *launcher);
    memset(launcher->channels, -1, sizeof launcher->channels);
    int theirs[CHANNEL_COUNT] = {-1, -1, -1, -1};
    sigset_t all;
    sigset_t usual;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &usual);
    bool ok = open_channels(launcher->channels, theirs);
    if (ok && (launcher->pid = start_small(theirs)) < 0) {
        launcher->warning = alloc_format("the small launcher cannot be executed here (%s), so "
                                         "max_rss never reads less than benchreg's own size",
                                         strerror(errno));
        ok = (launcher->pid = start_large(theirs)) > 0;
    }
    if (!ok)
        error_set_errno(err, "cannot start the launcher process");
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    FOR_EACH (fd, theirs, COUNT_OF(theirs))
        descriptor_close(fd);
    if (ok)
        return launcher;
    launcher_close(launcher);
    return NULL;
}

const char *launcher_warning(const struct launcher *launcher)
{
    return launcher->warning;
}

void launcher_close(struct launcher *launcher)
{
    if (!launcher)
        return;
    FOR_EACH (fd, launcher->channels, COUNT_OF(launcher->channels))
        descriptor_close(fd);
    if (launcher->pid > 0) {
        kill(launcher->pid, SIGTERM);
        TEMP_FAILURE_RETRY(waitpid(launcher->pid, NULL, 0));
    }
    FREE_EACH(launcher->warning, launcher->sought, launcher->found);
    free(launcher);
}

static void pack_string(struct text *message, const char *string)
{
    text_append_bytes(message, string ? string : "", string ? strlen(string) + 1 : 1);
}

/* As a shell does, it remembers the place, but only while no other program is run. */
static const char *find_program(struct launcher *launcher, const struct child_spec *spec)
{
    const char *search_path = string_list_value(spec->env, "PATH");
    char *sought = alloc_format("%s\n%s\n%s", spec->argv->items[0],
                                search_path ? search_path : "\n", string_or_empty(spec->cwd));
    if (!launcher->found || !string_equal(sought, launcher->sought))
        alloc_replace(&launcher->found,
                      path_find_program(spec->argv->items[0], search_path, spec->cwd));
    alloc_replace(&launcher->sought, sought);
    return launcher->found;
}

static bool send_request(struct launcher *launcher, const struct child_spec *spec)
{
    struct launch_request request = {
        .filter_bytes = spec->filter ? spec->filter->program.length : 0,
        .argument_count = spec->argv->count,
        .env_count = spec->env->count,
        .timeout_ns = (int64_t)(spec->timeout_s * 1e9),
        .cpu = spec->pinned ? spec->cpu : -1,
        .fixed_layout = spec->fixed_layout,
        .follow_tree = spec->follow_tree,
        .skip_queue_time = spec->skip_queue_time,
        .grace_ns = (int64_t)(spec->grace_s * 1e9),
        .spare_survivors = spec->spare_survivors,
    };
    AUTO(text) message = {0};
    text_append_bytes(&message, &request, sizeof request);
    if (spec->filter)
        text_append_bytes(&message, spec->filter->program.data, request.filter_bytes);
    /* A program that is not found is sent as "", which exec answers with ENOENT. */
    const char *program = find_program(launcher, spec);
    const char *paths[PATH_COUNT] = {program, spec->cwd, spec->stdin_path, spec->stdout_path,
                                     spec->stderr_path};
    FOR_EACH (path, paths, COUNT_OF(paths))
        pack_string(&message, *path);
    FOR_EACH (argument, spec->argv->items, spec->argv->count)
        pack_string(&message, *argument);
    FOR_EACH (variable, spec->env->items, spec->env->count)
        pack_string(&message, *variable);
    request.string_bytes = message.length - sizeof request - request.filter_bytes;
    memcpy(message.data, &request, sizeof request);
    return send(launcher->channels[SOCKET], message.data, message.length, MSG_NOSIGNAL) ==
           (ssize_t)message.length;
}

/* Reads once, and says whether there may be more. */
static bool drain(struct launcher *launcher, int channel)
{
    char chunk[65536];
    ssize_t got = read(launcher->channels[channel], chunk, sizeof chunk);
    if (got <= 0)
        return false;
    const struct child_spec *spec = launcher->spec;
    struct text *kept = channel == OUT ? &launcher->outcome->out : &launcher->outcome->err;
    size_t limit = spec->capture_limit ? spec->capture_limit : DEFAULT_CAPTURE_BYTES;
    if (kept->length / 2 > limit)
        text_keep_tail(kept, limit);
    text_append_bytes(kept, chunk, (size_t)got);
    if (spec->echo)
        fwrite(chunk, 1, (size_t)got, stderr);
    return (size_t)got == sizeof chunk;
}

static bool receive_reply(struct launcher *launcher, pid_t *held, struct error *err)
{
    struct launch_reply reply;
    struct iovec bytes = {&reply, sizeof reply};
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
    struct msghdr message = {.msg_iov = &bytes,
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    if (TEMP_FAILURE_RETRY(recvmsg(launcher->channels[SOCKET], &message,
                                   MSG_WAITALL | MSG_CMSG_CLOEXEC)) != (ssize_t)sizeof reply) {
        if (launcher->running)
            kill(-launcher->running, SIGKILL);
        return error_set(err, "the launcher process has died; did a command kill its parent?");
    }
    const struct cmsghdr *attachment = CMSG_FIRSTHDR(&message);
    if (attachment) {
        int listener;
        memcpy(&listener, CMSG_DATA(attachment), sizeof listener);
        launcher->spec->filter->adopt(launcher->spec->filter, listener);
    }
    *held = launcher->running = reply.held;
    if (!launcher->running) {
        launcher->outcome->report = reply.report;
        /* Bounded, because a spared survivor may go on writing. */
        for (int channel = OUT; channel <= ERR; channel++)
            for (int reads = 0; reads < 64 && drain(launcher, channel);)
                reads++;
    }
    return true;
}

static bool must_stop(const struct child_spec *spec)
{
    return signals_count() > (spec->tidies_up ? 1 : 0);
}

bool launcher_hold(struct launcher *launcher, const struct child_spec *spec,
                   struct child_outcome *outcome, pid_t *held, struct error *err)
{
    child_outcome_release(outcome);
    launcher->spec = spec;
    launcher->outcome = outcome;
    if (must_stop(spec))
        return error_set(err, "interrupted");
    if (!send_request(launcher, spec))
        return error_set_errno(err, "cannot reach the launcher process");
    return receive_reply(launcher, held, err);
}

bool launcher_release(struct launcher *launcher, struct error *err)
{
    return !launcher->running || write(launcher->channels[GATE], "", 1) == 1 ||
           error_set_errno(err, "cannot reach the launcher process");
}

bool launcher_has_ended(struct launcher *launcher, double wait_s)
{
    struct pollfd reply = {launcher->channels[SOCKET], POLLIN, 0};
    struct error ignored;
    pid_t held;
    if (launcher->running && poll(&reply, 1, (int)(wait_s * 1000)) > 0 &&
        !receive_reply(launcher, &held, &ignored))
        launcher->running = 0;
    return !launcher->running;
}

pid_t launcher_pid(const struct launcher *launcher)
{
    return launcher->pid;
}

static bool serve_channels(struct launcher *launcher, const struct pollfd *ready, struct error *err)
{
    if (ready[OUT].revents)
        drain(launcher, OUT);
    if (ready[ERR].revents)
        drain(launcher, ERR);
    pid_t held;
    return !ready[SOCKET].revents || receive_reply(launcher, &held, err);
}

/* False when no child is left to wait for. */
static bool list_channels(struct launcher *const *launchers, size_t count,
                          struct pollfd watched[][CHANNEL_COUNT])
{
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        any |= launchers[i]->running != 0;
        for (int channel = 0; channel < CHANNEL_COUNT; channel++) {
            bool wanted = launchers[i]->running && channel != GATE;
            watched[i][channel] =
                (struct pollfd){.fd = wanted ? launchers[i]->channels[channel] : -1, POLLIN};
        }
    }
    return any;
}

bool launchers_finish(struct launcher *const *launchers, size_t count,
                      const struct progress_timer *timer, struct error *err)
{
    AUTO(time_slices) slices = {0};
    FOR_EACH (each, launchers, count)
        if ((*each)->running && (*each)->spec->sliced &&
            !time_slices_add(&slices, (*each)->pid, (*each)->running, (*each)->outcome, err))
            return false;
    for (size_t i = 0; i < count; i++)
        if (!launcher_release(launchers[i], err))
            return false;

    bool stopping = false;
    double next_tick_s = timer ? clock_now_s() + timer->interval_s : INFINITY;
    struct pollfd watched[MOST_CHILDREN][CHANNEL_COUNT];
    while (list_channels(launchers, count, watched)) {
        /* Never for long: a signal may have come just before the call. */
        double due_s = fmin(next_tick_s, time_slices_advance(&slices));
        double wait_s = fmax(0, fmin(0.5, due_s - clock_now_s()));
        ppoll(watched[0], (nfds_t)count * CHANNEL_COUNT,
              &(struct timespec){.tv_nsec = (long)(wait_s * 1e9)}, NULL);
        for (size_t i = 0; i < count; i++) {
            if (!serve_channels(launchers[i], watched[i], err))
                return false;
            if (!launchers[i]->running)
                time_slices_note_end(&slices, launchers[i]->pid);
            if (launchers[i]->running && must_stop(launchers[i]->spec)) {
                time_slices_release(&slices);
                kill(launchers[i]->pid, SIGTERM);
                stopping = true;
            }
        }
        if (timer && clock_now_s() >= next_tick_s) {
            timer->tick(timer->context);
            next_tick_s +=
                timer->interval_s * (1 + floor((clock_now_s() - next_tick_s) / timer->interval_s));
        }
    }
    return !stopping || error_set(err, "interrupted");
}

bool launcher_run(struct launcher *launcher, const struct child_spec *spec,
                  struct child_outcome *outcome, struct error *err)
{
    pid_t held;
    return launcher_hold(launcher, spec, outcome, &held, err) &&
           launchers_finish(&launcher, 1, NULL, err);
}

bool child_run(const struct child_spec *spec, struct child_outcome *outcome, struct error *err)
{
    struct launcher *launcher = launcher_open(err);
    bool ran = launcher && launcher_run(launcher, spec, outcome, err);
    launcher_close(launcher);
    return ran;
}

/* The "user:password" of every URL. git shows it in some messages, as of a submodule's clone. */
static void blank_out_credentials(struct text *output)
{
    for (char *at = output->data; at && (at = strstr(at, "://"));) {
        at += strlen("://");
        const char *end = memrchr(at, '@', strcspn(at, "/ \n"));
        if (end)
            memset(at, '*', (size_t)(end - at));
    }
}

bool child_run_checked(const struct child_spec *spec, struct text *out, struct error *err)
{
    struct child_spec uncut = *spec;
    uncut.capture_limit = SIZE_MAX;
    AUTO(child_outcome) outcome = {0};
    if (!child_run(&uncut, &outcome, err))
        return false;
    if (!child_exited_with(&outcome, 0)) {
        /* Before it is quoted, because a quotation can start inside a URL. */
        blank_out_credentials(&outcome.out);
        blank_out_credentials(&outcome.err);
        AUTO_FREE char *end = child_describe_end(spec, &outcome);
        AUTO_FREE char *quoted = child_quote(&outcome);
        /* A hang says nothing about what was asked for. */
        return (outcome.report.timed_out ? error_refuse : error_set)(
            err, "%s %s%s", spec->argv->items[0], end, quoted);
    }
    if (out)
        text_append_bytes(out, outcome.out.data, outcome.out.length);
    return true;
}
