/* The tree of top-down analysis (Yasin, ISPASS 2014): where the CPU's issue slots went. Each node
 * is a metric, in UNIT_FRACTION, whose name is the path to it. A CPU has only some of them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define TOPDOWN_PREFIX "topdown."

struct topdown_node {
    const char *name;
    const char *label;
    const char *meaning; /* what it says when this is the bottleneck */
    const char *sample;  /* the event whose samples show where */
    bool useful;         /* these slots did work */
};

/* Each parent comes before its children. */
extern const struct topdown_node topdown_nodes[];
extern const size_t topdown_node_count;

/* NULL for any other metric. */
const struct topdown_node *topdown_node_find(const char *name);
int topdown_node_level(const struct topdown_node *node);
/* A NULL parent is the root. */
bool topdown_node_is_child(const struct topdown_node *node, const struct topdown_node *parent);
