#include "harness/report/profile/call_tree.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static size_t frame_for(struct call_tree *tree, size_t parent, const char *label)
{
    size_t name = profile_function(&tree->names, label, "");
    size_t position = profile_node(&tree->names, 0, parent, name);
    if (position == tree->frame_count) {
        size_t depth = parent == PROFILE_ROOT ? 0 : tree->frames[parent].depth + 1;
        *ARRAY_PUSH(tree->frames, tree->frame_count) = (struct call_frame){
            tree->names.functions[name].name, "", .parent = parent, .depth = depth};
    }
    return position;
}

static void add_profile(struct call_tree *tree, const struct profile_view *view, bool is_base)
{
    const struct profile *profile = is_base ? view->base : view->profile;
    AUTO(string_list) labels = {0};
    function_labels(profile, is_base ? view->profile : view->base, NULL, &labels);
    AUTO_FREE size_t *frame_of = alloc_zeroed(profile->node_count + 1, sizeof *frame_of);
    for (size_t i = 0; i < profile->node_count; i++) {
        const struct profile_node *node = &profile->nodes[i];
        size_t parent = node->parent == PROFILE_ROOT ? PROFILE_ROOT : frame_of[node->parent];
        if (parent == PROFILE_ROOT && view->by_thread) {
            AUTO_FREE char *thread = thread_label(&profile->threads[node->thread]);
            parent = frame_for(tree, PROFILE_ROOT, thread);
        }
        frame_of[i] = frame_for(tree, parent, labels.items[node->function]);
        struct call_frame *frame = &tree->frames[frame_of[i]];
        frame->module = profile->functions[node->function].module;
        *(is_base ? &frame->base_self : &frame->self) += node->self;
    }
}

static struct call_frame *parent_of(struct call_tree *tree, const struct call_frame *frame)
{
    return frame->parent == PROFILE_ROOT ? &tree->root : &tree->frames[frame->parent];
}

static void add_up(struct call_tree *tree)
{
    for (size_t i = tree->frame_count; i-- > 0;) {
        struct call_frame *frame = &tree->frames[i];
        struct call_frame *parent = parent_of(tree, frame);
        parent->total += frame->total += frame->self;
        parent->base_total += frame->base_total += frame->base_self;
        parent->width += frame->width += fmax(frame->self, frame->base_self);
    }
}

/* Parents come first in this order too: PROFILE_ROOT + 1 is 0. */
static int by_parent_and_name(const void *left, const void *right)
{
    const struct call_frame *a = *(struct call_frame *const *)left;
    const struct call_frame *b = *(struct call_frame *const *)right;
    if (a->parent != b->parent)
        return a->parent + 1 < b->parent + 1 ? -1 : 1;
    return strcmp(a->name, b->name);
}

static void lay_out(struct call_tree *tree)
{
    AUTO_FREE struct call_frame **order = alloc_zeroed(tree->frame_count + 1, sizeof *order);
    for (size_t i = 0; i < tree->frame_count; i++)
        order[i] = &tree->frames[i];
    SORT(order, tree->frame_count, by_parent_and_name);
    for (size_t i = 0; i < tree->frame_count; i++)
        order[i]->left = i && order[i - 1]->parent == order[i]->parent
                             ? order[i - 1]->left + order[i - 1]->width
                             : parent_of(tree, order[i])->left;
}

void call_tree_init(struct call_tree *tree, const struct profile_view *view)
{
    *tree = (struct call_tree){.root = {.name = "all", .module = ""}};
    if (view->base)
        add_profile(tree, view, true);
    add_profile(tree, view, false);
    add_up(tree);
    lay_out(tree);
}

void call_tree_release(struct call_tree *tree)
{
    free(tree->frames);
    profile_release(&tree->names);
    *tree = (struct call_tree){0};
}
