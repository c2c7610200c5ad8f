#include "adapters/os/traced_calls.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <netinet/in.h>
#include <seccomp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <unistd.h>

#include "adapters/os/files.h"
#include "adapters/os/interpreter.h"
#include "adapters/os/own_files.h"

enum effect {
    LOOKS,
    EXECUTES,
    REPLACES, /* makes, renames or removes the name itself, also if that is a link */
    REWRITES,
    CHANGES_STATUS,
    MAKES_FOLDER,
    OPENS,     /* the flags follow the path */
    OPENS_HOW, /* a pointer to the flags follows the path */
    LOCKS,
    ADDRESSES, /* `argument` is a socket address, and its length follows */
    MAKES_SOCKET,
    USES_IPC_KEY,
    USES_QUEUE,
    HIDES_CALLS,
};

/* A call with two paths has two rows. With `at`, a folder's descriptor comes before the path. */
static const struct watched_call {
    const char *name;
    enum effect effect;
    unsigned argument;
    bool at;
} watched_calls[] = {
    {"openat", OPENS, 1, true},
    {"newfstatat", LOOKS, 1, true},
    {"statx", LOOKS, 1, true},
    {"fstatat64", LOOKS, 1, true},
    {"open", OPENS, 0, false},
    {"openat2", OPENS_HOW, 1, true},
    {"stat", LOOKS, 0, false},
    {"stat64", LOOKS, 0, false},
    {"lstat", LOOKS, 0, false},
    {"lstat64", LOOKS, 0, false},
    {"access", LOOKS, 0, false},
    {"faccessat", LOOKS, 1, true},
    {"faccessat2", LOOKS, 1, true},
    {"execve", EXECUTES, 0, false},
    {"execveat", EXECUTES, 1, true},
    {"chdir", LOOKS, 0, false},
    {"creat", REWRITES, 0, false},
    {"truncate", REWRITES, 0, false},
    {"truncate64", REWRITES, 0, false},
    {"unlink", REPLACES, 0, false},
    {"unlinkat", REPLACES, 1, true},
    {"rmdir", REPLACES, 0, false},
    {"mkdir", MAKES_FOLDER, 0, false},
    {"mkdirat", MAKES_FOLDER, 1, true},
    {"mknod", REPLACES, 0, false},
    {"mknodat", REPLACES, 1, true},
    {"rename", REPLACES, 0, false},
    {"rename", REPLACES, 1, false},
    {"renameat", REPLACES, 1, true},
    {"renameat", REPLACES, 3, true},
    {"renameat2", REPLACES, 1, true},
    {"renameat2", REPLACES, 3, true},
    {"link", LOOKS, 0, false},
    {"link", REPLACES, 1, false},
    {"linkat", LOOKS, 1, true},
    {"linkat", REPLACES, 3, true},
    {"symlink", REPLACES, 1, false},
    {"symlinkat", REPLACES, 2, true},
    {"chmod", CHANGES_STATUS, 0, false},
    {"fchmodat", CHANGES_STATUS, 1, true},
    {"chown", CHANGES_STATUS, 0, false},
    {"lchown", CHANGES_STATUS, 0, false},
    {"fchownat", CHANGES_STATUS, 1, true},
    {"utime", CHANGES_STATUS, 0, false},
    {"utimes", CHANGES_STATUS, 0, false},
    {"utimensat", CHANGES_STATUS, 1, true},
    {"setxattr", CHANGES_STATUS, 0, false},
    {"lsetxattr", CHANGES_STATUS, 0, false},
    {"mount", CHANGES_STATUS, 1, false},
    {"umount2", CHANGES_STATUS, 0, false},
    {"flock", LOCKS, 0, false},
    {"socket", MAKES_SOCKET, 0, false},
    {"bind", ADDRESSES, 1, false},
    {"connect", ADDRESSES, 1, false},
    {"sendto", ADDRESSES, 4, false},
    {"shmget", USES_IPC_KEY, 0, false},
    {"semget", USES_IPC_KEY, 0, false},
    {"msgget", USES_IPC_KEY, 0, false},
    {"mq_open", USES_QUEUE, 0, false},
    {"io_uring_setup", HIDES_CALLS, 0, false},
    {"chroot", HIDES_CALLS, 0, false},
    {"pivot_root", HIDES_CALLS, 0, false},
    {"open_by_handle_at", HIDES_CALLS, 0, false},
};

/* These name something different in each process, or keep no state. */
static const char *const private_paths[] = {
    "/proc/self/*", "/proc/thread-self/*", "/dev/fd/*", "/dev/std*", "/dev/null",
    "/dev/zero",    "/dev/*random",        "/dev/tty",  "/dev/full", "/dev/ptmx",
};

