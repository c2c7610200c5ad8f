/* The reports that the load generators wrk, ab and hey print. */
#pragma once

#include <stdbool.h>

enum latency { LATENCY_MEAN, LATENCY_P50, LATENCY_P90, LATENCY_P99, LATENCY_COUNT };

/* Of several in one output: their sums, and the worst of each latency. */
struct load_report {
    const char *generator; /* NULL if there is no whole report */
    bool fixed_duration;   /* this generator knows no other kind of load */
    double requests;       /* that were answered */
    double rejected;       /* of those, with an error's status */
    double broken;         /* connections that failed or timed out */
    double seconds;
    double latency_s[LATENCY_COUNT]; /* NaN where it does not say */
};

struct load_report load_report_read(const char *output);
