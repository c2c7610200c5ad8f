/* The functions that -finstrument-functions calls. This runs inside the profiled program, so it
 * never allocates with malloc, holds no descriptor, and leaves errno alone. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>

#include "adapters/sampler/hooks/cells.h"

#define EXPORTED __attribute__((visibility("default")))

enum { FIRST_FRAMES = 128 };

#define IDLE 0
#define MUST_FINISH UINTPTR_MAX

/* A call that has not returned. */
struct frame {
    uintptr_t function;
    uintptr_t stack;     /* where its hook's frame was */
    uintptr_t caller;    /* an inlined function shares this and the above with its host */
    uintptr_t hook_site; /* but not this */
    uint32_t path;
    uint64_t entered_ns;
};

static _Thread_local __attribute__((tls_model("initial-exec"))) struct {
    volatile uintptr_t busy; /* IDLE, MUST_FINISH, or where the running hook's frame is */
    uint32_t thread;
    struct frame *frames;
    size_t depth;
    size_t capacity;
} self;

static struct call_table *table;
static bool started;
static pthread_key_t thread_end;

static uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void set_busy(uintptr_t busy)
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    self.busy = busy;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

/* A signal's handler may leave a hook for good, by longjmp. That shows when a later hook runs no
 * lower on the same stack. */
static bool interrupts_hook(uintptr_t stack)
{
    if (self.busy == IDLE)
        return false;
    if (stack < self.busy || !self.depth || stack > self.frames[0].stack)
        return true;
    stack_t alternate;
    return sigaltstack(NULL, &alternate) != 0 || alternate.ss_flags & SS_ONSTACK;
}

/* Time goes to a path as it passes, so a call that never returns has its share too. */
static uint64_t charge(void)
{
    struct cell *thread = &table->cells[self.thread];
    uint64_t now = now_ns();
    if (self.depth)
        table->cells[thread->thread.current].path.self_ns += now - thread->thread.latest_ns;
    thread->thread.latest_ns = now;
    return now;
}

static void leave_to(size_t depth, uint64_t now)
{
    for (; self.depth > depth; self.depth--) {
        const struct frame *frame = &self.frames[self.depth - 1];
        benchreg_cells_add_span(table, frame->path, frame->entered_ns, now);
    }
    table->cells[self.thread].thread.current = depth ? self.frames[depth - 1].path : self.thread;
}

/* `frame` may be the next one on the stack already. */
static bool enter(struct frame frame, uint64_t now, uint64_t calls)
{
    size_t depth = self.depth < CALL_TABLE_DEPTH ? self.depth : CALL_TABLE_DEPTH - 1;
    if (depth < self.depth && !table->too_deep)
        table->too_deep = true;
    uint32_t parent = depth ? self.frames[depth - 1].path : self.thread;
    if (!(frame.path = benchreg_cells_find_path(table, self.thread, parent, frame.function)))
        return false;
    struct cell *cell = &table->cells[frame.path];
    cell->path.calls += calls;
    cell->path.entered_ns = frame.entered_ns = now;
    self.frames[self.depth] = frame;
    __atomic_signal_fence(__ATOMIC_RELEASE);
    self.depth++;
    table->cells[self.thread].thread.current = frame.path;
    return true;
}

/* The child goes on inside the calls that its parent made, which are not counted again. */
static void after_fork(void)
{
    if (!self.thread)
        return;
    uintptr_t was_busy = self.busy;
    set_busy(MUST_FINISH);
    size_t depth = self.depth;
    self.depth = 0;
    if ((self.thread = benchreg_cells_add_thread(table))) {
        uint64_t now = charge();
        while (self.depth < depth && enter(self.frames[self.depth], now, 0)) {
        }
    }
    set_busy(was_busy);
}

__attribute__((destructor)) static void close_calls(void)
{
    if (!self.thread || self.busy)
        return;
    set_busy(MUST_FINISH);
    leave_to(0, charge());
    prctl(PR_GET_NAME, table->cells[self.thread].thread.name);
    set_busy(IDLE);
}

static void end_thread(void *unused)
{
    (void)unused;
    close_calls();
    set_busy(MUST_FINISH);
    munmap(self.frames, self.capacity * sizeof *self.frames);
    self.frames = NULL;
    self.depth = self.capacity = 0;
    set_busy(IDLE);
}

