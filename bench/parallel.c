/* parallel BATCHES LOCKED: two threads sort that many batches between them. With LOCKED set to 1,
 * each holds one global lock while it sorts. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { BATCH = 2000 };
static atomic_long batches_left;
static int locked;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static int by_value(const void *a, const void *b)
{
    return (*(const unsigned *)a > *(const unsigned *)b) -
           (*(const unsigned *)a < *(const unsigned *)b);
}

static void *sort_batches(void *unused)
{
    unsigned values[BATCH];
    for (long batch; (batch = atomic_fetch_sub(&batches_left, 1)) > 0;) {
        unsigned state = (unsigned)batch;
        for (int i = 0; i < BATCH; i++)
            values[i] = state = state * 1664525 + 1013904223;
        if (locked)
            pthread_mutex_lock(&lock);
        qsort(values, BATCH, sizeof *values, by_value);
        if (locked)
            pthread_mutex_unlock(&lock);
    }
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t helper;
    if (argc != 3)
        return 2;
    batches_left = strtol(argv[1], NULL, 10);
    locked = argv[2][0] == '1';
    if (pthread_create(&helper, NULL, sort_batches, NULL))
        return 1;
    sort_batches(NULL);
    return pthread_join(helper, NULL);
}
