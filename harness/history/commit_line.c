#include "harness/history/commit_line.h"

#include <stdlib.h>

#include "adapters/git/first_parents.h"
#include "adapters/git/git.h"
#include "harness/history/commit_order.h"

enum standing {
    STANDING_LOOSE,    /* nothing ties it to the repository */
    STANDING_ON_LINE,  /* one of git's first parents */
    STANDING_PAST_END, /* a first parent that a shallow clone lacks */
    STANDING_ASIDE,    /* on another branch */
};

struct place {
    const struct stored_commit *commit;
    const struct run *run; /* its first that was asked for, or NULL */
    enum standing standing;
    size_t behind; /* how many of git's first parents come before it, or up to it if it is one */
};

struct layout {
    struct commit_order commits;
    struct place *places; /* by rank */
    struct commit_line git;
    bool shallow;
};

static void layout_release(struct layout *layout)
{
    commit_order_release(&layout->commits);
    commit_line_release(&layout->git);
    free(layout->places);
}

static struct place *place_of(const struct layout *layout, const char *hash)
{
    const struct stored_commit *commit = commit_order_find(&layout->commits, hash);
    return commit ? &layout->places[commit->rank] : NULL;
}

static size_t count_standing(const struct layout *layout, enum standing standing)
{
    size_t count = 0;
    FOR_EACH (place, layout->places, layout->commits.count)
        count += place->run && place->standing == standing;
    return count;
}

static bool follow_past_the_clone(struct layout *layout, const char *repository, struct error *err)
{
    AUTO(revision) edge = {0};
    if (!git_resolve(repository, layout->git.items[0].hash, &edge, err))
        return false;
    layout->shallow = edge.parents.count > 0;
    for (struct place *place = layout->shallow ? place_of(layout, edge.parents.items[0]) : NULL;
         place && place->standing == STANDING_LOOSE;
         place = place_of(layout, place->commit->parent))
        place->standing = STANDING_PAST_END;
    return true;
}

/* What git has elsewhere is on another branch, and so is what grows from a commit with a standing.
 * So too is any commit with parents that a whole clone lacks, unless its suite is of another
 * project altogether. */
static void set_branches_aside(struct layout *layout, const struct string_list *known)
{
    AUTO(string_list) suites = {0};
    FOR_EACH (place, layout->places, layout->commits.count)
        if (place->run && place->standing == STANDING_ON_LINE &&
            !string_list_contains(&suites, place->run->suite))
            string_list_add(&suites, place->run->suite);
    FOR_EACH (place, layout->places, layout->commits.count) {
        const char *hash = place->commit->hash;
        const char *parent = place->commit->parent;
        if (!hash || place->standing != STANDING_LOOSE)
            continue;
        const struct place *above = place_of(layout, parent);
        bool branches = parent && ((above && above->standing != STANDING_LOOSE) ||
                                   string_list_find_sorted(known, parent));
        bool missed = parent && !layout->shallow &&
                      string_list_contains(&suites, place->commit->runs[0]->suite);
        if (branches || missed || string_list_find_sorted(known, hash))
            place->standing = STANDING_ASIDE;
    }
}

/* A file can mix commits that git knows with others, which then follow the one listed before. */
static void anchor_loose_commits(struct layout *layout)
{
    AUTO_FREE const struct place **latest = NULL; /* on the line, for each suite */
    size_t count = 0;
    FOR_EACH (place, layout->places, layout->commits.count) {
        if (!place->run)
            continue;
        size_t suite = 0;
        while (suite < count && !string_equal(latest[suite]->run->suite, place->run->suite))
            suite++;
        if (place->standing == STANDING_ON_LINE)
            *(suite < count ? &latest[suite] : ARRAY_PUSH(latest, count)) = place;
        else if (suite < count && place->standing == STANDING_LOOSE && !place->commit->parent)
            place->behind = latest[suite]->behind;
    }
}

