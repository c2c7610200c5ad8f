#include "harness/report/profile/unreached.h"

#include <stdlib.h>
#include <string.h>

static int by_module_and_name(const void *left, const void *right)
{
    const struct profile_function *a = left;
    const struct profile_function *b = right;
    int order = strcmp(a->module, b->module);
    return order ? order : strcmp(a->name, b->name);
}

/* The strings stay the profile's. */
static struct profile_function *list_unreached(const struct profile *profile, size_t *count)
{
    AUTO_FREE bool *reached = alloc_zeroed(profile->function_count, sizeof *reached);
    FOR_EACH (node, profile->nodes, profile->node_count)
        reached[node->function] = true;
    struct profile_function *functions = alloc_zeroed(profile->function_count, sizeof *functions);
    *count = 0;
    for (size_t i = 0; i < profile->function_count; i++)
        if (!reached[i])
            functions[(*count)++] = profile->functions[i];
    qsort(functions, *count, sizeof *functions, by_module_and_name);
    return functions;
}

void unreached_page(const struct page *page, const struct profile_view *view)
{
    size_t count;
    AUTO_FREE struct profile_function *functions = list_unreached(view->profile, &count);
    size_t shown = profile_view_rows(view, count);
    page_heading(page, TONE_STRONG, "%zu of %zu functions never ran", count,
                 view->profile->function_count);
    AUTO(table) table = table_with_columns("module,function", "ll");
    FOR_EACH (function, functions, shown) {
        table_cell(&table, TONE_FAINT, "%s", function->module);
        table_cell(&table, TONE_PLAIN, "%s", function->name);
    }
    page_table(page, &table);
    if (shown < count)
        page_item(page, TONE_FAINT, "and %zu more; -n 0 shows all", count - shown);
}

void unreached_put_json(struct json_writer *json, const struct profile *profile)
{
    size_t count;
    AUTO_FREE struct profile_function *functions = list_unreached(profile, &count);
    json_open(json, "unreached", '[');
    FOR_EACH (function, functions, count) {
        json_open(json, NULL, '{');
        json_put_text(json, "function", function->name);
        json_put_text(json, "module", *function->module ? function->module : NULL);
        json_close(json, '}');
    }
    json_close(json, ']');
}
