/* A slot is a folder KEY-N that holds `tree`, `products`, `outside`, `size` and, written last,
 * `manifest`. N sets apart copies that are in use at once. KEY-N.lock stands beside it. */
#include "harness/build/cache.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>
#include <utime.h>

#include "adapters/git/checkout.h"
#include "adapters/git/extent.h"
#include "adapters/os/clock.h"
#include "adapters/os/copy.h"
#include "adapters/os/digest.h"
#include "adapters/os/disk.h"
#include "adapters/os/files.h"
#include "harness/build/archive.h"
#include "harness/build/guarded_build.h"

enum { MOST_COPIES = 100, MOST_KEPT = 16, MOST_TRIES = 5 };
#define SLOT_FORMAT "2"
/* However small the cache is, it gives way to leave this much of its disk free. */
static const double SPARE_BYTES = 200e6;

static bool lock_slot(const char *slot, int *lock, struct error *err)
{
    AUTO_FREE char *path = alloc_format("%s.lock", slot);
    return file_try_lock(path, lock, err);
}

static void remove_locked_slot(const char *slot)
{
    AUTO_FREE char *manifest = path_join(slot, "manifest");
    AUTO_FREE char *lock = alloc_format("%s.lock", slot);
    struct error ignored; /* what stays is tried again by the next eviction */
    remove(manifest);
    if (tree_remove(slot, &ignored))
        remove(lock);
}

static double size_of(const char *slot)
{
    AUTO_FREE char *recorded = file_read_value("%s/size", slot);
    return recorded ? strtod(recorded, NULL) : tree_size(slot);
}

/* Removes what a killed benchreg left, and the builds that were used longest ago, until the rest
 * are within the limits. Those in use stay. */
static void evict(const char *folder, double most_bytes)
{
    AUTO(string_list) names = {0};
    AUTO(string_list) by_age = {0};
    folder_list(folder, &names);
    double bytes = 0;
    FOR_EACH (name, names.items, names.count) {
        if (!string_ends_with(*name, ".lock"))
            continue;
        (*name)[strlen(*name) - strlen(".lock")] = '\0';
        AUTO_FREE char *slot = path_join(folder, *name);
        AUTO_FREE char *manifest = path_join(slot, "manifest");
        struct stat status = {0};
        bool finished = stat(manifest, &status) == 0;
        bytes += finished ? size_of(slot) : 0;
        string_list_printf(&by_age, "%d%020lld %s", finished, (long long)status.st_mtime, slot);
    }
    struct statvfs disk;
    if (statvfs(folder, &disk) == 0)
        most_bytes =
            fmin(most_bytes, bytes + (double)disk.f_bavail * (double)disk.f_frsize - SPARE_BYTES);
    string_list_sort_unique(&by_age);
    for (size_t i = 0; i < by_age.count; i++) {
        bool finished = by_age.items[i][0] == '1';
        const char *slot = strchr(by_age.items[i], ' ') + 1;
        AUTO_CLOSE int lock = -1;
        struct error ignored;
        if ((finished && by_age.count - i <= MOST_KEPT && bytes <= most_bytes) ||
            !lock_slot(slot, &lock, &ignored) || lock < 0)
            continue;
        bytes -= finished ? size_of(slot) : 0;
        remove_locked_slot(slot);
    }
}

/* Later than every other build's time, even if the clock has gone back. */
static bool mark_used(const char *slot)
{
    AUTO_FREE char *folder = path_parent(slot);
    AUTO(string_list) names = {0};
    folder_list(folder, &names);
    time_t latest = (time_t)clock_unix_s();
    FOR_EACH (name, names.items, names.count) {
        AUTO_FREE char *manifest = alloc_format("%s/%s/manifest", folder, *name);
        struct stat status;
        if (stat(manifest, &status) == 0 && status.st_mtime >= latest)
            latest = status.st_mtime + 1;
    }
    AUTO_FREE char *own = path_join(slot, "manifest");
    return utime(own, &(struct utimbuf){latest, latest}) == 0;
}

static const char *named_cache(void)
{
    const char *named = getenv("BENCHREG_CACHE");
    return named && named[0] == '/' ? named : NULL;
}

