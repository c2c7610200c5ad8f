#include "harness/report/render/csv_row.h"

#include <math.h>

#include "harness/report/render/escape.h"

void csv_texts(struct text *out, const char *const *texts, size_t count)
{
    FOR_EACH (text, texts, count) {
        escape_csv(out, *text);
        text_append_char(out, ',');
    }
}

void csv_numbers(struct text *out, const double *numbers, size_t count)
{
    FOR_EACH (number, numbers, count)
        text_printf(out, isfinite(*number) ? "%.15g," : ",", *number);
}

void csv_end_row(struct text *out)
{
    out->data[out->length - 1] = '\n';
}

const char *csv_truth(bool truth)
{
    return truth ? "true" : "false";
}
