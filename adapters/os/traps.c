#include "adapters/os/traps.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include "adapters/os/clock.h"
#include "adapters/os/files.h"
#include "adapters/os/mapping.h"
#include "adapters/os/substitution.h"

#if defined(__x86_64__)
static const uint8_t BREAKPOINT[] = {0xcc};
enum { OVERSHOOT = 1 }; /* how far past a breakpoint the thread stops */
typedef struct user_regs_struct registers;
#define PROGRAM_COUNTER(state) (state).rip
#elif defined(__aarch64__)
static const uint8_t BREAKPOINT[] = {0x00, 0x00, 0x20, 0xd4};
enum { OVERSHOOT = 0 };
typedef struct user_regs_struct registers;
#define PROGRAM_COUNTER(state) (state).pc
#else /* no code for another machine is given traps */
static const uint8_t BREAKPOINT[] = {0};
enum { OVERSHOOT = 0 };
typedef struct {
    uint64_t pc;
} registers;
#define PROGRAM_COUNTER(state) (state).pc
#endif

enum { PAGE = 4096, POLL_NS = 100000 };

/* One whose instructions a process has been given back. */
struct restored_page {
    const struct trapped_file *file;
    uint64_t offset;
    uint64_t address;
    pid_t thread;
    int memory; /* the process's, which outlasts the thread */
    bool owns_memory;
};

struct trap_watch {
    struct trapped_file *files;
    size_t file_count;
    struct mapping *originals;
    struct substitution *substitutions;
    char *folder;
    pid_t child;
    sem_t seized;
    const char *obstacle;
    struct trap_passes passes;
    struct restored_page *restored;
    size_t restored_count;
    double pause_ends_s;
    bool passed; /* in this pause */
    bool has_thread;
    pthread_t thread;
    pthread_mutex_t lock; /* of what follows */
    pid_t *tracees;       /* that have not been reaped, so that their ids are still theirs */
    size_t tracee_count;
    bool ending;
};

void traps_add(struct traps *traps, uint64_t offset, bool decisive)
{
    if (traps->count && traps->items[traps->count - 1].offset == offset)
        traps->items[traps->count - 1].decisive |= decisive;
    else
        *ARRAY_PUSH(traps->items, traps->count) = (struct trap){offset, decisive};
}

static bool write_copy(const struct trapped_file *file, const char *copy)
{
    AUTO(mapping) changed = {0};
    struct stat status;
    if (!mapping_init(&changed, file->path) || stat(file->path, &status) != 0)
        return false;
    FOR_EACH (trap, file->traps->items, file->traps->count) {
        if (trap->offset + sizeof BREAKPOINT > changed.length)
            return false;
        memcpy(changed.bytes + trap->offset, BREAKPOINT, sizeof BREAKPOINT);
    }
    FILE *stream = fopen(copy, "wbe");
    bool written = stream && fwrite(changed.bytes, 1, changed.length, stream) == changed.length;
    return stream && fclose(stream) == 0 && written && chmod(copy, status.st_mode & 0777) == 0 &&
           utimensat(AT_FDCWD, copy, (struct timespec[]){status.st_atim, status.st_mtim}, 0) == 0;
}

static bool place_copies(struct trap_watch *watch)
{
    AUTO_FREE char *copy = path_join(watch->folder, "copy");
    struct error ignored;
    bool ok = true;
    for (size_t i = 0; ok && i < watch->file_count; i++) {
        const struct trapped_file *file = &watch->files[i];
        if (!file->traps->count || watch->substitutions[i].original)
            continue;
        unlink(copy); /* one that was left may be a link to a file that is in use */
        ok =
            folder_make(watch->folder, &ignored) &&
            mapping_init(&watch->originals[i], file->path) && write_copy(file, copy) &&
            substitution_place(&watch->substitutions[i], file->path, copy, watch->folder, &ignored);
    }
    unlink(copy);
    return ok;
}

static void remove_copies(struct trap_watch *watch)
{
    FOR_EACH (substitution, watch->substitutions, watch->file_count)
        substitution_release(substitution);
}

static long request(int what, pid_t thread, uint64_t address, unsigned long data)
{
    return syscall(SYS_ptrace, (long)what, (long)thread, (unsigned long)address, data);
}

/* Marks the files that the thread has as code. Gives the one at `address`, and the offset there. */
static struct trapped_file *find_file(struct trap_watch *watch, pid_t thread, uint64_t address,
                                      uint64_t *offset)
{
    AUTO_FREE char *path = alloc_format("/proc/%d/maps", thread);
    AUTO_FREE char *line = NULL;
    size_t room = 0;
    struct trapped_file *found = NULL;
    FILE *maps = fopen(path, "re");
    while (maps && getline(&line, &room, maps) > 0) {
        uint64_t start, end, from;
        char modes[5];
        line[strcspn(line, "\n")] = '\0';
        if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64, &start, &end, modes, &from) != 4)
            continue;
        FOR_EACH (file, watch->files, modes[2] == 'x' ? watch->file_count : 0) {
            if (!string_equal(strchr(line, '/'), file->path))
                continue;
            file->loaded = true;
            if (address >= start && address < end) {
                found = file;
                *offset = from + (address - start);
            }
        }
    }
    if (maps)
        fclose(maps);
    return found;
}