/* BENCHREG_CACHE may name a folder that serves other ends too. */
static bool holds_only_builds(const char *cache)
{
    AUTO(string_list) names = {0};
    folder_list(cache, &names);
    FOR_EACH (name, names.items, names.count)
        if (!string_equal(*name, ".gitignore") && !string_starts_with(*name, "builds"))
            return false;
    return true;
}

/* The trees are copies of a repository that others may not be allowed to read. */
static char *open_builds_folder(struct error *err)
{
    AUTO_FREE char *cache = named_cache() ? alloc_string(named_cache()) : path_of_own_cache(err);
    /* Some CI services can only keep a cache that is inside the checkout. */
    if (!cache || !folder_make_ignored(cache, err))
        return NULL;
    struct stat status;
    bool is_shared = stat(cache, &status) != 0 || status.st_uid != geteuid() ||
                     (named_cache() && (status.st_mode & S_ISVTX || !holds_only_builds(cache)));
    if (!is_shared && !folder_make_private(cache, err))
        return NULL;
    AUTO_FREE char *folder = path_join(cache, "builds");
    if (lstat(folder, &status) == 0 && status.st_uid != geteuid())
        alloc_replace(&folder, alloc_format("%s-%u", folder, geteuid()));
    return folder_make_private(folder, err) ? alloc_string(folder) : NULL;
}

static bool claim_slot(const char *key, struct cached_build *cached, struct error *err)
{
    AUTO_FREE char *folder = open_builds_folder(err);
    if (!folder)
        return false;
    for (int copy = 0; copy < MOST_COPIES; copy++) {
        AUTO_FREE char *slot = alloc_format("%s/%s-%02d", folder, key, copy);
        if (!lock_slot(slot, &cached->lock, err))
            return false;
        if (cached->lock >= 0) {
            cached->slot = alloc_string(slot);
            cached->build.root = path_join(slot, "tree");
            evict(folder, cached->most_bytes);
            return true;
        }
    }
    return error_set(err, "%d other benchreg processes are using this build", MOST_COPIES);
}

static void list_tree(const struct cached_build *cached, struct string_list *entries)
{
    tree_list_stamped(cached->build.root, "", entries);
    string_list_sort_unique(entries);
}

static char *entry_path(const char *entry)
{
    return alloc_substring(entry, (size_t)(strrchr(entry, '\t') - entry));
}

static bool read_list(const char *slot, const char *name, struct string_list *list)
{
    AUTO_FREE char *path = path_join(slot, name);
    AUTO(text) bytes = {0};
    struct error ignored;
    if (!file_read(path, SIZE_MAX, &bytes, &ignored))
        return false;
    string_list_split(list, bytes.data, bytes.length, '\0');
    return true;
}

static bool write_list(const char *slot, const char *name, const struct string_list *list,
                       struct error *err)
{
    AUTO_FREE char *path = path_join(slot, name);
    AUTO(text) bytes = {0};
    FOR_EACH (item, list->items, list->count)
        text_append_bytes(&bytes, *item, strlen(*item) + 1);
    return file_write(path, &bytes, err);
}

static bool write_size(const char *slot, struct error *err)
{
    AUTO(string_list) size = {0};
    string_list_printf(&size, "%.0f", tree_size(slot));
    return write_list(slot, "size", &size, err);
}

static char *seal_of(const struct string_list *manifest)
{
    AUTO_FREE char *digest = digest_strings(manifest);
    return alloc_format("seal %s", digest);
}

/* Benchmarks run in the build's folder. What they added is removed; if they, or anything else,
 * changed what the build left, it cannot stand in for a fresh one. */
