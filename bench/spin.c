/* spin THREADS SLEEP_MICROSECONDS: does two equal jobs on one thread or on two, then sleeps. */
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static void *job(void *unused)
{
    volatile unsigned state = 1;
    for (unsigned i = 0; i < 60000000; i++)
        state = state * 1664525 + i;
    return unused;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    pthread_t helper;
    int parallel = argv[1][0] == '2';
    if (!parallel)
        job(NULL);
    else if (pthread_create(&helper, NULL, job, NULL))
        return 1;
    job(NULL);
    if (parallel)
        pthread_join(helper, NULL);
    return usleep((useconds_t)strtoul(argv[2], NULL, 10));
}
