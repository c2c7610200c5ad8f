/* Spends CPU time in known places. Usage: shapes SHAPE [MILLISECONDS]. Work is measured by the
 * thread's own time, so neither load nor emulation changes a profile. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <threads.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#define KEPT __attribute__((noinline))
/* After a call, so that it stays a call. */
#define AND_RETURN_HERE __asm__ volatile("")

static volatile unsigned long sink;
static long unit_ms = 100;
static char **arguments;

/* Reading the thread's clock would let a busy scheduler switch it out just before every tick. */
KEPT static long long used_us(void)
{
    struct rusage used;
    getrusage(RUSAGE_THREAD, &used);
    return (used.ru_utime.tv_sec + used.ru_stime.tv_sec) * 1000000LL + used.ru_utime.tv_usec +
           used.ru_stime.tv_usec;
}

#define FOR_UNITS(units)                                                                           \
    long long end = used_us() + unit_ms * 1000 * (units);                                          \
    used_us() < end;

KEPT void heavy(void)
{
    for (FOR_UNITS(3))
        for (unsigned long i = 0; i < 100000; i++)
            sink += i;
}

KEPT void light(void)
{
    for (FOR_UNITS(1))
        for (unsigned long i = 0; i < 100000; i++)
            sink ^= i;
}

/* Its frame has no fixed size, and it keeps a floating-point register across the call. */
KEPT void middle(void)
{
    volatile char room[600 + unit_ms % 7];
    double kept = (double)sink * 1.5;
    room[0] = 1;
    heavy();
    sink += (unsigned long)(kept * room[0]) & 1;
}

KEPT static void plain(void)
{
    middle();
    light();
    AND_RETURN_HERE;
}

KEPT void *in_thread(void *name)
{
    prctl(PR_SET_NAME, name);
    light();
    AND_RETURN_HERE;
    return NULL;
}

KEPT int in_c11_thread(void *unused)
{
    (void)unused;
    light();
    return 7;
}

/* The workers start with every signal blocked, and the main thread's sleep must not be cut. */
KEPT static void threads(void)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t posix;
    thrd_t c11;
    pthread_create(&posix, NULL, in_thread, "worker");
    thrd_create(&c11, in_c11_thread, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    int slept = usleep(50000);
    int result;
    pthread_join(posix, NULL);
    thrd_join(c11, &result);
    exit(slept != 0 || result != 7);
}

KEPT static void leaderless(void)
{
    pthread_t worker;
    pthread_create(&worker, NULL, in_thread, "worker");
    pthread_exit(NULL);
}

static void expect_success(pid_t child)
{
    int status;
    if (waitpid(child, &status, 0) != child || status != 0)
        exit(1);
}

KEPT void in_child(void)
{
    light();
    _exit(0);
}

/* One child only forks; one is busy right up to its exec; one comes from system(). */
KEPT static void family(void)
{
    pid_t forked = fork();
    if (!forked)
        in_child();
    pid_t replaced = fork();
    if (!replaced) {
        light();
        execlp(arguments[0], arguments[0], "plain", arguments[2], (char *)NULL);
        _exit(1);
    }
    expect_success(forked);
    expect_success(replaced);
    exit(system("exit 0") != 0);
}

KEPT static void killed(void)
{
    light();
    raise(SIGKILL);
}

KEPT static void daemonic(void)
{
    for (int fd = 3; fd < 1024; fd++)
        close(fd);
    for (int number = 1; number < 32; number++)
        signal(number, SIG_DFL);
    if (chdir("/") == 0)
        light();
    AND_RETURN_HERE;
}

static volatile sig_atomic_t caught;

static void count_signal(int number)
{
    caught += number == SIGPROF;
}

/* Its handler must get its own SIGPROF, and no other. */
KEPT static void catcher(void)
{
    struct sigaction old;
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = count_signal}, &old);
    light();
    raise(SIGPROF);
    exit(caught != 1 || old.sa_handler != SIG_DFL);
}

KEPT static void blocker(void)
{
    light();
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    heavy();
    _exit(0);
}

KEPT void in_handler(int number)
{
    light();
    sink += (unsigned)number;
}

KEPT static void handler(void)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = in_handler}, NULL);
    raise(SIGUSR1);
    AND_RETURN_HERE;
}

KEPT void descend(int levels)
{
    volatile char room[1000];
    room[0] = 0;
    levels ? descend(levels - 1) : light();
    sink += (unsigned long)room[0];
}

KEPT static void deep(void)
{
    descend(40);
}

KEPT static void too_deep(void)
{
    descend(400);
}

/* On a small stack, with nothing readable above it. */
KEPT static void coroutine(void)
{
    enum { SIZE = 64 << 10 };
    char *stack = mmap(NULL, 2 * SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(stack, SIZE, PROT_READ | PROT_WRITE);
    ucontext_t caller, callee;
    getcontext(&callee);
    callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = SIZE};
    callee.uc_link = &caller;
    makecontext(&callee, light, 0);
    swapcontext(&caller, &callee);
}

/* Holds the locks that a handler must not want: malloc's, the loader's and stdio's. */
KEPT static void locks(void)
{
    for (FOR_UNITS(1)) {
        char *volatile block = malloc(5000);
        free(block);
        dlclose(dlopen("libm.so.6", RTLD_NOW));
        fflush(NULL);
        errno = EDOM;
        for (unsigned long i = 0; i < 10000; i++)
            sink += i;
        if (*(volatile int *)&errno != EDOM)
            exit(1);
    }
}

/* Calls `light` of two libraries, which are likely to be loaded at one address in turn. */
KEPT static void plugins(void)
{
    const char *paths[] = {"./first.so", "./second.so"};
    for (int i = 0; i < 2; i++) {
        void *library = dlopen(paths[i], RTLD_NOW);
        void (*work)(void) = dlsym(library, "light");
        work();
        dlclose(library);
    }
}

KEPT void read_clock(void)
{
    struct timespec now;
    for (FOR_UNITS(1))
        for (int i = 0; i < 10000; i++)
            clock_gettime(CLOCK_MONOTONIC, &now);
}

KEPT void touch_pages(void)
{
    enum { PAGES = 20000, PAGE = 4096 };
    volatile char *pages =
        mmap(NULL, PAGES * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise((void *)pages, PAGES * PAGE, MADV_NOHUGEPAGE);
    for (int i = 0; i < PAGES; i++)
        pages[i * PAGE] = 1;
}

int main(int count, char **words)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } shapes[] = {
        {"plain", plain},       {"leaderless", leaderless}, {"threads", threads},
        {"family", family},     {"killed", killed},         {"daemonic", daemonic},
        {"catcher", catcher},   {"blocker", blocker},       {"handler", handler},
        {"deep", deep},         {"too-deep", too_deep},     {"coroutine", coroutine},
        {"locks", locks},       {"plugins", plugins},       {"clock", read_clock},
        {"pages", touch_pages},
    };
    arguments = words;
    if (count > 2)
        unit_ms = strtol(words[2], NULL, 10);
    for (size_t i = 0; count > 1 && i < sizeof shapes / sizeof *shapes; i++) {
        if (!strcmp(words[1], shapes[i].name)) {
            shapes[i].run();
            return 0;
        }
    }
    return 2;
}
