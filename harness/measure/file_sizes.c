#include "harness/measure/file_sizes.h"

#include <string.h>

#include "adapters/meter/custom.h"
#include "adapters/os/files.h"

static void measure(const struct benchmark_side *side)
{
    const struct custom_metric *metric = side->config->metrics;
    AUTO_FREE char *path = path_join(side->build->root, metric->pattern);
    struct meter *meter = custom_meter_open(metric, path);
    AUTO(readings) readings = {0};
    meter->ops->collect(meter, 0, NULL, &readings);
    struct reading size = readings.items[0];
    size.meter = METER_SIZE;
    if (size.status == METRIC_OK) {
        benchmark_record(side->record, &size, ROUND_SOLO);
        side->record->stop = STOP_FIXED;
    } else {
        AUTO_FREE char *why =
            alloc_format("%s; `sizes` takes %s", size.reason,
                         strpbrk(metric->pattern, "*?") ? "no globs, so list each file"
                                                        : "files that are there after `build`");
        benchmark_fail(side->record, BENCHMARK_FAILED, why);
    }
    meter->ops->close(meter);
}

void file_size_measure(const struct benchmark_side *sides, size_t count, struct observer *observer)
{
    FOR_EACH (side, sides, count) {
        if (!side->record->failure)
            measure(side);
        if (count > 1 && side == sides)
            continue;
        if (side->record->failure)
            observer_note(observer, NOTE_ERROR, "%s", side->record->failure);
        else if (sides->record->failure)
            caveats_add(&side->record->caveats, CAVEAT_BASE_FAILED,
                        "it is new, because on the base %s", sides->record->failure);
    }
}
