/* The result document: the JSON that scripts read and machines exchange. */
#pragma once

#include "core/history/acceptance.h"
#include "core/verdict/result_kind.h"
#include "harness/report/render/json_stream.h"

/* Without samples it is on one line. */
void document_write(const struct result *result, bool with_samples, struct text *out);

enum document_layout {
    DOCUMENT_ONE_LINE = 0,
    DOCUMENT_LINE_A_RUN = 2,
    DOCUMENT_INDENTED = 16,
};

/* The same in pieces, between which the caller may empty `out`. */
struct document_writer {
    struct json_stream json;
    bool with_samples;
    size_t critical_count; /* most metrics have as many samples as the last, */
    double critical;       /* and Student's t is slow to find */
};

/* The result's runs are left to document_add_run(). */
struct document_writer document_begin(const struct result *result, enum document_layout layout,
                                      struct text *out);
void document_add_run(struct document_writer *document, const struct run *run);
/* `acceptances` may be NULL. */
void document_end(struct document_writer *document, const struct result *result,
                  const struct acceptances *acceptances);
