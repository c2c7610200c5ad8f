/* Time, and randomness from the system. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Seconds on a clock that never jumps. */
double clock_now_s(void);
int64_t clock_unix_s(void);
/* False for a time before this program was written, as on a board that has just booted. */
bool clock_is_plausible(int64_t unix_s);
/* Now, as 2026-01-31T12:00:00Z. The caller frees it. */
char *clock_timestamp(void);
char *clock_timestamp_of(int64_t unix_s);
/* False, within a quarter of a second, if a signal has asked benchreg to stop. */
bool clock_sleep(double seconds);

uint64_t system_random_seed(void);
/* 32 random hexadecimal digits. The caller frees them. */
char *system_unique_id(void);
