#include "harness/init/survey.h"

#include <string.h>

#include "adapters/git/overview.h"
#include "adapters/os/files.h"

enum { MOST_UNTRACKED_FILES = 50000, MOST_DEPTH = 12, MOST_PROJECTS = 32 };

/* Among equals the first counts. A Makefile often only wraps one of the others. */
static const struct project_kind *const kinds[] = {
    &cargo_kind, &go_kind,     &gradle_kind, &maven_kind,          &cmake_kind,        &meson_kind,
    &make_kind,  &python_kind, &node_kind,   &python_scripts_kind, &node_scripts_kind, &javac_kind};

struct search {
    const char *root;
    struct string_list paths;
    struct plan *best;
    size_t best_weight;
};

static void search_release(struct search *search)
{
    string_list_release(&search->paths);
}

static void list_outside_git(const char *root, const char *folder, int depth,
                             struct string_list *paths)
{
    AUTO_FREE char *full = path_join(root, folder);
    AUTO(string_list) names = {0};
    AUTO(string_list) folders = {0};
    folder_list(full, &names);
    FOR_EACH (name, names.items, names.count) {
        AUTO_FREE char *path = path_join(full, *name);
        if (!folder_exists(path))
            string_list_printf(paths, "%s%s", folder, *name);
        else if (**name != '.' && !string_equal(*name, "node_modules") && !path_is_link(path))
            string_list_printf(&folders, "%s%s/", folder, *name);
    }
    FOR_EACH (inner, folders.items, folders.count)
        if (depth < MOST_DEPTH && paths->count < MOST_UNTRACKED_FILES)
            list_outside_git(root, *inner, depth + 1, paths);
}

static void list_manifests(const struct search *search, const struct project_kind *kind,
                           const char *folder, struct string_list *manifests)
{
    AUTO_FREE char *pattern = alloc_format("\\A\\Q%s\\E(?:%s)\\z", folder, kind->manifest);
    pattern_filter(&search->paths, pattern, manifests);
}

/* Shortens "a/b/" to "a/". False at the root. */
static bool go_up(char *folder)
{
    if (!*folder)
        return false;
    folder[strlen(folder) - 1] = '\0';
    folder[basename(folder) - folder] = '\0';
    return true;
}

/* A module of a larger build is built from the top of that. The caller frees the result. */
static char *top_of(const struct search *search, const struct project_kind *kind,
                    const char *folder)
{
    char *top = alloc_string(folder);
    AUTO_FREE char *above = alloc_string(folder);
    while (kind->parent && go_up(above)) {
        const char *rest = folder + strlen(above);
        AUTO_FREE char *child = alloc_substring(rest, strcspn(rest, "/"));
        AUTO(string_list) manifests = {0};
        list_manifests(search, kind, above, &manifests);
        AUTO(plan) reader = {0};
        plan_init(&reader, kind, search->root, &manifests, "");
        FOR_EACH (manifest, manifests.items, manifests.count) {
            const char *text = plan_read(&reader, "%s", *manifest);
            if (pattern_matches(text, "%s", kind->parent) && strstr(text, child))
                alloc_replace(&top, alloc_string(above));
        }
    }
    return top;
}

/* A manifest may be there only for a formatter or the docs, so the language that the product is
 * written in decides; but a suite of benchmarks outweighs that. It is 0 with no sources at all. */
static size_t weigh(const struct plan *plan)
{
    AUTO(string_list) sources = {0};
    AUTO(string_list) auxiliary = {0};
    pattern_filter(&plan->files, plan->kind->sources, &sources);
    pattern_filter(&sources, AUXILIARY_PATH, &auxiliary);
    bool has_suite = false, has_program = false;
    FOR_EACH (candidate, plan->candidates, plan->candidate_count) {
        has_suite |= candidate->source && (candidate->harness || candidate->results);
        has_program |= candidate->source != NULL;
    }
    return ((size_t)has_suite << 28) + 2 * (sources.count - auxiliary.count) + has_program;
}

/* Returns whether the folder has a project: with a manifest, or else of bare sources. */
static bool consider(struct search *search, const char *folder, bool by_manifest)
{
    bool found = false;
    FOR_EACH (kind, kinds, COUNT_OF(kinds)) {
        AUTO(string_list) manifests = {0};
        if ((*kind)->manifest && by_manifest)
            list_manifests(search, *kind, folder, &manifests);
        if (by_manifest ? !manifests.count : (*kind)->manifest != NULL)
            continue;
        AUTO_FREE char *top = top_of(search, *kind, folder);
        AUTO(plan) plan = {0};
        plan_init(&plan, *kind, search->root, &search->paths, top);
        (*kind)->propose(&plan);
        size_t weight = weigh(&plan);
        found |= weight > 0;
        if (weight > search->best_weight || (by_manifest && !search->best->kind)) {
            struct plan held = *search->best;
            *search->best = plan;
            plan = held;
            search->best_weight = weight;
        }
    }
    return found;
}

static void consider_subfolders(struct search *search, const char *here, bool auxiliary,
                                struct string_list *found)
{
    AUTO(plan) reader = {0};
    AUTO(string_list) folders = {0};
    plan_init(&reader, NULL, search->root, &search->paths, here);
    FOR_EACH (kind, kinds, COUNT_OF(kinds)) {
        AUTO(string_list) manifests = {0};
        if ((*kind)->manifest)
            pattern_filter(&reader.files,
                           plan_format(&reader, "\\A(?:[^/]+/){1,3}(?:%s)\\z", (*kind)->manifest),
                           &manifests);
        FOR_EACH (manifest, manifests.items, manifests.count)
            if (pattern_matches(*manifest, AUXILIARY_PATH) == auxiliary)
                string_list_printf(&folders, "%s%s", here, plan_folder_of(&reader, *manifest));
    }
    string_list_sort_unique(&folders);
    FOR_EACH (folder, folders.items, folders.count)
        if (found->count < MOST_PROJECTS &&
            !(found->count && string_starts_with(*folder, found->items[found->count - 1])) &&
            consider(search, *folder, true))
            string_list_add(found, *folder);
}

bool survey_take(struct survey *survey, const char *root, bool in_git, const char *here,
                 struct error *err)
{
    AUTO(search) search = {root, .best = &survey->plan};
    if (!in_git)
        list_outside_git(root, "", 0, &search.paths);
    else if (!git_list_unignored(root, &search.paths, err))
        return false;
    string_list_sort_unique(&search.paths);

    AUTO_FREE char *folder = alloc_string(here);
    AUTO(string_list) below = {0};
    while (!consider(&search, folder, true) && go_up(folder))
        continue;
    for (int auxiliary = 0; auxiliary < 2 && !search.best_weight; auxiliary++)
        consider_subfolders(&search, here, auxiliary, &below);
    if (!search.best_weight && !consider(&search, here, false))
        consider(&search, "", false);
    if (!survey->plan.kind) {
        plan_init(&survey->plan, NULL, root, &search.paths, "");
        plan_add_stand_in(&survey->plan, CONFIG_BLANK, "a command that runs your program");
    }
    const char *chosen = survey->plan.folder;
    FOR_EACH (other, below.items, below.count)
        if (!string_equal(*other, chosen))
            string_list_add(&survey->others, *other);
    survey->focus = alloc_string(string_starts_with(here, chosen) ? here + strlen(chosen) : "");
    return true;
}

void survey_release(struct survey *survey)
{
    plan_release(&survey->plan);
    free(survey->focus);
    string_list_release(&survey->others);
}
