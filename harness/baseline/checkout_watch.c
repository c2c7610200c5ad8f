#include "harness/baseline/checkout_watch.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "adapters/git/committed.h"
#include "adapters/os/files.h"
#include "adapters/os/signals.h"
#include "harness/config/words.h"
#include "harness/isolation/path_kinds.h"

#define PRODUCTS_SETTING "untracked products"
#define USED_SETTING "untracked inputs"

/* These tools open no source whose product is up to date, as after a build by hand. */
static const char *const incremental_tools = "@(make|gmake|ninja|cmake|meson|cargo|cabal|dub)";
static const char *const sources = "*.@(c|cc|cpp|cxx|s|S|f90|rs|hs)";
/* What they keep up to date, whoever ran them first. */
static const char *const objects = "*.@(o|a|so|ninja*)";
/* Only git reads the first, and Python checks the others against their sources. */
static const char *const harmless = "@(*.gitignore|*__pycache__/*|*.egg-info/*)";

static char *path_of(const char *entry)
{
    return alloc_substring(entry, (size_t)(strrchr(entry, '\t') - entry));
}

static bool list_stamped(const char *root, bool tracked, struct string_list *entries,
                         struct error *err)
{
    AUTO(string_list) paths = {0};
    if (!git_list_files(root, tracked, &paths, err))
        return false;
    FOR_EACH (path, paths.items, paths.count) {
        AUTO_FREE char *full = path_join(root, *path);
        /* A submodule holds its build's products too, so git is left to judge it. */
        if (!tracked || !folder_exists(full))
            tree_list_stamped(root, *path, entries);
    }
    string_list_sort_unique(entries);
    return true;
}

static bool is_as_it_was(const char *root, const char *entry)
{
    AUTO_FREE char *path = path_of(entry);
    AUTO(string_list) now = {0};
    tree_list_stamped(root, path, &now);
    return now.count && string_equal(now.items[0], entry);
}

static bool read_setting(struct store *store, const char *name, struct string_list *lines,
                         struct error *err)
{
    AUTO_FREE char *value = NULL;
    if (!store_get_setting(store, name, &value, err))
        return false;
    string_list_split(lines, string_or_empty(value), strlen(string_or_empty(value)), '\n');
    string_list_sort_unique(lines);
    return true;
}

static bool write_setting(struct store *store, const char *name, const struct string_list *lines,
                          const struct string_list *before, struct error *err)
{
    AUTO_FREE char *value = string_list_join(lines, "\n");
    return !(lines->count || before->count) || store_set_setting(store, name, value, err);
}

bool checkout_watch_start(struct checkout_watch *watch, struct error *err)
{
    AUTO(string_list) head_files = {0};
    if (!git_list_head_files(watch->repository, &head_files, err) ||
        !list_stamped(watch->repository, false, &watch->untracked, err) ||
        !read_setting(watch->store, PRODUCTS_SETTING, &watch->products, err) ||
        !read_setting(watch->store, USED_SETTING, &watch->used, err))
        return false;
    FOR_EACH (path, head_files.items, head_files.count)
        tree_list_stamped(watch->repository, *path, &watch->head);
    AUTO(string_list) paths = {0};
    FOR_EACH (entry, watch->untracked.items, watch->untracked.count)
        string_list_add_owned(&paths, path_of(*entry));
    open_watch_start(&watch->opens, watch->repository, &paths);
    return true;
}

bool checkout_watch_built(struct checkout_watch *watch, struct error *err)
{
    return list_stamped(watch->repository, true, &watch->tracked, err);
}

/* The config says of these that every revision needs them. */
static bool is_declared(const struct config *config, const char *path)
{
    FOR_EACH (input, config->inputs.items, config->inputs.count)
        if (string_starts_with(path, *input) && strchr("/", path[strlen(*input)]))
            return true;
    return string_equal(path, config->origin);
}

static bool builds_incrementally(const struct config *config)
{
    AUTO(string_list) words = {0};
    FOR_EACH (step, config->build.items, config->build.count)
        command_words(step->text, &words);
    FOR_EACH (word, words.items, words.count)
        if (fnmatch(incremental_tools, *word, FNM_EXTMATCH) == 0)
            return true;
    return false;
}

