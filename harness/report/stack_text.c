#include "harness/report/stack_text.h"

#include "core/tally.h"
#include "harness/report/escape.h"

void folded_write(const struct page *page, const struct profile_view *view)
{
    const struct profile *profile = view->profile;
    double quantum = profile_quantum(profile);
    AUTO_FREE size_t *path = alloc_zeroed(profile->node_count + 1, sizeof *path);
    for (size_t i = 0; i < profile->node_count; i++) {
        if (profile->nodes[i].self <= 0)
            continue;
        for (size_t depth = profile_path(profile, i, path, SIZE_MAX); depth-- > 0;) {
            escape_line(page->out, profile->functions[path[depth]].name);
            text_append_char(page->out, depth ? ';' : ' ');
        }
        text_printf(page->out, "%.0f\n", profile->nodes[i].self / quantum);
    }
}
