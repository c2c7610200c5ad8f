/* Where a command's answer goes: standard output or -o, webhooks, and the exit status. */
#pragma once

#include "harness/cli/invocation.h"

/* Chooses the format, and checks that -o can be written. */
bool output_prepare(struct invocation *invocation, struct error *err);
bool output_is(const struct invocation *invocation, const char *format);
/* Text, Markdown or JSON. */
bool output_is_plain(const struct format *format);
/* Whether an answer may be written there. NULL is standard output. */
bool output_check_path(const char *path, struct error *err);
/* NULL for standard output. */
const char *output_path(const struct invocation *invocation);
/* A page in the chosen format, over `out`. */
struct page output_page(const struct invocation *invocation, struct text *out);
bool output_write(const struct invocation *invocation, const struct text *content,
                  struct error *err);
bool output_print(const struct text *content, struct error *err);
/* The same for users' text, which a CI runner must not take for a command. */
bool output_print_guarded(const struct text *content, struct error *err);

/* Reports, notifies and sets the exit status. If `measured` is false, `err` says why, and what
 * was finished is reported but not announced. */
bool output_conclude(struct invocation *invocation, struct result *result, bool measured,
                     struct error *err);
/* The same for joined shards, once they are stored. It is an error if one is missing, repeated, cut
 * short or of something else. Each of `machines` must have run them all. It needs no config. */
bool output_conclude_shards(struct invocation *invocation, struct result *joined,
                            const struct string_list *machines, struct error *err);
/* People get the heading, each commit that failed, and the warning, which may be NULL. */
bool output_conclude_backfill(struct invocation *invocation, const struct result *result,
                              const char *heading, const char *warning, struct error *err);
