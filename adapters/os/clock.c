#include "adapters/os/clock.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/random.h>
#include <time.h>

#include "adapters/os/signals.h"
#include "core/base/alloc.h"

double clock_now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int64_t clock_unix_s(void)
{
    return time(NULL);
}

bool clock_is_plausible(int64_t unix_s)
{
    return unix_s >= INT64_C(1735689600); /* 2025 */
}

char *clock_timestamp(void)
{
    return clock_timestamp_of(clock_unix_s());
}

char *clock_timestamp_of(int64_t unix_s)
{
    time_t then = (time_t)unix_s;
    struct tm parts;
    char timestamp[32];
    strftime(timestamp, sizeof timestamp, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&then, &parts));
    return alloc_string(timestamp);
}

bool clock_sleep(double seconds)
{
    /* In slices, because a signal that came just before would not cut one long sleep short. */
    double until_s = clock_now_s() + seconds;
    do {
        double slice_s = fmin(fmax(until_s - clock_now_s(), 0), 0.25);
        nanosleep(&(struct timespec){.tv_nsec = (long)(slice_s * 1e9)}, NULL);
    } while (!signals_received() && clock_now_s() < until_s);
    return !signals_received();
}

uint64_t system_random_seed(void)
{
    uint64_t seed = 0;
    if (getentropy(&seed, sizeof seed) != 0)
        abort(); /* only a kernel older than 3.17 lacks it */
    return seed;
}

char *system_unique_id(void)
{
    uint64_t high = system_random_seed();
    return alloc_format("%016" PRIx64 "%016" PRIx64, high, system_random_seed());
}
