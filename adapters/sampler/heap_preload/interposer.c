#include "adapters/sampler/heap_preload/interposer.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <unistd.h>

#include "adapters/sampler/heap_preload/live_heap.h"
#include "adapters/sampler/heap_preload/protocol.h"

struct next_functions next;

/* All this is settled before there is a second thread, since starting one allocates. */
static enum { UNRESOLVED, RESOLVING, RESOLVED, COUNTING, IDLE } state;

static _Thread_local __attribute__((tls_model("initial-exec"))) struct {
    volatile bool busy;
    volatile bool was_reentered;
    bool is_forking;
} self;

#define RESOLVE(name) (*(void **)&next.name = dlsym(RTLD_NEXT, #name))

bool interposer_ready(void)
{
    if (state != UNRESOLVED)
        return state != RESOLVING;
    state = RESOLVING;
    RESOLVE(malloc), RESOLVE(calloc), RESOLVE(realloc), RESOLVE(free), RESOLVE(posix_memalign);
    RESOLVE(aligned_alloc), RESOLVE(memalign), RESOLVE(valloc), RESOLVE(pvalloc);
    RESOLVE(mmap64), RESOLVE(sbrk), RESOLVE(dlclose);
    RESOLVE(execve), RESOLVE(execvpe), RESOLVE(fexecve), RESOLVE(posix_spawn);
    RESOLVE(posix_spawnp), RESOLVE(system), RESOLVE(popen);
    state = RESOLVED;
    return true;
}

static void before_fork(void)
{
    if ((self.is_forking = interposer_enter()))
        live_heap_before_fork();
}

static void after_fork(bool in_child)
{
    if (!self.is_forking)
        return;
    live_heap_after_fork(in_child);
    interposer_leave();
}

static void after_fork_in_parent(void)
{
    after_fork(false);
}

static void after_fork_in_child(void)
{
    after_fork(true);
}

/* Other libraries' constructors come before ours, and allocate. Before libc's own, there is no
 * environment yet. */
bool interposer_is_counting(void)
{
    if (interposer_ready() && state == RESOLVED && environ) {
        int saved_errno = errno;
        state = IDLE;
        if (live_heap_open() &&
            pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child) == 0)
            state = COUNTING;
        errno = saved_errno;
    }
    return state == COUNTING;
}

bool interposer_enter(void)
{
    if (self.busy) {
        self.was_reentered = true;
        return false;
    }
    return self.busy = state == COUNTING || interposer_is_counting();
}

void interposer_leave(void)
{
    self.busy = false;
}

static void *library_of(void *function)
{
    Dl_info place;
    return function && dladdr(function, &place) ? place.dli_fbase : NULL;
}

/* A program's own malloc comes before ours, though it may pass its calls on. */
static bool has_own_malloc(void)
{
    void *(*allocate)(size_t);
    void (*release)(void *);
    *(void **)&allocate = dlsym(RTLD_DEFAULT, "malloc");
    *(void **)&release = dlsym(RTLD_DEFAULT, "free");
    self.was_reentered = false;
    release(allocate(1));
    return !self.was_reentered;
}

/* jemalloc's and tcmalloc's shared libraries serve C++ without a call to malloc. */
static bool has_own_new(void)
{
    void *library = library_of(dlsym(RTLD_DEFAULT, "_ZdlPv"));
    dlerror();
    return library && library == library_of(*(void **)&next.malloc);
}

__attribute__((constructor)) static void start(void)
{
    if (!interposer_enter())
        return;
    int saved_errno = errno;
    live_heap_note_start((has_own_malloc() ? HEAP_OWN_MALLOC : 0u) |
                         (has_own_new() ? HEAP_OWN_NEW : 0u));
    errno = saved_errno;
    interposer_leave();
}