static bool is_sized(const struct checkout_watch *watch, const char *path)
{
    AUTO_FREE char *full = path_join(watch->repository, path);
    FOR_EACH (benchmark, watch->config->benchmarks, watch->config->benchmark_count) {
        FOR_EACH (metric, benchmark->metrics, benchmark->metric_count) {
            if (metric->source != CUSTOM_FILE_SIZE ||
                !string_ends_with(metric->pattern, basename(path)))
                continue;
            AUTO_FREE char *cwd = path_join(watch->repository, string_or_empty(benchmark->cwd));
            AUTO_FREE char *sized = path_join(cwd, metric->pattern);
            if (paths_name_one_file(sized, full))
                return true;
        }
    }
    return false;
}

static bool is_compiled(const char *root, const char *path)
{
    if (fnmatch(objects, path, FNM_EXTMATCH) == 0)
        return true;
    AUTO_FREE char *full = path_join(root, path);
    return path_is_elf(full);
}

/* The untracked files that were there before, went into the run, and are not a run's own work. */
static void list_used(const struct checkout_watch *watch, struct string_list *used)
{
    bool incremental = builds_incrementally(watch->config);
    for (size_t i = 0; i < watch->untracked.count; i++) {
        const char *entry = watch->untracked.items[i];
        AUTO_FREE char *path = path_of(entry);
        if (string_ends_with(entry, "\t" TREE_FOLDER_STAMP) || is_declared(watch->config, path) ||
            string_list_find_sorted(&watch->products, entry))
            continue;
        bool needed = watch->opens.files[i].opened || is_sized(watch, path) ||
                      (watch->config->build.count && string_list_find_sorted(&watch->used, path)) ||
                      (incremental && fnmatch(sources, path, FNM_EXTMATCH) == 0);
        if (needed && fnmatch(harmless, path, FNM_EXTMATCH) != 0 &&
            is_as_it_was(watch->repository, entry) &&
            !(incremental && is_compiled(watch->repository, path)))
            string_list_add(used, path);
    }
}

static char *find_edit(const struct checkout_watch *watch)
{
    AUTO(revision) now = {0};
    struct error err;
    if (!git_working_tree(watch->repository, &now, &err))
        return signals_received() ? NULL : alloc_string("git could not check the checkout again");
    bool moved = !string_equal(now.commit, watch->commit);
    FOR_EACH (entry, watch->head.items, watch->head.count)
        moved = moved || !is_as_it_was(watch->repository, *entry);
    if (moved)
        return alloc_string("the checkout moved meanwhile");
    FOR_EACH (entry, watch->tracked.items, watch->tracked.count) {
        AUTO_FREE char *path = path_of(*entry);
        if (!is_as_it_was(watch->repository, *entry))
            return alloc_format("the tracked file %s was written meanwhile", path);
    }
    return now.dirty ? alloc_string("a tracked file was changed meanwhile") : NULL;
}

void checkout_watch_mark(void *context, struct run *run)
{
    struct checkout_watch *watch = context;
    AUTO(string_list) used = {0};
    open_watch_update(&watch->opens);
    if (!watch->edited) {
        alloc_replace(&watch->reason, find_edit(watch));
        watch->edited = watch->reason != NULL;
    }
    if (!watch->edited)
        list_used(watch, &used);
    if (used.count)
        watch->reason = alloc_format("it used the untracked file %s%s; commit that, ignore it, or "
                                     "list it under `inputs`",
                                     used.items[0], used.count > 1 ? " and others" : "");
    run->dirty = watch->reason != NULL;
    alloc_replace(&run->dirty_reason, alloc_string(watch->reason));
}

bool checkout_watch_remember(const struct checkout_watch *watch, struct error *err)
{
    AUTO(string_list) now = {0};
    AUTO(string_list) products = {0};
    AUTO(string_list) used = {0};
    if (!list_stamped(watch->repository, false, &now, err))
        return false;
    FOR_EACH (entry, now.items, now.count)
        if (!string_list_find_sorted(&watch->untracked, *entry) ||
            string_list_find_sorted(&watch->products, *entry))
            string_list_add(&products, *entry);
    list_used(watch, &used);
    return write_setting(watch->store, PRODUCTS_SETTING, &products, &watch->products, err) &&
           write_setting(watch->store, USED_SETTING, &used, &watch->used, err);
}

void checkout_watch_release(struct checkout_watch *watch)
{
    free(watch->reason);
    string_list_release(&watch->head);
    string_list_release(&watch->tracked);
    string_list_release(&watch->untracked);
    string_list_release(&watch->products);
    string_list_release(&watch->used);
    open_watch_release(&watch->opens);
}
