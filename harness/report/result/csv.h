/* A row for each comparison; or, where nothing was judged, for each solo sample. */
#pragma once

#include "core/verdict/result.h"
#include "harness/report/render/page.h"

void csv_write(const struct page *page, const struct result *result);

enum csv_detail {
    CSV_BRIEF, /* solo samples, and what names them */
    CSV_FULL,  /* tandem samples, failures and gaps too, and all that tells series and runs apart */
};

/* The rows of samples in pieces, between which the caller may empty `out`. */
void csv_begin_samples(struct text *out, enum csv_detail detail);
void csv_add_run(struct text *out, enum csv_detail detail, const struct run *run);
