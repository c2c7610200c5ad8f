/* The result document: the JSON that scripts read and machines exchange. */
#pragma once

#include "core/history/acceptance.h"
#include "core/verdict/result_kind.h"
#include "harness/report/render/json.h"

void document_put(struct json_writer *json, const char *key, const struct result *result,
                  bool with_samples);

/* Members of the open object. */
void acceptance_put_json(struct json_writer *json, const struct acceptance *acceptance);

/* A document in pieces, between which the caller may empty `out`. */
struct document_writer {
    struct json_writer json;
    bool with_samples;
    size_t critical_count; /* most metrics have as many samples as the last, */
    double critical;       /* and Student's t is slow to find */
};

/* `json` is from json_begin(). The result's runs are left to document_add_run(). */
struct document_writer document_begin(struct json_writer json, const struct result *result);
void document_add_run(struct document_writer *document, const struct run *run);
/* `acceptances` may be NULL. */
void document_end(struct document_writer *document, const struct result *result,
                  const struct acceptances *acceptances);
