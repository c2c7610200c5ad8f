/* The stacks of one profile or two, merged by name: what a flame graph draws. */
#pragma once

#include "harness/report/profile/profile_view.h"

struct call_frame {
    const char *name;
    const char *module;
    size_t parent; /* PROFILE_ROOT, or an earlier frame */
    size_t depth;  /* from 0 */
    double self;
    double total;
    double base_self;
    double base_total;
    double width; /* the total, where each stack counts as the greater of its two sides */
    double left;  /* the width of all before it; callees come in order of name */
};

struct call_tree {
    struct call_frame *frames;
    size_t frame_count;
    struct call_frame root;
    struct profile names; /* owns them */
};

void call_tree_init(struct call_tree *tree, const struct profile_view *view);
void call_tree_release(struct call_tree *tree);
