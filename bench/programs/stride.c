/* The same instructions, as many times, whatever the stride. */
#include "driver.h"

#ifndef STRIDE
#define STRIDE 1
#endif
enum { SLOTS = 1 << 15 };
unsigned stride = STRIDE;
static volatile unsigned long slots[SLOTS];

static void prepare(void)
{
    for (unsigned i = 0; i < SLOTS; i++)
        slots[i] = i;
}

static unsigned long work(void)
{
    unsigned long sum = 0;
    for (unsigned i = 0, at = 0; i < 4 * SLOTS; i++, at = (at + stride) % SLOTS)
        sum += slots[at];
    return sum;
}