/* Stops short at an unmapped page, so a string may end anywhere. */
static size_t read_memory(struct traced_call *call, uint64_t address, void *bytes, size_t length)
{
    size_t in_page = 4096 - (size_t)(address % 4096);
    size_t first = length < in_page ? length : in_page;
    char *start = (char *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr)
    struct iovec theirs[] = {{start, first}, {address ? start + first : NULL, length - first}};
    ssize_t got = process_vm_readv(call->thread, &(struct iovec){bytes, length}, 1, theirs, 2, 0);
    if (got < 0 && errno != EFAULT && errno != ESRCH)
        footprint_mark_blind(call->footprint, "process_vm_readv is forbidden here");
    return got < 0 ? 0 : (size_t)got;
}

static char *link_target(const char *path)
{
    char target[PATH_MAX];
    ssize_t length = readlink(path, target, sizeof target);
    return length > 0 ? alloc_substring(target, (size_t)length) : NULL;
}

static char *descriptor_path(struct traced_call *call, int fd)
{
    AUTO_FREE char *link = fd == AT_FDCWD ? alloc_format("/proc/%d/cwd", call->thread)
                                          : alloc_format("/proc/%d/fd/%d", call->thread, fd);
    return link_target(link);
}

/* realpath() for a path that need not exist. A final link is left as it is. */
static char *resolve_folder_of(const char *path)
{
    AUTO_FREE char *parent = path_parent(path);
    const char *name = strrchr(path, '/') + 1;
    if (string_equal(parent, path))
        return alloc_string(path);
    AUTO_FREE char *folder = realpath(parent, NULL);
    if (!folder)
        folder = resolve_folder_of(parent);
    if (string_equal(name, ".."))
        return path_parent(folder);
    return path_join(folder, string_equal(name, ".") ? "" : name);
}

static void record(struct traced_call *call, enum touch touch, const char *name)
{
    if (!call->guard || !call->guard->records || call->guard->records(call->guard, touch, name))
        footprint_add(call->footprint, touch, name);
}

struct access {
    enum touch touch;
    enum effect effect;
    bool appends;
};

static char *absolute_path(struct traced_call *call, int folder_fd, const char *path)
{
    if (path[0] == '/')
        return alloc_string(path);
    AUTO_FREE char *folder = descriptor_path(call, folder_fd);
    return folder && folder[0] == '/' ? path_join(folder, path) : NULL;
}

/* Adds the path, each link on the way to the file, and a program's interpreter. */
static void note_path(struct traced_call *call, struct access access, const char *path,
                      int links_left)
{
    FOR_EACH (pattern, private_paths, COUNT_OF(private_paths))
        if (fnmatch(*pattern, path, 0) == 0)
            return;
    AUTO(text) trimmed = {0};
    text_append(&trimmed, path);
    while (trimmed.length > 1 && trimmed.data[trimmed.length - 1] == '/')
        text_truncate(&trimmed, trimmed.length - 1);
    AUTO_FREE char *resolved = resolve_folder_of(trimmed.data);
    struct stat status = {0};
    lstat(resolved, &status);
    bool follows = S_ISLNK(status.st_mode) && access.effect != REPLACES;
    enum touch touch = access.touch;
    if (touch == TOUCH_LIST && !S_ISDIR(status.st_mode)) {
        /* Reading a pipe or a device takes the data from the other reader. */
        bool consumed = S_ISFIFO(status.st_mode) || S_ISCHR(status.st_mode);
        touch = consumed ? TOUCH_WRITE : TOUCH_READ;
    }
    if (call->guard && access.touch == TOUCH_WRITE && !follows && access.effect != CHANGES_STATUS)
        call->refused |= call->guard->permits &&
                         !call->guard->permits(call->guard, call->thread, resolved, access.appends);
    if (call->guard && call->guard->listener && access.touch == TOUCH_WRITE &&
        access.effect != CHANGES_STATUS)
        call->guard->listener->before_change(call->guard->listener, resolved);
    call->footprint->ran_setuid |= access.effect == EXECUTES && status.st_mode & S_ISUID &&
                                   geteuid() && status.st_uid != geteuid();
    record(call, touch, resolved);
    bool creates =
        access.effect == OPENS || access.effect == OPENS_HOW || access.effect == MAKES_FOLDER;
    if (creates && access.touch == TOUCH_WRITE && own_file_is_named(resolved, call->thread))
        footprint_add_own_file(call->footprint, resolved);
    if (touch == TOUCH_READ && S_ISREG(status.st_mode) && status.st_mode & S_IXUSR)
        record(call, access.effect == EXECUTES ? TOUCH_EXECUTE : TOUCH_OPEN_PROGRAM, resolved);
    if (S_ISREG(status.st_mode) && status.st_nlink > 1) {
        AUTO_FREE char *inode =
            alloc_format("the hard-linked inode %llu on device %llu",
                         (unsigned long long)status.st_ino, (unsigned long long)status.st_dev);
        record(call, touch, inode);
    }
    AUTO_FREE char *target = follows ? link_target(resolved) : NULL;
    if (target && links_left) {
        AUTO_FREE char *folder = path_parent(resolved);
        AUTO_FREE char *next = path_join(folder, target);
        note_path(call, access, next, links_left - 1);
    }
    bool runs = access.effect == EXECUTES && S_ISREG(status.st_mode) && links_left &&
                (!call->guard || call->guard->scope >= TRACE_OPENS);
    AUTO_FREE char *named = runs ? interpreter_of(resolved) : NULL;
    AUTO_FREE char *interpreter = named ? absolute_path(call, AT_FDCWD, named) : NULL;
    if (interpreter)
        note_path(call, access, interpreter, links_left - 1);
}

