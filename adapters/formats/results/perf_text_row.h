/* One row of the text that `perf stat` prints:
 *
 *     [TIME] [ID [CPUS]] VALUE [UNIT] EVENT [CGROUP] [# ...] [( +- NOISE% )] [(PERCENT%)] */
#pragma once

#include "adapters/formats/results/numeral.h"
#include "adapters/formats/results/perf_counts.h"

struct perf_text_row {
    struct numeral numeral;  /* if the status is ok; its value needs the decimal mark */
    struct perf_count count; /* all but that value */
    bool timed;              /* it is of an interval */
    struct text place;
    struct text unit;
    struct text event;
};

/* False if the line is no such row. */
bool perf_text_row_parse(const char *line, struct perf_text_row *row);
void perf_text_row_release(struct perf_text_row *row);
