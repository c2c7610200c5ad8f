/* The two kinds of line that `perf script` prints. `-F` may leave out any of their fields. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define PERF_RECORD_PREFIX "PERF_RECORD_"

/* [COMMAND] [[PID/]TID] [[CPU]] [MISC] [TIME OF DAY] [SECONDS:] [PERIOD] [EVENT:] [...] [FRAME] */
struct perf_heading {
    const char *command;
    int64_t pid;
    int64_t tid;
    double time_s;     /* NaN if it is not shown */
    uint64_t period;   /* 0 if it is not shown */
    const char *event; /* "" if it is not shown */
    char *rest;
};

/* ADDRESS [SYMBOL[+0xOFFSET]] [(FILE[+0xOFFSET])] [...] */
struct perf_frame {
    uint64_t address;
    char *symbol; /* "" if it is not shown */
    const char *module;
    bool has_file;
};

/* Whether it starts as a frame does. */
bool perf_line_has_address(const char *line);
/* Each cuts up the line, but only if it succeeds. A heading needs its time or its thread. */
bool perf_heading_parse(char *line, bool needs_time, struct perf_heading *heading);
bool perf_frame_parse(char *line, struct perf_frame *frame);
/* The frame on a heading's own line, where there is no call chain. */
bool perf_heading_frame(const struct perf_heading *heading, struct perf_frame *frame);
