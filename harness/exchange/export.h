/* Writes stored runs out, one at a time, so that a long history needs little memory. */
#pragma once

#include "harness/history/run_list.h"
#include "harness/report/render/page.h"

/* Replaces the file at `path`, in one step, with a result document of these stored runs (NULL: all)
 * and of every acceptance. The same content always gives the same bytes. */
bool export_save(struct store *store, const struct string_list *run_ids, const char *path,
                 struct error *err);

enum export_form {
    EXPORT_DOCUMENT,       /* a line a run, with the acceptances */
    EXPORT_CSV,            /* in full detail */
    EXPORT_SHOWN_DOCUMENT, /* as `history` shows them */
    EXPORT_SHOWN_CSV,
};

/* The same for a run list's runs. A NULL `path` is standard output. */
bool export_write(struct run_list *run_list, enum export_form form, const char *path,
                  struct error *err);
/* A page for each of its tracks, in the manner of `page`. */
bool export_write_pages(struct run_list *run_list, const struct page *page, const char *path,
                        struct error *err);
/* Of the latest commit that was measured without changes. */
bool export_for_bencher(struct run_list *run_list, struct text *out, struct error *err);
