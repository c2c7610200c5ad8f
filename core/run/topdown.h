/* The tree of top-down analysis (Yasin, ISPASS 2014): where the CPU's issue slots went. Each node
 * is a metric, in UNIT_FRACTION, whose name is the path to it. A CPU has only some of them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define TOPDOWN_ROOT "topdown"
#define TOPDOWN_PREFIX TOPDOWN_ROOT "."

enum { TOPDOWN_DEEPEST_LEVEL = 6 };

struct topdown_node {
    const char *name;
    const char *label;
    const char *meaning; /* what it says when this is the bottleneck */
    const char *sample;  /* the event whose samples show where */
    bool useful;         /* these slots did work */
};

/* Levels 1 and 2. Each parent comes before its children. */
extern const struct topdown_node topdown_nodes[];
extern const size_t topdown_node_count;

/* NULL for any other metric. */
const struct topdown_node *topdown_node_find(const char *name);
/* Also for a node that only perf names. That has the end of `name` as its label, and the rest from
 * its nearest ancestor in the table. */
bool topdown_node_of(const char *name, struct topdown_node *node);
int topdown_level_of(const char *name);
bool topdown_is_child(const char *name, const char *parent);
