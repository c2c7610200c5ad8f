#include "harness/profile/culprit_sources.h"

#include <string.h>

#include "adapters/os/files.h"
#include "core/run/metric.h"
#include "harness/profile/source_lines.h"

/* Functions in each direction, a function's lines that are looked at, and those that are kept. */
enum { MOST_FUNCTIONS = 20, MOST_HOT_LINES = 200, MOST_LINES = 3 };
/* Of a function's change: less is not worth a line, or a caller's name. */
static const double LEAST_OF_A_LINE = 0.1;
static const double LEAST_OF_A_CALLER = 0.25;

struct sources {
    const struct profile *profiles;
    struct string_list labels[DIFF_SIDES]; /* by function */
    struct edits *edits;
    double rounds;
    struct function_edit {
        bool looked_up;
        struct edit edit;
    } * by_function[DIFF_SIDES];
};

static void sources_release(struct sources *sources)
{
    for (size_t side = 0; side < DIFF_SIDES; side++) {
        string_list_release(&sources->labels[side]);
        free(sources->by_function[side]);
    }
}

static const char *path_under(const char *root, const char *path)
{
    size_t length = root ? strlen(root) : 0;
    return length && string_starts_with(path, root) && path[length] == '/' ? path + length + 1
                                                                           : NULL;
}

/* From the side's root if it is a file there. A compiler's cache can hand out objects that name
 * another of the trees, and -ffile-prefix-map leaves a relative path. */
static char *tree_path(const struct edits *edits, enum diff_side side, const char *file)
{
    const char *own = edits->sides[side]->build->root;
    AUTO_FREE char *joined = path_join(own, file);
    AUTO_FREE char *real = realpath(joined, NULL);
    const char *roots[] = {own, edits->sides[1 - side]->build->root, edits->repository};
    FOR_EACH (root, roots, real ? COUNT_OF(roots) : 0) {
        AUTO_FREE char *real_root = *root ? realpath(*root, NULL) : NULL;
        if (path_under(real_root, real))
            return alloc_string(path_under(real_root, real));
    }
    /* What a library calls ./string/memset.c is no file of this tree. */
    return real || *file == '/' ? alloc_string(real ? real : file) : NULL;
}

/* Until they are matched, `delta` is a line's whole cost. */
struct lines {
    struct line_change *items;
    size_t count;
};

static void lines_keep(struct lines *lines, size_t count)
{
    for (; lines->count > count; lines->count--)
        FREE_EACH(lines->items[lines->count - 1].file, lines->items[lines->count - 1].source);
}

static void lines_release(struct lines *lines)
{
    lines_keep(lines, 0);
    free(lines->items);
}

static int by_place(const void *left, const void *right)
{
    const struct line_change *a = left;
    const struct line_change *b = right;
    int order = strcmp(a->file, b->file);
    return order ? order : ORDER(a->line, b->line);
}

static int highest_first(const void *left, const void *right)
{
    const struct line_change *a = left;
    const struct line_change *b = right;
    return a->delta != b->delta ? ORDER(b->delta, a->delta) : by_place(left, right);
}

/* With the files as the profile names them. */
static void sum_lines(const struct sources *sources, enum diff_side side, const char *label,
                      struct lines *lines)
{
    const struct profile *profile = &sources->profiles[side];
    AUTO_FREE struct line_change *all = NULL;
    size_t count = 0;
    FOR_EACH (entry, profile->address_costs, profile->address_cost_count)
        if (entry->file && entry->self > 0 &&
            string_equal(sources->labels[side].items[entry->function], label))
            *ARRAY_PUSH(all, count) =
                (struct line_change){entry->file, entry->line, .delta = entry->self};
    SORT(all, count, by_place);
    FOR_EACH (entry, all, count) {
        if (entry == all || by_place(entry - 1, entry))
            *ARRAY_PUSH(lines->items, lines->count) =
                (struct line_change){alloc_string(entry->file), .line = entry->line};
        lines->items[lines->count - 1].delta += entry->delta / sources->rounds;
    }
}

static void find_hot_lines(const struct sources *sources, enum diff_side side, const char *label,
                           struct lines *lines)
{
    AUTO(lines) sampled = {0};
    sum_lines(sources, side, label, &sampled);
    SORT(sampled.items, sampled.count, highest_first);
    lines_keep(&sampled, MOST_HOT_LINES);
    SORT(sampled.items, sampled.count, by_place);
    AUTO(source_file) source = {0};
    FOR_EACH (line, sampled.items, sampled.count) {
        char *path = tree_path(sources->edits, side, line->file);
        if (!path)
            continue;
        AUTO_FREE char *whole = path_join(sources->edits->sides[side]->build->root, path);
        *ARRAY_PUSH(lines->items, lines->count) = (struct line_change){
            path, line->line, line->delta, .source = source_file_line(&source, whole, line->line)};
    }
}

