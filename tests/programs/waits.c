/* Ways to wait, each for about 0.2 s, by the name of a case. */
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define KEPT __attribute__((noinline)) static

enum { LONG_US = 200000 };

static volatile int sink;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t pool_mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t never = PTHREAD_COND_INITIALIZER;

KEPT void naps(void)
{
    sink = usleep(LONG_US);
}

KEPT void naps_by_tail_call(void)
{
    sink = 1;
    usleep(LONG_US + 1);
}

KEPT void spins(void)
{
    for (struct timespec used = {0}; used.tv_nsec < 60000000;)
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
}

KEPT void *idles(void *unused)
{
    pthread_mutex_lock(&pool_mutex);
    while (!unused)
        pthread_cond_wait(&never, &pool_mutex);
    return NULL;
}

KEPT void *beats(void *unused)
{
    while (!unused)
        sink = usleep(3000);
    return NULL;
}

KEPT void *works(void *body)
{
    (*(void (**)(void))body)();
    sink = 0;
    return NULL;
}

KEPT void joins(void (*body)(void), int count)
{
    pthread_t threads[2];
    for (int i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, works, &body);
    for (int i = 0; i < count; i++)
        sink = pthread_join(threads[i], NULL);
}

KEPT void contends(void)
{
    pthread_mutex_lock(&mutex);
    spins();
    sink = pthread_mutex_unlock(&mutex);
}

KEPT void holds_asleep(void)
{
    pthread_mutex_lock(&mutex);
    naps();
    sink = pthread_mutex_unlock(&mutex);
}

KEPT void reaps(void (*body)(void), int options)
{
    pid_t child = fork();
    if (!child) {
        body();
        _exit(0);
    }
    while (waitpid(child, NULL, options) == 0)
        sink = usleep(2000);
}

/* The test holds the other end of these two, and lets go once the file `ready` is there. */
KEPT void reads(void)
{
    char byte;
    int fd = open("fifo", O_RDWR);
    close(creat("ready", 0600));
    sink = (int)read(fd, &byte, 1);
}

KEPT void locks(void)
{
    int fd = open("fifo", O_RDWR);
    close(creat("ready", 0600));
    sink = flock(fd, LOCK_EX);
}

KEPT void syncs(void)
{
    int fd = creat("data", 0600);
    for (int i = 0; i < 200; i++)
        sink = write(fd, "x", 1) == 1 && fsync(fd) == 0;
}

KEPT int dirties_the_stack(int depth)
{
    volatile int kept = depth ? dirties_the_stack(depth - 1) : 0;
    return kept + 1;
}

/* Its locals hold the return addresses of the call before it. */
KEPT void polls_with_locals(void)
{
    struct pollfd unset[64];
    sink = poll(unset, 0, LONG_US / 1000);
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
#define CASE(name) if (strcmp(argv[i], name) == 0)
        pthread_t thread;
        CASE("pool")
        {
            pthread_create(&thread, NULL, idles, NULL);
            pthread_create(&thread, NULL, beats, NULL);
        }
        CASE("hide") prctl(PR_SET_DUMPABLE, 0L, 0L, 0L, 0L);
        CASE("sleep") naps();
        CASE("tail") naps_by_tail_call();
        CASE("spin") spins();
        CASE("thread-sleeps") joins(naps, 1);
        CASE("thread-spins") joins(spins, 1);
        CASE("contend") joins(contends, 2);
        CASE("holder-sleeps") joins(holds_asleep, 2);
        CASE("child-sleeps") reaps(naps, 0);
        CASE("child-spins") reaps(spins, 0);
        CASE("polled-child-sleeps") reaps(naps, WNOHANG);
        CASE("read") reads();
        CASE("flock") locks();
        CASE("fsync") syncs();
        CASE("dirty") sink = dirties_the_stack(40);
        CASE("locals") polls_with_locals();
    }
    return 0;
}
