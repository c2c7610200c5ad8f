/* What the files of `github_forge` share. */
#pragma once

#include "adapters/forge/forge.h"

/* From the runner's variables and its event file. After a run, it sets *run to that one's id. */
bool github_read_event(struct forge_event *event, int64_t *run, struct error *err);
/* Events and the API describe a pull request alike. */
void github_read_pull(struct pull *pull, const struct json_t *object);

/* The files and commands through which a step talks to the runner. */
bool runner_output(const struct forge *forge, const char *name, const char *value,
                   struct error *err);
bool runner_summary(const struct text *markdown, struct error *err);
void runner_annotation(struct text *out, const char *level, const char *message);
void runner_line_warning(struct text *out, const char *file, unsigned line, const char *message);
/* Keeps those files from this process's children, which could rewrite later steps through them. */
void runner_hide_files(void);