/* By their text, since an edit above them changes their numbers. */
static bool are_alike(const struct line_change *a, const struct line_change *b)
{
    if (a->source && b->source)
        return string_equal(a->source, b->source);
    return a->line == b->line && string_equal(basename(a->file), basename(b->file));
}

static double cost_of_like(const struct lines *lines, const struct line_change *line)
{
    double sum = 0;
    FOR_EACH (other, lines->items, lines->count)
        sum += are_alike(other, line) ? other->delta : 0;
    return sum;
}

static double cost_of_unmatched(const struct lines *lines, const struct lines *others)
{
    double sum = 0;
    FOR_EACH (line, lines->items, lines->count)
        sum += cost_of_like(others, line) > 0 ? 0 : line->delta;
    return sum;
}

/* Lines that are alike share their gain by cost. So do those that only the head has, which are
 * taken to be what became of those that only the base has. */
static void keep_gains(const struct lines *base, struct lines *head, struct function_change *change)
{
    double rewritten[] = {cost_of_unmatched(base, head), cost_of_unmatched(head, base)};
    AUTO_FREE double *gains = alloc_zeroed(head->count + 1, sizeof *gains);
    FOR_EACH (line, head->items, head->count) {
        double before = cost_of_like(base, line);
        double kept = before > 0 ? before / cost_of_like(head, line)
                                 : rewritten[DIFF_OLD] / rewritten[DIFF_NEW];
        gains[line - head->items] = line->delta * (1 - kept);
    }
    FOR_EACH (line, head->items, head->count)
        line->delta = gains[line - head->items];
    SORT(head->items, head->count, highest_first);
    size_t count = 0;
    while (count < head->count && count < MOST_LINES &&
           head->items[count].delta >= LEAST_OF_A_LINE * function_change_delta(change))
        count++;
    lines_keep(head, count);
    change->lines = head->items;
    change->line_count = head->count;
    *head = (struct lines){0};
}

static struct edit edit_of_caller(const struct sources *sources, enum diff_side side,
                                  size_t function)
{
    struct function_edit *known = &sources->by_function[side][function];
    if (!known->looked_up)
        known->edit =
            edits_of_function(sources->edits, sources->profiles[side].functions[function].name,
                              &(struct string_list){0});
    known->looked_up = true;
    return known->edit;
}

/* Its lines also lead to what was inlined into it. */
static struct edit edit_of_itself(const struct sources *sources, const char *label,
                                  const struct lines *lines)
{
    AUTO(string_list) files = {0};
    FOR_EACH (line, lines->items, lines->count)
        if (*line->file != '/' && !string_list_contains(&files, line->file))
            string_list_add(&files, line->file);
    struct edit edit = {0};
    FOR_EACH (line, lines->items, lines->count)
        edit = edit.found ? edit : edits_around_line(sources->edits, line->file, line->line);
    for (size_t side = 0; side < DIFF_SIDES; side++)
        for (size_t i = 0; !edit.found && i < sources->labels[side].count; i++)
            if (string_equal(sources->labels[side].items[i], label))
                edit = edits_of_function(sources->edits, sources->profiles[side].functions[i].name,
                                         &files);
    return edit;
}

struct touched_caller {
    const char *label;
    struct edit edit;
    double delta;
};

/* Each of the function's stacks counts for the nearest touched function on it. */
static void list_touched_callers(const struct sources *sources, enum diff_side side,
                                 const char *label, struct touched_caller **callers, size_t *count)
{
    const struct profile *profile = &sources->profiles[side];
    char *const *labels = sources->labels[side].items;
    FOR_EACH (node, profile->nodes, profile->node_count) {
        if (node->self <= 0 || !string_equal(labels[node->function], label))
            continue;
        size_t at = node->parent;
        while (at != PROFILE_ROOT &&
               (string_equal(labels[profile->nodes[at].function], label) ||
                !edit_of_caller(sources, side, profile->nodes[at].function).found))
            at = profile->nodes[at].parent;
        if (at == PROFILE_ROOT)
            continue;
        size_t function = profile->nodes[at].function;
        size_t i = 0;
        while (i < *count && !string_equal((*callers)[i].label, labels[function]))
            i++;
        if (i == *count)
            *ARRAY_PUSH(*callers, *count) = (struct touched_caller){
                labels[function], .edit = edit_of_caller(sources, side, function)};
        (*callers)[i].delta += (side == DIFF_NEW ? node->self : -node->self) / sources->rounds;
    }
}