enum { MOST_LINKS = 16 };

static char *read_string(struct traced_call *call, uint64_t address)
{
    struct text string = {0};
    char chunk[512];
    for (size_t got, length = sizeof chunk; length == sizeof chunk; address += got) {
        got = read_memory(call, address, chunk, sizeof chunk);
        length = strnlen(chunk, got);
        text_append_bytes(&string, chunk, length);
    }
    return text_take(&string);
}

static void read_strings(struct traced_call *call, uint64_t array, struct string_list *strings)
{
    for (uintptr_t address; read_memory(call, array, &address, sizeof address) && address;
         array += sizeof address)
        string_list_add_owned(strings, read_string(call, address));
}

/* `arrays` are the addresses of argv and of the environment. */
static void note_start(struct traced_call *call, const char *path, const unsigned long long *arrays)
{
    struct trace_listener *listener = call->guard ? call->guard->listener : NULL;
    AUTO_FREE char *cwd =
        listener && listener->wants_start(path) ? descriptor_path(call, AT_FDCWD) : NULL;
    if (!cwd)
        return;
    struct traced_start start = {.program = path, .cwd = cwd};
    read_strings(call, arrays[0] + sizeof(uintptr_t), &start.arguments);
    read_strings(call, arrays[1], &start.env);
    listener->before_start(listener, &start);
    string_list_release(&start.arguments);
    string_list_release(&start.env);
}

static void note_path_argument(struct traced_call *call, const struct watched_call *watched)
{
    const unsigned long long *argument = &call->arguments[watched->argument];
    char given[PATH_MAX] = {0};
    if (!*argument || !read_memory(call, *argument, given, sizeof given - 1) || !given[0])
        return; /* it acts on a descriptor, whose opening was seen */
    AUTO_FREE char *path = absolute_path(call, watched->at ? (int)argument[-1] : AT_FDCWD, given);
    if (!path)
        return;
    struct access access = {TOUCH_WRITE, watched->effect, false};
    if (access.effect == LOOKS || (access.effect == MAKES_FOLDER && folder_exists(path)))
        access.touch = TOUCH_LOOK;
    if (access.effect == EXECUTES) {
        access.touch = TOUCH_READ;
        note_start(call, path, &argument[1]);
    }
    if (access.effect == OPENS || access.effect == OPENS_HOW) {
        uint64_t flags = argument[1];
        if (access.effect == OPENS_HOW)
            read_memory(call, argument[1], &flags, sizeof flags);
        access.appends = (flags & (O_APPEND | O_TRUNC)) == O_APPEND;
        if ((flags & O_TMPFILE) == O_TMPFILE || flags & O_PATH)
            access.touch = TOUCH_LOOK;
        else if (!(flags & (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC)))
            access.touch = TOUCH_LIST;
    }
    note_path(call, access, path, MOST_LINKS);
}

static void note_address(struct traced_call *call, const unsigned long long *argument, bool binds)
{
    union {
        struct sockaddr_un local;
        struct sockaddr_in internet; /* IPv6 has its port in the same place */
        char bytes[sizeof(struct sockaddr_un) + 1];
    } address = {.bytes = {0}};
    size_t length = (socklen_t)argument[1];
    if (!argument[0] || !read_memory(call, argument[0], &address,
                                     length < sizeof address.local ? length : sizeof address.local))
        return;
    int family = address.local.sun_family;
    const char *name = address.bytes + offsetof(struct sockaddr_un, sun_path);
    AUTO_FREE char *shared = NULL;
    if ((family == AF_INET || family == AF_INET6) && address.internet.sin_port) {
        shared = alloc_format("port %u", ntohs(address.internet.sin_port));
    } else if (family == AF_UNIX && name[0]) {
        /* glibc tries nscd's socket, which is seldom there. */
        AUTO_FREE char *path = absolute_path(call, AT_FDCWD, name);
        enum touch touch = binds || (path && file_exists(path)) ? TOUCH_WRITE : TOUCH_LOOK;
        if (path)
            note_path(call, (struct access){touch, CHANGES_STATUS, false}, path, MOST_LINKS);
        shared = path && binds ? resolve_folder_of(path) : NULL;
    } else if (family == AF_UNIX && length > sizeof(sa_family_t)) {
        shared = alloc_format("the socket @%s", name + 1);
    }
    if (shared)
        record(call, TOUCH_WRITE, shared);
    if (shared && binds)
        record(call, TOUCH_BIND, shared);
}

