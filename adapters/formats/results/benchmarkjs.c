/* benchmark.js, as its benchmarks turn themselves into text:
 *     NAME x 1,234 ops/sec +/-0.56% (78 runs sampled) */
#include <string.h>

#include "adapters/formats/results/printed.h"
#include "adapters/formats/results/reader.h"
#include "adapters/formats/results/reported.h"

#define UNIT "ops/sec"

/* Gives the end of the name; NULL if the line is no result. */
static const char *parse(const char *line, struct amount *rate)
{
    const char *times = printed_last(line, " x ");
    const char *at = times;
    return times && string_ends_with(line, " sampled)") && printed_take(&at, "x") &&
                   printed_take_amount(&at, true, rate) && string_equal(rate->unit, UNIT)
               ? times
               : NULL;
}

static bool read_text(const struct text *content, struct import_table *table, struct error *err)
{
    static const struct reported_metric throughput = {METRIC_THROUGHPUT, UNIT, DIRECTION_HIGHER};
    AUTO(lines) lines = lines_of(content);
    for (const char *line; (line = printed_next(&lines));) {
        struct amount rate;
        const char *end = parse(line, &rate);
        if (!end) {
            if (strstr(line, UNIT))
                import_table_note_unread(table, lines.number, NULL);
            continue;
        }
        AUTO_FREE char *name = printed_trimmed(line, end);
        struct reported result = {table, name, lines.number};
        if (!(string_ends_with(line, "(0 runs sampled)")
                  ? reported_fail(&result, "benchmark.js sampled no run", err)
                  : reported_add(&result, throughput, rate.value, err)))
            return error_prefix(err, "line %zu", lines.number);
    }
    return true;
}

static bool is_result(const char *line)
{
    struct amount rate;
    return parse(line, &rate);
}

static bool recognises(const struct text *content)
{
    return printed_any(content, UNIT, is_result);
}

const struct results_reader benchmarkjs_reader = {"benchmark.js", .recognises_text = recognises,
                                                  .read_text = read_text};
