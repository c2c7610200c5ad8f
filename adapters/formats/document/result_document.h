/* Reads benchreg's own result document. The file need not be trusted: its text is only data. */
#pragma once

#include "adapters/formats/input.h"
#include "core/history/acceptance.h"
#include "core/verdict/result.h"

struct result_document {
    /* Its kind, runs, comparisons and explanations (as much of one as the document holds). If there
     * are comparisons there is a run. No run's id, sitting, suite, start or machine field is NULL,
     * and each has an order. A metric of a webhook's `data` is ok and yet has no samples. */
    struct result result;
    struct acceptances acceptances;
};

/* Whether an input that was just opened is meant as a result document. */
bool result_document_recognise(const struct input *input);

/* "-" is standard input. Errors name the file and the place in it. */
bool result_document_read(const char *path, struct result_document *document, struct error *err);
/* The same for bytes in memory, which errors call `name`. */
bool result_document_parse(const char *name, const char *bytes, size_t length,
                           struct result_document *document, struct error *err);

typedef bool run_receiver(void *context, const struct run *run, struct error *err);
/* Shows each run as it is read. Only the result of `run` or `compare` is kept in `document` too,
 * so that an export may be larger than memory; of any other, just the acceptances are. With no
 * receiver, all is kept. */
bool result_document_stream(struct input *input, run_receiver *receive, void *context,
                            struct result_document *document, struct error *err);

void result_document_release(struct result_document *document);