static void note_call(struct traced_call *call, const struct watched_call *watched)
{
    const unsigned long long *argument = &call->arguments[watched->argument];
    AUTO_FREE char *name = NULL;
    switch (watched->effect) {
    case LOCKS:
        name = argument[1] & LOCK_EX ? descriptor_path(call, (int)argument[0]) : NULL;
        break;
    case ADDRESSES:
        note_address(call, argument, string_equal(watched->name, "bind"));
        break;
    case MAKES_SOCKET: /* sendmsg() can aim these anywhere, unseen */
        if (argument[0] != AF_UNIX && argument[0] != AF_NETLINK &&
            (argument[1] & 0xf) != SOCK_STREAM)
            name = alloc_string("the network, by datagram");
        break;
    case USES_IPC_KEY:
        name = (int)argument[0] ? alloc_format("the IPC key %d", (int)argument[0]) : NULL;
        break;
    case USES_QUEUE:
        name = alloc_string("POSIX message queues");
        break;
    case HIDES_CALLS: {
        AUTO_FREE char *why = alloc_format("%s hides which files it touches", watched->name);
        footprint_mark_blind(call->footprint, why);
        break;
    }
    default:
        note_path_argument(call, watched);
    }
    if (name)
        record(call, TOUCH_WRITE, name);
}

void traced_call_note(struct traced_call *call)
{
    AUTO_FREE char *name = seccomp_syscall_resolve_num_arch(SCMP_ARCH_NATIVE, call->number);
    FOR_EACH (watched, watched_calls, COUNT_OF(watched_calls))
        if (string_equal(watched->name, name))
            note_call(call, watched);
}

static bool add_rule(scmp_filter_ctx rules, enum trace_scope scope,
                     const struct watched_call *watched)
{
    static const unsigned writing_flags[] = {O_WRONLY, O_RDWR, O_CREAT, O_TRUNC};
    int number = seccomp_syscall_resolve_name(watched->name);
    if (number == __NR_SCMP_ERROR || (watched->effect == LOOKS && scope < TRACE_LOOKS))
        return true;
    if (watched->effect != OPENS || scope >= TRACE_OPENS) {
        /* A send() on a connected socket has no address, and need not stop. */
        struct scmp_arg_cmp has_address = {.arg = watched->argument, .op = SCMP_CMP_NE};
        return seccomp_rule_add_array(rules, SCMP_ACT_NOTIFY, number, watched->effect == ADDRESSES,
                                      &has_address) == 0;
    }
    FOR_EACH (flag, writing_flags, COUNT_OF(writing_flags)) {
        struct scmp_arg_cmp has_flag = {watched->argument + 1, SCMP_CMP_MASKED_EQ, *flag, *flag};
        if (seccomp_rule_add_array(rules, SCMP_ACT_NOTIFY, number, 1, &has_flag) != 0)
            return false;
    }
    return true;
}

static bool compile_filter(scmp_filter_ctx rules, enum trace_scope scope, struct text *program)
{
    if (seccomp_attr_set(rules, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_NOTIFY) != 0)
        return false;
    FOR_EACH (watched, watched_calls, COUNT_OF(watched_calls))
        if (!add_rule(rules, scope, watched))
            return false;
    AUTO_CLOSE int fd = memfd_create("filter", MFD_CLOEXEC);
    if (fd < 0 || seccomp_export_bpf(rules, fd) != 0)
        return false;
    char bytes[32768]; /* the most that the kernel takes */
    ssize_t length = pread(fd, bytes, sizeof bytes, 0);
    if (length > 0)
        text_append_bytes(program, bytes, (size_t)length);
    return length > 0;
}

bool traced_calls_compile(enum trace_scope scope, struct text *program)
{
    scmp_filter_ctx rules = seccomp_init(SCMP_ACT_ALLOW);
    bool ready = rules && compile_filter(rules, scope, program);
    seccomp_release(rules);
    return ready;
}
