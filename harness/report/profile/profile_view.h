/* A profile, how it is to be shown, and the formats in which it can be. */
#pragma once

#include "core/profile/explanation.h"
#include "core/profile/function_name.h"
#include "harness/report/profile/annotation.h"

struct profile_view {
    const struct profile *profile;
    const char *title;
    size_t limit; /* the rows of a table; 0: all */
    bool by_thread;
    const struct annotation *annotation; /* or NULL */
    /* Both for a difference, else neither: */
    const struct profile *base;
    const struct explanation *explanation;
};

static inline size_t profile_view_rows(const struct profile_view *view, size_t count)
{
    return view->limit && view->limit < count ? view->limit : count;
}

/* What a format can show, besides one whole profile. */
enum writer_ability {
    SHOWS_CAVEATS = 1 << 0,
    SHOWS_ANNOTATION = 1 << 1,
    SHOWS_DIFFERENCE = 1 << 2,
    SHOWS_THREADS = 1 << 3,
    SHOWS_ROWS = 1 << 4,
};

struct profile_writer {
    const char *name;
    const char *extension;
    unsigned abilities;
    size_t usual_limit;
    bool markdown;
    /* Optional: refuses a profile that it cannot show, or adds a caveat about what it leaves out.
     */
    bool (*prepare)(struct profile *profile, struct error *err);
    void (*write)(const struct page *page, const struct profile_view *view);
};

/* By `name` if there is one, else by the extension of `path`, else text. Both may be NULL. */
const struct profile_writer *profile_writer_choose(const char *name, const char *path,
                                                   struct error *err);
/* The names of the formats that can, for a message. The caller frees it. */
char *profile_writers_able(enum writer_ability ability);

/* The views. Each is described at the top of its file, and has a row in profile_view.c. */
/* What was sampled, and how much. The caller frees it. */
char *profile_summary(const struct profile_view *view);
void profile_page(const struct page *page, const struct profile_view *view);
void profile_json_write(const struct page *page, const struct profile_view *view);
void profile_csv_write(const struct page *page, const struct profile_view *view);
/* With a base it is differential: red where a frame's own cost rose, blue where it fell. */
void flame_graph_write(const struct page *page, const struct profile_view *view);
/* The profile must have snapshots. */
void heap_plot_write(const struct page *page, const struct profile_view *view);
/* With a base, each line has its count and then the head's, as flamegraph.pl reads a difference. */
void folded_write(const struct page *page, const struct profile_view *view);
/* A profile that has no times is given evenly spaced ones. */
void perf_script_write(const struct page *page, const struct profile_view *view);
bool chrome_trace_prepare(struct profile *profile, struct error *err);
void chrome_trace_write(const struct page *page, const struct profile_view *view);
