#include "core/run/units.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "core/run/metric.h"

struct scale {
    const char *spellings; /* separated by spaces */
    const char *name;
    double times;
    double over;
};

static const struct scale scales[] = {
    {"ps psec picosecond picoseconds", UNIT_SECONDS, 1, 1e12},
    {"ns nsec nsecs nanos nanosecond nanoseconds", UNIT_SECONDS, 1, 1e9},
    {"us \u00b5s \u03bcs usec usecs \u00b5sec \u03bcsec micros microsecond microseconds",
     UNIT_SECONDS, 1, 1e6},
    {"ms msec msecs millis millisecond milliseconds", UNIT_SECONDS, 1, 1e3},
    {"s sec secs second seconds", UNIT_SECONDS, 1, 1},
    {"min mins minute minutes", UNIT_SECONDS, 60, 1},
    {"h hr hour hours", UNIT_SECONDS, 3600, 1},
    {"B byte bytes", UNIT_BYTES, 1, 1},
    {"kB kbytes kilobyte kilobytes", UNIT_BYTES, 1e3, 1},
    {"MB mbytes megabyte megabytes", UNIT_BYTES, 1e6, 1},
    {"GB gbytes gigabyte gigabytes", UNIT_BYTES, 1e9, 1},
    {"TB terabyte terabytes", UNIT_BYTES, 1e12, 1},
    {"KiB kibibyte kibibytes", UNIT_BYTES, 0x1p10, 1},
    {"MiB mebibyte mebibytes", UNIT_BYTES, 0x1p20, 1},
    {"GiB gibibyte gibibytes", UNIT_BYTES, 0x1p30, 1},
    {"TiB tebibyte tebibytes", UNIT_BYTES, 0x1p40, 1},
    {"% percent pct", "%", 1, 1},
    {"count counts", UNIT_COUNT, 1, 1},
    {"op ops operation operations iter iters iteration iterations", "ops", 1, 1},
};

static const char HIGHER_WORDS[] = "throughput bandwidth speed speedup score fps qps rps tps iops "
                                   "flops mflops gflops ipc accuracy";
static const char LOWER_WORDS[] =
    "time latency duration elapsed sec seconds clock rtt size bytes memory rss heap alloc allocs "
    "allocated allocations instructions cycles branches misses accesses faults switches "
    "migrations blocks calls";

static bool is_among(const char *word, size_t length, const char *list)
{
    for (size_t size; (size = strcspn(list, " ")); list += size + (list[size] != '\0'))
        if (size == length && !strncasecmp(word, list, length))
            return true;
    return false;
}

static const struct scale *scale_of(const char *word)
{
    /* "Mb" may well be megabits, where "MB" and "mb" are not. */
    if (isupper((unsigned char)word[0]) && word[strlen(word) - 1] == 'b')
        return NULL;
    FOR_EACH (scale, scales, COUNT_OF(scales))
        if (is_among(word, strlen(word), scale->spellings))
            return scale;
    return NULL;
}

static bool measures(const struct scale *scale, const char *name)
{
    return scale && string_equal(scale->name, name);
}

static char *trimmed(const char *start, size_t length)
{
    struct text text = {0};
    for (; length && *start == ' '; length--)
        start++;
    text_append_bytes(&text, start, length);
    text_trim_end(&text);
    return text_take(&text);
}

struct unit unit_of(const char *written)
{
    const char *per = strcasestr(written, " per ");
    const char *bar = per ? per : strchrnul(written, '/');
    AUTO_FREE char *above = trimmed(written, (size_t)(bar - written));
    const char *after = bar + (per ? strlen(" per ") : *bar != '\0');
    AUTO_FREE char *below = trimmed(after, strlen(after));
    const struct scale *top = scale_of(above);
    const struct scale *bottom = scale_of(below);
    struct unit unit = {NULL, top ? top->times : 1, top ? top->over : 1};
    const char *name = top ? top->name : above;
    if (measures(bottom, UNIT_SECONDS)) {
        unit.times *= bottom->over;
        unit.over *= bottom->times;
        unit.name = alloc_format("%s/s", name);
    } else if (!*below || (measures(bottom, "ops") &&
                           (measures(top, UNIT_SECONDS) || measures(top, UNIT_BYTES)))) {
        unit.name = alloc_string(name);
    } else {
        unit.name = alloc_format("%s/%s", name, measures(bottom, "ops") ? "op" : below);
    }
    return unit;
}

void unit_release(struct unit *unit)
{
    free(unit->name);
    *unit = (struct unit){0};
}

const char *unit_of_metric(const char *metric)
{
    static const struct {
        const char *names;
        const char *unit;
    } own[] = {
        {METRIC_WALL_TIME " " METRIC_CPU_TIME " " METRIC_USER_TIME " " METRIC_SYS_TIME
                          " " METRIC_QUEUE_TIME " task-clock cpu-clock",
         UNIT_SECONDS},
        {METRIC_MAX_RSS, UNIT_BYTES},
        {METRIC_PAGE_FAULTS " " METRIC_CONTEXT_SWITCHES " " METRIC_INSTRUCTIONS
                            " cycles branches branch-misses page-faults context-switches"
                            " cpu-migrations",
         UNIT_COUNT},
    };
    FOR_EACH (row, own, COUNT_OF(own))
        if (is_among(metric, strcspn(metric, ":"), row->names))
            return row->unit;
    return "";
}

static bool has_word(const char *name, const char *list)
{
    while (*name) {
        size_t length = 0;
        while (isalpha((unsigned char)name[length]))
            length++;
        if (is_among(name, length, list))
            return true;
        name += length ? length : 1;
    }
    return false;
}

static bool names_a_rate(const char *name)
{
    static const char *const endings[] = {"/s",      "/sec",       "per_s",
                                          "per_sec", "per_second", "per-second"};
    FOR_EACH (ending, endings, COUNT_OF(endings))
        if (string_ends_with(name, *ending))
            return true;
    return false;
}

enum direction direction_implied(const char *metric, const char *unit)
{
    if (string_equal(unit, UNIT_SECONDS) || string_starts_with(unit, UNIT_SECONDS "/") ||
        string_ends_with(unit, "/op"))
        return DIRECTION_LOWER;
    if (names_a_rate(unit) || names_a_rate(metric) || has_word(unit, HIGHER_WORDS) ||
        has_word(metric, HIGHER_WORDS))
        return DIRECTION_HIGHER;
    return has_word(unit, LOWER_WORDS) || has_word(metric, LOWER_WORDS) ? DIRECTION_LOWER
                                                                        : DIRECTION_UNKNOWN;
}