/* ptrace writes whole words. What else is in the word stays, as it may be another trap. */
static void restore(pid_t thread, uint64_t address, const uint8_t *original)
{
    unsigned long word;
    size_t within = (size_t)(address % sizeof word);
    if (within + sizeof BREAKPOINT > sizeof word ||
        request(PTRACE_PEEKTEXT, thread, address - within, (unsigned long)&word) != 0)
        return;
    memcpy((uint8_t *)&word + within, original, sizeof BREAKPOINT);
    request(PTRACE_POKETEXT, thread, address - within, word);
}

static size_t traps_from(const struct traps *traps, uint64_t offset)
{
    return PARTITION_POINT(i, traps->count, traps->items[i].offset < offset);
}

static void begin_pause(struct trap_watch *watch, struct restored_page page)
{
    AUTO_FREE char *path = alloc_format("/proc/%d/mem", page.thread);
    page.memory = -1;
    FOR_EACH (other, watch->restored, watch->restored_count)
        page.memory = other->thread == page.thread ? other->memory : page.memory;
    page.owns_memory = page.memory < 0;
    if (page.owns_memory)
        page.memory = open(path, O_RDWR | O_CLOEXEC);
    if (page.memory >= 0)
        *ARRAY_PUSH(watch->restored, watch->restored_count) = page;
    watch->pause_ends_s = clock_now_s() + watch->passes.pause_s;
}

/* The process is running, and may have unloaded the file. */
static void set_again(const struct trap_watch *watch, const struct restored_page *page)
{
    const struct mapping *original = &watch->originals[page->file - watch->files];
    const struct traps *traps = page->file->traps;
    size_t length = (size_t)MIN(PAGE, original->length - page->offset);
    uint8_t bytes[PAGE];
    if (pread(page->memory, bytes, length, (off_t)page->address) != (ssize_t)length ||
        memcmp(bytes, original->bytes + page->offset, length) != 0)
        return;
    size_t first = traps_from(traps, page->offset);
    FOR_EACH (trap, traps->items + first, traps_from(traps, page->offset + PAGE) - first)
        if (trap->decisive && pwrite(page->memory, BREAKPOINT, sizeof BREAKPOINT,
                                     (off_t)(page->address + trap->offset % PAGE)) < 0)
            return;
}

static void end_pause(struct trap_watch *watch)
{
    FOR_EACH (page, watch->restored, watch->restored_count)
        set_again(watch, page);
    FOR_EACH (page, watch->restored, watch->restored_count)
        if (page->owns_memory)
            close(page->memory);
    watch->restored_count = 0;
    watch->passed = false;
}

/* False if the signal is the program's own. */
static bool pass_trap(struct trap_watch *watch, pid_t thread)
{
    siginfo_t info = {0};
    registers state = {0};
    struct iovec vector = {&state, sizeof state};
    if (request(PTRACE_GETSIGINFO, thread, 0, (unsigned long)&info) != 0 || info.si_code <= 0 ||
        request(PTRACE_GETREGSET, thread, NT_PRSTATUS, (unsigned long)&vector) != 0)
        return false;
    uint64_t address = PROGRAM_COUNTER(state) - OVERSHOOT;
    uint64_t offset = 0;
    struct trapped_file *file = find_file(watch, thread, address, &offset);
    size_t index = file ? traps_from(file->traps, offset) : 0;
    if (!file || index == file->traps->count || file->traps->items[index].offset != offset)
        return false;
    file->reached = true;
    if (file->traps->items[index].decisive && !(watch->passed && file->passes)) {
        file->passes++;
        watch->passed = true;
    }
    const uint8_t *original = watch->originals[file - watch->files].bytes;
    if (!original || memcmp(original + offset, BREAKPOINT, sizeof BREAKPOINT) == 0)
        return false;
    size_t end = index + 1;
    if (file->passes) {
        index = traps_from(file->traps, offset - offset % PAGE);
        end = traps_from(file->traps, offset - offset % PAGE + PAGE);
    }
    FOR_EACH (trap, file->traps->items + index, end - index)
        restore(thread, address - offset + trap->offset, original + trap->offset);
    if (file->passes && file->passes < watch->passes.wanted)
        begin_pause(watch, (struct restored_page){file, offset - offset % PAGE,
                                                  address - offset % PAGE, .thread = thread});
    PROGRAM_COUNTER(state) = address;
    request(PTRACE_SETREGSET, thread, NT_PRSTATUS, (unsigned long)&vector);
    return true;
}

static bool all_loaded(const struct trap_watch *watch)
{
    FOR_EACH (file, watch->files, watch->file_count)
        if (!file->loaded)
            return false;
    return true;
}

static void forget(struct trap_watch *watch, pid_t thread)
{
    for (size_t i = watch->tracee_count; i-- > 0;)
        if (watch->tracees[i] == thread)
            watch->tracees[i] = watch->tracees[--watch->tracee_count];
}

