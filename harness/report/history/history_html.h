/* The history as an HTML page, written a series at a time. The caller may empty `out` between
 * calls. The scripts in web/ draw it. */
#pragma once

#include "core/base/text.h"
#include "harness/report/history/downsample.h"
#include "harness/report/render/json.h"

struct history_html {
    struct text *out;
    const struct commit_line *line;
    size_t first_commit; /* of the line; those before it are left out */
    struct allowance allowance;
    const char *commit_url; /* with {commit} in it, or NULL */
    struct line_tags tags;  /* the page releases them */

    struct text index; /* the JSON that ends the page, so far */
    struct json_writer json;
    size_t series_count;
    size_t downsampled_count;
};

/* The part of the series from that commit on. It borrows everything, and may have no points. */
struct series series_since(const struct series *series, size_t first_commit);

void history_html_begin(struct history_html *page, const char *title);
/* The steps are those of the whole series. */
void history_html_add(struct history_html *page, const struct series *series,
                      const struct steps *steps);
/* `uncharted` names the stored benchmarks that have no series. */
void history_html_end(struct history_html *page, const struct string_list *uncharted);
void history_html_release(struct history_html *page);
