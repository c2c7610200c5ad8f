/* The records that the kernel writes to a sampling event's ring. */
#pragma once

#include <linux/perf_event.h>

#include "adapters/sampler/recording.h"
#include "adapters/sampler/ring_reader.h"

/* The fields of every sample. The user's registers and stack may follow. */
#define PERF_RECORDS_SAMPLE_TYPE                                                                   \
    (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD |                    \
     PERF_SAMPLE_CALLCHAIN)

struct perf_digest {
    struct recording recording;
    double cost_per_event;
    uint64_t lost;
    bool throttled;
};

uint64_t perf_records_register_mask(void);
/* Empties a ring into the reader. `ring` is its mapping: a page of control, and then the data. */
void perf_records_gather(struct perf_event_mmap_page *ring, size_t data_bytes,
                         struct ring_reader *reader);
void perf_records_digest(struct perf_digest *digest, const void *record, size_t size);