static void resume(struct trap_watch *watch, pid_t thread, int status)
{
    int event = status >> 16;
    int number = WSTOPSIG(status);
    uint64_t ignored;
    unsigned long former;
    if (event == PTRACE_EVENT_EXIT && !all_loaded(watch))
        find_file(watch, thread, 0, &ignored);
    /* A thread that calls exec takes on its process's id. */
    if (event == PTRACE_EVENT_EXEC &&
        request(PTRACE_GETEVENTMSG, thread, 0, (unsigned long)&former) == 0)
        forget(watch, (pid_t)former);
    forget(watch, thread);
    *ARRAY_PUSH(watch->tracees, watch->tracee_count) = thread;
    if (watch->ending)
        kill(thread, SIGKILL);
    if (event == PTRACE_EVENT_STOP && number != SIGTRAP)
        request(PTRACE_LISTEN, thread, 0, 0); /* job control has stopped it */
    else if (event || (number == SIGTRAP && pass_trap(watch, thread)))
        request(PTRACE_CONT, thread, 0, 0);
    else
        request(PTRACE_CONT, thread, 0, (unsigned long)number);
}

/* A thread of its own waits only for its own tracees, and so never reaps a launcher. */
enum { OWN = __WALL | __WNOTHREAD };

/* Gives the next tracee with an event, or 0 once there are none. */
static pid_t await_event(struct trap_watch *watch)
{
    for (;;) {
        siginfo_t info = {0};
        int polls = watch->restored_count ? WNOHANG : 0;
        if (waitid(P_ALL, 0, &info, WEXITED | WNOWAIT | OWN | polls) != 0 || info.si_pid)
            return info.si_pid;
        if (clock_now_s() < watch->pause_ends_s)
            nanosleep(&(struct timespec){.tv_nsec = POLL_NS}, NULL);
        else
            end_pause(watch);
    }
}

static void *trace(void *context)
{
    struct trap_watch *watch = context;
    if (request(PTRACE_SEIZE, watch->child, 0,
                PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE |
                    PTRACE_O_TRACEEXEC | PTRACE_O_TRACEEXIT | PTRACE_O_EXITKILL) != 0)
        watch->obstacle = "ptrace is forbidden here";
    else
        *ARRAY_PUSH(watch->tracees, watch->tracee_count) = watch->child;
    sem_post(&watch->seized);
    for (pid_t ready; (ready = await_event(watch)) != 0;) {
        int status = 0;
        pthread_mutex_lock(&watch->lock);
        pid_t thread = waitpid(ready, &status, WNOHANG | OWN);
        if (thread > 0 && WIFSTOPPED(status))
            resume(watch, thread, status);
        else
            forget(watch, thread);
        pthread_mutex_unlock(&watch->lock);
    }
    end_pause(watch);
    return NULL;
}

static void end_thread(struct trap_watch *watch)
{
    if (!watch->has_thread)
        return;
    pthread_mutex_lock(&watch->lock);
    watch->ending = true;
    FOR_EACH (tracee, watch->tracees, watch->tracee_count)
        kill(*tracee, SIGKILL);
    pthread_mutex_unlock(&watch->lock);
    pthread_join(watch->thread, NULL);
    watch->tracee_count = 0;
    watch->has_thread = watch->ending = false;
}

void trap_watch_follow(struct trap_watch *watch, pid_t child)
{
    if (!watch || !child || watch->obstacle)
        return;
    end_thread(watch);
    watch->child = child;
    sigset_t all;
    sigset_t usual;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &usual);
    if (pthread_create(&watch->thread, NULL, trace, watch) != 0)
        alloc_failed();
    sem_wait(&watch->seized);
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    watch->has_thread = true;
    pthread_mutex_lock(&watch->lock);
    if (!watch->obstacle && !place_copies(watch))
        watch->obstacle = "a copy of its program cannot be made";
    pthread_mutex_unlock(&watch->lock);
    if (watch->obstacle)
        remove_copies(watch);
}

struct trap_watch *trap_watch_open(struct trapped_file *files, size_t count, const char *folder,
                                   struct trap_passes passes)
{
    struct trap_watch *watch = alloc_zeroed(1, sizeof *watch);
    *watch = (struct trap_watch){files,
                                 count,
                                 alloc_zeroed(count, sizeof *watch->originals),
                                 alloc_zeroed(count, sizeof *watch->substitutions),
                                 alloc_string(folder),
                                 .passes = passes,
                                 .lock = PTHREAD_MUTEX_INITIALIZER};
    sem_init(&watch->seized, 0, 0);
    return watch;
}

const char *trap_watch_close(struct trap_watch *watch)
{
    end_thread(watch);
    remove_copies(watch);
    rmdir(watch->folder);
    FOR_EACH (original, watch->originals, watch->file_count)
        mapping_release(original);
    const char *obstacle = watch->obstacle;
    sem_destroy(&watch->seized);
    FREE_EACH(watch->originals, watch->substitutions, watch->folder, watch->restored,
              watch->tracees, watch);
    return obstacle;
}
