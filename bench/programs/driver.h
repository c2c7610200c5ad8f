/* Runs equal batches of a library's work, so that one more batch in fifty is 2% more. */
#pragma once

#include <stdlib.h>

#ifndef UNITS
#define UNITS 1L
#define BATCHES 50
#endif

static void prepare(void);
static unsigned long work(void);

/* The arguments stand in for UNITS and BATCHES while those are being chosen. */
int main(int argc, char **argv)
{
    long units = argc > 2 ? strtol(argv[1], NULL, 10) * strtol(argv[2], NULL, 10) : UNITS * BATCHES;
    unsigned long sum = 0;
    prepare();
    for (long i = 0; i < units; i++)
        sum += work();
    return units && !sum;
}