static void attach(void)
{
    int saved_errno = errno;
    struct call_table *attached = benchreg_cells_attach(CALL_TABLE_VARIABLE);
    if (attached && pthread_key_create(&thread_end, end_thread) == 0 &&
        pthread_atfork(NULL, NULL, after_fork) == 0)
        table = attached;
    errno = saved_errno;
    __atomic_store_n(&started, true, __ATOMIC_RELEASE);
}

/* Other constructors may come first and be instrumented, so a hook calls this too. */
__attribute__((constructor)) static void start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    set_busy(MUST_FINISH);
    pthread_once(&once, attach);
    set_busy(IDLE);
}

static bool make_room(void)
{
    int saved_errno = errno;
    uintptr_t was_busy = self.busy;
    set_busy(MUST_FINISH);
    size_t capacity = self.capacity ? 2 * self.capacity : FIRST_FRAMES;
    size_t size = capacity * sizeof *self.frames;
    void *frames;
    if (self.capacity)
        frames = mremap(self.frames, self.capacity * sizeof *self.frames, size, MREMAP_MAYMOVE);
    else
        /* cppcheck-suppress invalidFunctionArg ; an anonymous mapping has no descriptor */
        frames = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (frames != MAP_FAILED) {
        self.frames = frames;
        self.capacity = capacity;
        pthread_setspecific(thread_end, frames);
    }
    set_busy(was_busy);
    errno = saved_errno;
    return frames != MAP_FAILED;
}

/* longjmp, and exceptions under clang, leave calls without their exit hooks. Such a call shows by
 * lying no higher on the stack than the new one. Above the outermost call is another stack. */
static size_t live_depth(const struct frame *new)
{
    size_t depth = self.depth;
    if (!depth || new->stack > self.frames[0].stack)
        return depth;
    while (self.frames[depth - 1].stack < new->stack)
        depth--;
    for (size_t i = depth; i > 0 && self.frames[i - 1].stack == new->stack; i--)
        if (self.frames[i - 1].caller != new->caller ||
            self.frames[i - 1].hook_site == new->hook_site)
            depth = i - 1;
    return depth;
}

static bool count_call(const struct frame *frame)
{
    if (!self.thread && !(self.thread = benchreg_cells_add_thread(table)))
        return false;
    uint64_t now = charge();
    leave_to(live_depth(frame), now);
    return (self.depth < self.capacity || make_room()) && enter(*frame, now, 1);
}

EXPORTED void __cyg_profile_func_enter(void *function, void *caller);
EXPORTED void __cyg_profile_func_exit(void *function, void *caller);

void __cyg_profile_func_enter(void *function, void *caller)
{
    uintptr_t stack = (uintptr_t)__builtin_frame_address(0);
    if (interrupts_hook(stack)) {
        if (self.thread)
            table->cells[self.thread].thread.unplaced_calls++;
        return;
    }
    if (!__atomic_load_n(&started, __ATOMIC_ACQUIRE))
        start();
    if (!table)
        return;
    set_busy(stack);
    if (!count_call(&(struct frame){.function = (uintptr_t)function,
                                    .stack = stack,
                                    .caller = (uintptr_t)caller,
                                    .hook_site = (uintptr_t)__builtin_return_address(0)}))
        table->lost_calls = true;
    set_busy(IDLE);
}

void __cyg_profile_func_exit(void *function, void *caller)
{
    uintptr_t stack = (uintptr_t)__builtin_frame_address(0);
    if (interrupts_hook(stack) || !self.depth)
        return;
    set_busy(stack);
    size_t depth = self.depth;
    while (depth && (self.frames[depth - 1].function != (uintptr_t)function ||
                     self.frames[depth - 1].caller != (uintptr_t)caller))
        depth--;
    if (depth)
        leave_to(depth - 1, charge());
    set_busy(IDLE);
}

#ifdef HOOKS_SHARED
/* The next library to be loaded often gets the addresses of this one. */
EXPORTED int dlclose(void *handle)
{
    int (*next)(void *) = dlsym(RTLD_NEXT, "dlclose");
    int result = next ? next(handle) : -1;
    if (table)
        __atomic_fetch_add(&table->epoch, 1, __ATOMIC_RELAXED);
    return result;
}
#endif