static struct edit find_touched_caller(const struct sources *sources,
                                       struct function_change *change)
{
    AUTO_FREE struct touched_caller *callers = NULL;
    size_t count = 0;
    list_touched_callers(sources, DIFF_OLD, change->function, &callers, &count);
    list_touched_callers(sources, DIFF_NEW, change->function, &callers, &count);
    double most = LEAST_OF_A_CALLER;
    struct edit edit = {0};
    FOR_EACH (caller, callers, count) {
        double share = caller->delta / function_change_delta(change);
        if (share < most)
            continue;
        most = share;
        edit = caller->edit;
        alloc_replace(&change->touched_caller, alloc_string(caller->label));
    }
    return edit;
}

static bool has_frames(const struct profile *profile, const struct definition *definition)
{
    FOR_EACH (function, profile->functions, profile->function_count) {
        if (!strstr(function->name, definition->name))
            continue;
        AUTO(source_name) name = source_name_of(function->name);
        if (source_name_is_of(&name, definition))
            return true;
    }
    return false;
}

/* One that was inlined, or whose call is its last act, is on no stack. NULL unless there is just
 * one such whose source has the call. */
static const struct edited_body *find_hidden_caller(const struct sources *sources,
                                                    const char *function)
{
    AUTO(source_name) name = source_name_of(string_or_empty(function));
    const struct edited_body *found = NULL;
    FOR_EACH (body, sources->edits->bodies, sources->edits->body_count) {
        if (!source_name_is_called(&name, body->text) ||
            has_frames(&sources->profiles[DIFF_NEW], body->definition))
            continue;
        if (found)
            return NULL;
        found = body;
    }
    return found;
}

static void add_touch(const struct sources *sources, struct lines *lines,
                      struct function_change *change)
{
    const struct edits *edits = sources->edits;
    FOR_EACH (line, lines->items, lines->count)
        line->touched = edits_touch_line(edits, line->file, line->line);
    struct edit edit = edit_of_itself(sources, change->function, lines);
    /* No definition is found for [libz.so], (anonymous) or <module>, nor for a file's symbol that
     * is a variable inside a function. */
    AUTO(source_name) name = source_name_of(change->function);
    bool can_tell = !edits->has_unread_code &&
                    !string_equal(sources->profiles->source, METER_SIZE) &&
                    (*name.name || string_equal(change->function, "[kernel]"));
    change->touched = edit.found ? IN_DIFF_YES : can_tell ? IN_DIFF_NO : IN_DIFF_UNKNOWN;
    if (!edit.found)
        edit = find_touched_caller(sources, change);
    const char *callees[] = {change->function, change->caller};
    FOR_EACH (callee, callees, COUNT_OF(callees)) {
        const struct edited_body *hidden = edit.found ? NULL : find_hidden_caller(sources, *callee);
        if (hidden) {
            edit = hidden->edit;
            change->touched_caller = alloc_string(hidden->definition->name);
        }
    }
    change->edited_file = alloc_string(edit.file);
    change->edited_line = edit.line;
}

static void add_to_function(const struct sources *sources, struct function_change *change)
{
    AUTO(lines) base = {0};
    AUTO(lines) head = {0};
    find_hot_lines(sources, DIFF_NEW, change->function, &head);
    SORT(head.items, head.count, highest_first);
    if (edits_are_known(sources->edits))
        add_touch(sources, &head, change);
    if (!function_change_is_culprit(change))
        return;
    find_hot_lines(sources, DIFF_OLD, change->function, &base);
    keep_gains(&base, &head, change);
}

void culprit_sources_add(struct explanation *explanation, const struct profile *profiles,
                         const struct renamer *renamer, struct edits *edits)
{
    AUTO(sources) sources = {profiles, .edits = edits, .rounds = (double)explanation->rounds};
    for (size_t side = 0; side < DIFF_SIDES; side++) {
        function_labels(&profiles[side], &profiles[1 - side], renamer, &sources.labels[side]);
        sources.by_function[side] =
            alloc_zeroed(profiles[side].function_count + 1, sizeof **sources.by_function);
    }
    struct function_change *changes = explanation->changes;
    size_t rises = 0;
    size_t savings = 0;
    for (size_t i = 0; i < explanation->change_count; i++) {
        struct function_change *mirrored = &changes[explanation->change_count - 1 - i];
        if (function_change_is_culprit(&changes[i]) && rises++ < MOST_FUNCTIONS)
            add_to_function(&sources, &changes[i]);
        if (mirrored->certain && !function_change_is_culprit(mirrored) &&
            savings++ < MOST_FUNCTIONS)
            add_to_function(&sources, mirrored);
    }
}