static bool restore(struct cached_build *cached)
{
    AUTO(string_list) manifest = {0};
    AUTO(string_list) sealed = {0};
    AUTO(string_list) present = {0};
    AUTO(string_list) set_aside = {0}; /* by a benchreg that was killed */
    AUTO_FREE char *originals = path_join(cached->slot, SLOT_ORIGINALS);
    folder_list(originals, &set_aside);
    if (set_aside.count || !read_list(cached->slot, "manifest", &sealed) || sealed.count < 2 ||
        !read_list(cached->slot, "outside", &cached->build.outside_files) ||
        !read_list(cached->slot, "products", &cached->build.products))
        return false;
    FOR_EACH (entry, sealed.items, sealed.count - 1)
        string_list_add(&manifest, *entry);
    AUTO_FREE char *seal = seal_of(&manifest);
    bool intact = string_equal(seal, sealed.items[sealed.count - 1]);
    list_tree(cached, &present);
    FOR_EACH (entry, manifest.items, manifest.count)
        intact = intact && string_list_find_sorted(&present, *entry);
    FOR_EACH (entry, present.items, present.count) {
        AUTO_FREE char *path = entry_path(*entry);
        struct error ignored;
        intact = intact && (string_list_find_sorted(&manifest, *entry) ||
                            tree_remove_inside(cached->build.root, path, &ignored));
    }
    return intact && mark_used(cached->slot);
}

static bool restore_archived(const struct cache_request *request, struct cached_build *cached)
{
    AUTO_FREE char *path =
        request->archives ? archive_path(request->archives, cached->slot, request->machine) : NULL;
    if (!path || !file_exists(path))
        return false;
    string_list_release(&cached->build.products);
    string_list_release(&cached->build.outside_files);
    struct error err;
    if (archive_unpack(path, cached->slot, &err))
        return restore(cached);
    observer_note(request->observer, NOTE_STEP, "an earlier job's build is damaged: %s",
                  err.message);
    return false;
}

/* They take the place of the revision's own, so that nothing of those is left. */
static bool pin_inputs(const struct cache_request *request, const char *tree, struct error *err)
{
    const struct string_list *inputs = &request->config->inputs;
    FOR_EACH (input, inputs->items, inputs->count) {
        AUTO_FREE char *own = path_join(tree, *input);
        if (file_exists(own))
            observer_note(request->observer, NOTE_STEP, "pinning %s to this checkout's", *input);
        if (!tree_remove_inside(tree, *input, err))
            return false;
    }
    return tree_copy(request->repository, inputs, tree, true, err);
}

static bool check_out(const struct cache_request *request, const struct revision *revision,
                      bool with_changes, struct cached_build *cached, struct error *err)
{
    const char *tree = cached->build.root;
    double limit_s = request->config->build_timeout_s;
    if (!tree_remove(cached->slot, err) ||
        !git_checkout(request->repository, revision->commit, tree, limit_s, err) ||
        (with_changes && !git_copy_changes(request->repository, tree, limit_s, err)) ||
        !pin_inputs(request, tree, err)) {
        AUTO_FREE char *builds = path_parent(cached->slot);
        bool full = disk_explains(err->message, builds);
        err->refused |= full;
        cached->bad_commit = !err->refused;
        return error_prefix(err, "%scannot check out %.10s", full ? DISK_FULL ": " : "",
                            revision->commit);
    }
    return true;
}

static bool fill(const struct cache_request *request, const struct revision *revision,
                 bool with_changes, struct cached_build *cached, struct error *err)
{
    AUTO(string_list) before = {0};
    AUTO(string_list) after = {0};
    string_list_release(&cached->build.products);
    bool again = true;
    for (int tries = 1; again; tries++) {
        if (tries > 1)
            observer_note(request->observer, NOTE_STEP,
                          "building it again, so that it keeps to its own tree");
        if (!check_out(request, revision, with_changes, cached, err))
            return false;
        string_list_release(&before);
        list_tree(cached, &before);
        again = tries < MOST_TRIES;
        if (!guarded_build_run(request->config, with_changes ? NULL : revision->commit,
                               request->inherited, request->observer, &cached->build, &again, err))
            return false;
    }
    AUTO(string_list) untraced = {0};
    if (cached->build.untraced)
        string_list_add(&untraced, cached->build.untraced);
    if (untraced.count && !write_list(cached->slot, SLOT_UNTRACED, &untraced, err))
        return false;
    list_tree(cached, &after);
    FOR_EACH (entry, after.items, after.count)
        if (!string_list_find_sorted(&before, *entry) &&
            !string_ends_with(*entry, "\t" TREE_FOLDER_STAMP))
            string_list_add_owned(&cached->build.products, entry_path(*entry));
    if (with_changes || cached->build.status != BENCHMARK_OK)
        return true;
    string_list_add_owned(&after, seal_of(&after));
    cached->keep = write_list(cached->slot, "products", &cached->build.products, err) &&
                   write_list(cached->slot, "outside", &cached->build.outside_files, err) &&
                   write_size(cached->slot, err) &&
                   write_list(cached->slot, "manifest", &after, err);
    if (cached->keep)
        mark_used(cached->slot);
    return cached->keep;
}

