/* The files through which a step talks to the GitHub Actions runner. */
#pragma once

#include "core/base/error.h"
#include "core/base/text.h"

/* Past these the runner drops a step's summary, and its further annotations of one level. */
enum { RUNNER_SUMMARY_BYTES = 1 << 20, RUNNER_ANNOTATIONS = 10 };

/* A NULL value sets nothing. */
bool runner_output(const char *name, const char *value, struct error *err);
bool runner_summary(const struct text *markdown, struct error *err);
/* Appends the line for standard output that makes an "error", a "warning" or a "notice". */
void runner_annotation(struct text *out, const char *level, const char *message);

/* Keeps those files from this process's children, which could rewrite later steps through them. */
void runner_hide_files(void);
