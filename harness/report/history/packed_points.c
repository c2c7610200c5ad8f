#include "harness/report/history/packed_points.h"

#include <math.h>

enum { COMMIT, VALUE, BELOW, ABOVE, SAMPLES, SITTINGS, SCALED, COLUMNS };
enum { DIGITS = 4, DIGITS_OF_RANGE = 3, LEAST_EXPONENT = -300 };
/* A doubled difference of two such numbers is still exact in JavaScript. */
static const double LARGEST_UNITS = 0x1p50;

static int choose_exponent(const struct series *series)
{
    double least = INFINITY;
    double largest = 0;
    double bottom = INFINITY;
    double top = -INFINITY;
    bool whole = true;
    FOR_EACH (point, series->points, series->count) {
        const double figures[] = {point->low, point->value, point->high};
        FOR_EACH (figure, figures, COUNT_OF(figures)) {
            least = *figure == 0 ? least : fmin(least, fabs(*figure));
            largest = fmax(largest, fabs(*figure));
        }
        bottom = fmin(bottom, point->value);
        top = fmax(top, point->value);
        /* The median of an even number of counts can end in a half. */
        whole &= 2 * point->value == floor(2 * point->value);
    }
    if (largest == 0)
        return 0;
    bool is_size = string_equal(series->key.unit, UNIT_BYTES);
    double exponent = floor(log10(least)) + 1 - DIGITS - is_size;
    if (top > bottom)
        exponent = fmin(exponent, floor(log10(top - bottom)) + 1 - DIGITS_OF_RANGE);
    /* Sizes are shown in MiB and the like, but other numbers down to their units. */
    if (series->key.exact || !is_size)
        exponent = fmin(exponent, 0);
    if (whole)
        exponent = fmax(exponent, -2);
    return (int)fmax(fmax(exponent, ceil(log10(largest / LARGEST_UNITS))), LEAST_EXPONENT);
}

static void put_unsigned(struct text *out, uint64_t number)
{
    static const char alphabet[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (; number >= 32; number /= 32)
        text_append_char(out, alphabet[32 + number % 32]);
    text_append_char(out, alphabet[number]);
}

static void put_column(struct text *out, const int64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        put_unsigned(out, (uint64_t)(numbers[i] < 0 ? -2 * numbers[i] - 1 : 2 * numbers[i]));
        if (numbers[i])
            continue;
        size_t first = i;
        while (i + 1 < count && !numbers[i + 1])
            i++;
        put_unsigned(out, i - first);
    }
}

int points_pack(const struct series *series, size_t origin, struct text *out)
{
    size_t count = series->count;
    int exponent = choose_exponent(series);
    double scale = pow(10, -exponent);
    AUTO_FREE int64_t *table = alloc_zeroed(count, COLUMNS * sizeof *table);
    int64_t before[COLUMNS] = {[COMMIT] = (int64_t)origin};
    for (size_t i = 0; i < count; i++) {
        const struct point *point = &series->points[i];
        int64_t value = llround(point->value * scale);
        const int64_t row[COLUMNS] = {(int64_t)point->commit,
                                      value,
                                      value - llround(point->low * scale),
                                      llround(point->high * scale) - value,
                                      point->samples,
                                      point->sittings,
                                      point->scaled};
        for (size_t column = 0; column < COLUMNS; column++) {
            table[column * count + i] = row[column] - before[column];
            if (column != BELOW && column != ABOVE)
                before[column] = row[column] + (column == COMMIT);
        }
    }
    for (size_t column = 0; column < COLUMNS; column++)
        put_column(out, table + column * count, count);
    return exponent;
}