bool cached_build_get(const struct cache_request *request, const struct revision *revision,
                      struct cached_build *cached, struct error *err)
{
    if (!request->config->benchmark_count)
        return true; /* an empty shard has no use for it */
    AUTO(string_list) changes = {0};
    if (revision->working_tree && !git_list_changes(request->repository, &changes, err))
        return false;
    AUTO(string_list) identity = {0};
    string_list_add(&identity, request->repository); /* whose objects the checkout borrows */
    string_list_add(&identity, revision->commit);
    string_list_add(&identity, request->settings);
    string_list_add(&identity, SLOT_FORMAT);
    AUTO(string_list) absent = {0};
    if (!extent_describe(request->repository, &identity, &absent, err))
        return false;
    if (changes.count)
        string_list_add_owned(&identity, system_unique_id());
    AUTO_FREE char *key = digest_strings(&identity);
    cached->most_bytes = request->config->cache_bytes;
    if (!claim_slot(key, cached, err))
        return error_append(err, "; %s chooses where revisions are built",
                            named_cache() ? "BENCHREG_CACHE" : "XDG_CACHE_HOME");

    AUTO_FREE char *label =
        changes.count ? alloc_string("the working tree") : alloc_format("%.10s", revision->commit);
    if (request->config->variant)
        alloc_replace(&label, alloc_format("%s as %s", label, request->config->variant->name));
    AUTO_FREE char *builds = path_parent(cached->slot);
    cached->build.redirects =
        redirects_new(request->repository, builds, cached->build.root, request->inherited);
    cached->keep = !request->rebuild && (restore(cached) || restore_archived(request, cached));
    if (cached->keep) {
        observer_note(request->observer, NOTE_ROUTINE, "using the cached build of %s", label);
        return redirects_settle(cached->build.redirects, err);
    }
    AUTO_FREE char *lacking = string_list_join(&absent, ", ");
    if (absent.count)
        alloc_replace(&label, alloc_format("%s without the submodule%s %s, as in your checkout",
                                           label, absent.count > 1 ? "s" : "", lacking));
    bool is_routine = !request->config->build.count && !absent.count;
    observer_note(request->observer, is_routine ? NOTE_ROUTINE : NOTE_STEP, "%s %s",
                  build_verb(request->config), label);
    return fill(request, revision, changes.count > 0, cached, err);
}

bool cached_builds_identical(const struct cached_build *a, const struct cached_build *b)
{
    if (!a->build.products.count || a->build.products.count != b->build.products.count ||
        a->build.status != BENCHMARK_OK || b->build.status != BENCHMARK_OK)
        return false;
    for (size_t i = 0; i < a->build.products.count; i++) {
        AUTO_FREE char *a_path = path_join(a->build.root, a->build.products.items[i]);
        AUTO_FREE char *b_path = path_join(b->build.root, a->build.products.items[i]);
        AUTO_FREE char *a_digest = digest_file(a_path);
        AUTO_FREE char *b_digest = digest_file(b_path);
        if (!string_equal(a_digest, b_digest))
            return false;
    }
    return true;
}

void cached_build_release(struct cached_build *cached)
{
    if (cached->slot) {
        AUTO_FREE char *layouts = path_join(cached->slot, SLOT_LAYOUTS);
        struct error ignored;
        if (!cached->keep || (cached->build.redirects && cached->build.redirects->refused) ||
            (file_exists(layouts) && !write_size(cached->slot, &ignored)))
            remove_locked_slot(cached->slot);
        descriptor_close(&cached->lock);
        AUTO_FREE char *folder = path_parent(cached->slot);
        evict(folder, cached->most_bytes);
    }
    free(cached->slot);
    build_release(&cached->build);
    *cached = (struct cached_build){0};
}
