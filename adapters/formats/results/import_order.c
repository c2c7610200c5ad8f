#include "adapters/formats/results/import_order.h"

#include <stdlib.h>

/* A stable counting sort of `rows`, which it frees, by keys below `key_count`. */
static uint32_t *sort_rows(uint32_t *rows, const uint32_t *keys, size_t count, size_t key_count)
{
    AUTO_FREE size_t *starts = alloc_zeroed(key_count + 1, sizeof *starts);
    for (size_t i = 0; i < count; i++)
        starts[keys[i] + 1]++;
    for (size_t key = 0; key < key_count; key++)
        starts[key + 1] += starts[key];
    uint32_t *sorted = alloc_zeroed(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++) {
        uint32_t row = rows ? rows[i] : (uint32_t)i;
        sorted[starts[keys[row]]++] = row;
    }
    free(rows);
    return sorted;
}

/* In these, a link is one more than a position, so that 0 is none. */
struct node {
    uint32_t first_edge;
    uint32_t latest_series;
    uint32_t rank;
    enum { UNSEEN, OPEN, RANKED } state;
};

struct edge {
    uint32_t earlier;
    uint32_t next;
};

static uint32_t commit_of(const struct import_table *table, size_t row)
{
    return (uint32_t)table->origins[table->rows[row].origin].commit_number;
}

/* Gives each commit an edge to the one that comes before it in each series. */
static struct edge *link_commits(const struct import_table *table, uint32_t *keys,
                                 struct node *nodes)
{
    for (size_t i = 0; i < table->row_count; i++)
        keys[i] = (uint32_t)table->kinds[table->rows[i].kind].series_number;
    AUTO_FREE uint32_t *rows = sort_rows(NULL, keys, table->row_count, table->series_table.count);
    struct edge *edges = alloc_zeroed(table->row_count, sizeof *edges);
    uint32_t edge_count = 0;
    uint32_t previous = 0;
    for (size_t i = 0; i < table->row_count; i++) {
        uint32_t commit = commit_of(table, rows[i]);
        struct node *node = &nodes[commit];
        if (node->latest_series == keys[rows[i]] + 1)
            continue;
        node->latest_series = keys[rows[i]] + 1;
        if (i && keys[rows[i - 1]] == keys[rows[i]]) {
            edges[edge_count++] = (struct edge){previous, node->first_edge};
            node->first_edge = edge_count;
        }
        previous = commit;
    }
    return edges;
}

/* Depth first, without recursion: a commit is ranked once all before it are. False at a cycle. */
static bool rank_commits(struct node *nodes, size_t count, const struct edge *edges)
{
    AUTO_FREE uint32_t *stack = alloc_zeroed(count, sizeof *stack);
    uint32_t rank = 0;
    bool consistent = true;
    for (uint32_t root = 0; root < count; root++) {
        size_t depth = 0;
        if (nodes[root].state == UNSEEN)
            stack[depth++] = root;
        while (depth) {
            struct node *node = &nodes[stack[depth - 1]];
            node->state = node->first_edge ? OPEN : RANKED;
            if (!node->first_edge) {
                node->rank = rank++;
                depth--;
                continue;
            }
            const struct edge *edge = &edges[node->first_edge - 1];
            node->first_edge = edge->next;
            consistent &= nodes[edge->earlier].state != OPEN;
            if (nodes[edge->earlier].state == UNSEEN)
                stack[depth++] = edge->earlier;
        }
    }
    return consistent;
}

uint32_t *import_table_order_rows(const struct import_table *table, bool *conflict)
{
    size_t count = table->row_count;
    AUTO_FREE uint32_t *keys = alloc_zeroed(count, sizeof *keys);
    AUTO_FREE struct node *nodes = alloc_zeroed(table->commits.count, sizeof *nodes);
    AUTO_FREE struct edge *edges = link_commits(table, keys, nodes);
    *conflict = !rank_commits(nodes, table->commits.count, edges);
    for (size_t i = 0; i < count; i++)
        keys[i] = table->rows[i].origin;
    uint32_t *rows = sort_rows(NULL, keys, count, table->origin_table.count);
    /* Where the series disagree, commits stay in the order of their first rows. */
    for (size_t i = 0; i < count; i++)
        keys[i] = *conflict ? commit_of(table, i) : nodes[commit_of(table, i)].rank;
    return sort_rows(rows, keys, count, table->commits.count);
}
