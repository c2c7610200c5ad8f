/* threads BEHAVIOUR MILLISECONDS: four threads each use that much CPU time, and then it prints the
 * seconds that have passed.
 *
 *   work      nothing more
 *   pool      on one CPU, one thread does all of that
 *   needy     on one CPU, it fails
 *   sleep     it only sleeps for that long
 *   fragile   it fails if it was stopped
 *   restless  being stopped makes it spin
 *   leave     it works in a child, in a process group of its own */
#define _GNU_SOURCE 1
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static volatile sig_atomic_t continued;
static double work_s;

static void note_continued(int number)
{
    continued = number;
}

static double now_s(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void *work(void *unused)
{
    for (double end_s = now_s(CLOCK_THREAD_CPUTIME_ID) + work_s;
         now_s(CLOCK_THREAD_CPUTIME_ID) < end_s;)
        for (volatile int step = 0; step < 20000; step++)
            ;
    return unused;
}

static void work_in_threads(void)
{
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, work, NULL);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    double began_s = now_s(CLOCK_MONOTONIC);
    work_s = strtod(argv[2], NULL) / 1000;
    signal(SIGHUP, SIG_IGN);
    if (strcmp(argv[1], "sleep") == 0)
        return usleep((useconds_t)(work_s * 1e6));
    signal(SIGCONT, note_continued);
    if (strcmp(argv[1], "leave") == 0 && (fork() != 0 || setpgid(0, 0) != 0))
        return wait(NULL) < 0;
    cpu_set_t cpus;
    sched_getaffinity(0, sizeof cpus, &cpus);
    if (strcmp(argv[1], "needy") == 0 && CPU_COUNT(&cpus) == 1)
        return 1;
    if (strcmp(argv[1], "pool") == 0 && CPU_COUNT(&cpus) == 1) {
        work_s *= 4;
        return work(NULL) != NULL;
    }
    work_in_threads();
    for (int i = 0; i < 2 && continued && strcmp(argv[1], "restless") == 0; i++)
        work_in_threads();
    printf("%f\n", now_s(CLOCK_MONOTONIC) - began_s);
    return continued && strcmp(argv[1], "fragile") == 0;
}
