#include "harness/profile/graphs.h"

#include <ctype.h>

#include "adapters/os/replacement.h"
#include "harness/report/profile/profile_view.h"

enum { MOST_FILE_STEM = 100 };

static void append_safely(struct text *stem, const char *name)
{
    for (const char *at = name; *at && at - name < MOST_FILE_STEM; at++)
        text_append_char(stem,
                         isalnum((unsigned char)*at) || (*at == '-' && at > name) ? *at : '_');
}

static const struct explanation *owner_of(const char *stem, const struct result *earlier)
{
    AUTO_FREE char *path = alloc_format("%s.%s.svg", stem, graph_kind_names[GRAPH_DIFF]);
    FOR_EACH (other, earlier->explanations, earlier->explanation_count)
        if (string_list_contains(&other->graphs, path))
            return other;
    return NULL;
}

/* A benchmark's later explanations add their metric. Names that are still the same, as those may be
 * that differ only in what a file's name cannot hold, are told apart by a number. */
static char *stem_for(const char *prefix, const struct explanation *explanation,
                      const struct result *earlier)
{
    AUTO(text) name = {0};
    text_append(&name, prefix);
    append_safely(&name, explanation->benchmark);
    const struct explanation *owner = owner_of(text_string(&name), earlier);
    if (owner && string_equal(owner->benchmark, explanation->benchmark) &&
        !string_equal(owner->metric, explanation->metric)) {
        text_append_char(&name, '.');
        append_safely(&name, explanation->metric);
    }
    char *stem = alloc_string(text_string(&name));
    for (int number = 2; owner_of(stem, earlier); number++)
        alloc_replace(&stem, alloc_format("%s.%d", text_string(&name), number));
    return stem;
}

void graphs_draw(const struct explain_request *request, const struct profile *profiles,
                 const struct result *earlier, struct observer *observer,
                 struct explanation *explanation)
{
    const struct profile_view views[GRAPH_KIND_COUNT] = {
        [GRAPH_DIFF] = {&profiles[1], .base = &profiles[0], .explanation = explanation},
        [GRAPH_BASE] = {.profile = &profiles[0]},
        [GRAPH_HEAD] = {.profile = &profiles[1]}};
    AUTO_FREE char *stem =
        request->graph_prefix ? stem_for(request->graph_prefix, explanation, earlier) : NULL;
    for (size_t kind = 0; kind < GRAPH_KIND_COUNT; kind++) {
        struct profile_view view = views[kind];
        AUTO_FREE char *title =
            alloc_format("%s: %s", explanation->benchmark,
                         view.base ? "head against base" : graph_kind_names[kind]);
        view.title = title;
        AUTO(text) picture = {0};
        flame_graph_write(&(struct page){.out = &picture}, &view);
        if (request->keeps_pictures)
            explanation->pictures[kind] = alloc_string(picture.data);
        if (!stem)
            continue;
        AUTO_FREE char *path = alloc_format("%s.%s.svg", stem, graph_kind_names[kind]);
        struct error err;
        if (file_replace(path, &picture, &err))
            string_list_add(&explanation->graphs, path);
        else
            observer_note(observer, NOTE_WARNING, "%s", err.message);
    }
}