static bool consult_git(struct layout *layout, const struct history_filter *filter,
                        struct error *err)
{
    AUTO_FREE char *tip = NULL;
    if (!git_line_tip(filter->repository, filter->tip, &tip, err) ||
        (tip && !git_first_parents(filter->repository, tip, &layout->git, err)))
        return false;
    for (size_t i = 0; i < layout->git.count; i++) {
        struct place *place = place_of(layout, layout->git.items[i].hash);
        if (place) {
            place->standing = STANDING_ON_LINE;
            place->behind = i + 1;
        }
    }
    if (!layout->git.count || !count_standing(layout, STANDING_LOOSE))
        return true;
    if (!follow_past_the_clone(layout, filter->repository, err))
        return false;
    if (!count_standing(layout, STANDING_ON_LINE) && !count_standing(layout, STANDING_PAST_END)) {
        commit_line_release(&layout->git);
        return true;
    }
    AUTO(string_list) known = {0};
    if (!git_all_commits(filter->repository, tip, &known, err))
        return false;
    set_branches_aside(layout, &known);
    anchor_loose_commits(layout);
    return true;
}

static int along_the_line(const void *left, const void *right)
{
    const struct place *a = left;
    const struct place *b = right;
    if (a->behind != b->behind)
        return ORDER(a->behind, b->behind);
    int order = (b->standing == STANDING_ON_LINE) - (a->standing == STANDING_ON_LINE);
    return order ? order : ORDER(a->commit->rank, b->commit->rank);
}

/* Moves git's commits from *taken up to `end` into the line. */
static void take_from_git(struct commit_line *line, struct commit_line *git, size_t *taken,
                          size_t end)
{
    for (; *taken < end; ++*taken) {
        *ARRAY_PUSH(line->items, line->count) = git->items[*taken];
        git->items[*taken] = (struct line_commit){0};
    }
}

static void assemble(struct layout *layout, const struct runs *runs, struct commit_line *line,
                     size_t *positions)
{
    line->by_ancestry = layout->git.count > 0;
    line->left_out = count_standing(layout, STANDING_ASIDE);
    SORT(layout->places, layout->commits.count, along_the_line);
    size_t taken = 0;
    FOR_EACH (place, layout->places, layout->commits.count) {
        if (!place->run || place->standing == STANDING_ASIDE)
            continue;
        if (!line->count && place->behind)
            taken = place->behind - 1;
        take_from_git(line, &layout->git, &taken, place->behind);
        if (place->standing != STANDING_ON_LINE)
            *ARRAY_PUSH(line->items, line->count) =
                (struct line_commit){.hash = alloc_string(place->commit->hash),
                                     .subject = alloc_string(string_or_empty(place->run->subject)),
                                     .date = alloc_string(place->run->started)};
        FOR_EACH (run, place->commit->runs, place->commit->run_count)
            positions[*run - runs->items] = line->count - 1;
    }
    if (line->count)
        take_from_git(line, &layout->git, &taken, layout->git.count);
}

bool commit_line_lay_out(const struct history_filter *filter, const struct runs *runs,
                         struct commit_line *line, size_t *positions, struct error *err)
{
    AUTO(layout) layout = {0};
    commit_order_init(&layout.commits, runs);
    layout.places = alloc_zeroed(layout.commits.count, sizeof *layout.places);
    for (size_t rank = 0; rank < layout.commits.count; rank++) {
        struct place *place = &layout.places[rank];
        place->commit = layout.commits.oldest_first[rank];
        FOR_EACH (run, place->commit->runs, place->commit->run_count)
            if (!place->run && (*run)->commit && !(*run)->dirty &&
                filter_has_suite(filter, (*run)->suite))
                place->run = *run;
    }
    FOR_EACH (position, positions, runs->count)
        *position = SIZE_MAX;
    if (filter->repository && !consult_git(&layout, filter, err))
        return false;
    assemble(&layout, runs, line, positions);
    return true;
}
