#include "harness/layout/layouts.h"

#include <stdio.h>
#include <string.h>

#include "adapters/link/recorder.h"
#include "adapters/os/digest.h"
#include "adapters/os/files.h"
#include "adapters/os/substitution.h"
#include "harness/build/cache.h"
#include "harness/layout/product.h"

#define AS_BUILT SIZE_MAX

struct used_binary {
    char *path;
    bool in_scratch; /* which may be on another file system than the cache */
    struct product product;
    struct substitution substitution;
    size_t placed;
};

struct layouts {
    char *slot; /* NULL for a build in the user's own tree */
    char *records;
    const char *later_records;
    char *scratch;
    struct used_binary *binaries;
    size_t count;
};

static void find_link(const struct layouts *layouts, struct used_binary *used)
{
    struct product *product = &used->product;
    const struct binary *binary = &product->binary;
    if (!layouts->slot) {
        product->obstacle = alloc_format("%s was built in place, not in the cache", product->name);
        return;
    }
    const char *const folders[] = {layouts->records, layouts->later_records};
    FOR_EACH (records, folders, COUNT_OF(folders))
        if (*records && !product->relink.records &&
            link_record_load(*records, binary->identity, &product->relink.command))
            product->relink.records = *records;
    if (!product->relink.records) {
        AUTO_FREE char *untraced = file_read_value("%s/" SLOT_UNTRACED, layouts->slot);
        product->obstacle =
            untraced ? alloc_format("the build's links could not be seen, as %s", untraced)
                     : alloc_format("%s was not linked by the build, or was changed afterwards",
                                    product->name);
        return;
    }
    if (used->in_scratch) /* it is new each time */
        product->status.st_mtim = (struct timespec){.tv_sec = 1};
    AUTO(string_list) form = {0};
    string_list_printf(&form, "%d %d %d %o %lld.%ld %s", binary->has_symbols,
                       binary->has_debug_info, binary->old_run_path, product->status.st_mode,
                       (long long)product->status.st_mtim.tv_sec,
                       (long)product->status.st_mtim.tv_nsec, string_or_empty(binary->run_path));
    AUTO_FREE char *name = digest_strings(&form);
    product->relink.folder =
        alloc_format("%s/" SLOT_LAYOUTS "/%s", layouts->slot, binary->identity);
    product->folder = path_join(product->relink.folder, name);
    AUTO_FREE char *seconds = file_read_value("%s/link_s", product->folder);
    product->link_s = seconds ? strtod(seconds, NULL) : 0;
}

static void consider(struct layouts *layouts, const char *root, const char *path)
{
    const char *in_root = path_within(path, root);
    const char *in_scratch = path_within(path, layouts->scratch);
    struct used_binary used = {.in_scratch = in_scratch, .placed = AS_BUILT};
    struct product *product = &used.product;
    if (!(in_root || in_scratch || path_within(path, layouts->slot)) ||
        lstat(path, &product->status) != 0 || !S_ISREG(product->status.st_mode) ||
        !binary_read(&product->binary, path))
        return;
    used.path = alloc_string(path);
    product->name = in_root ? alloc_format("./%s", in_root) : alloc_string(basename(path));
    find_link(layouts, &used);
    *ARRAY_PUSH(layouts->binaries, layouts->count) = used;
}

struct layouts *layouts_open(const struct build *build, const struct string_list *used,
                             const char *scratch, const char *later_records)
{
    struct layouts *layouts = alloc_zeroed(1, sizeof *layouts);
    AUTO_FREE char *root = build->root ? realpath(build->root, NULL) : NULL;
    layouts->scratch = scratch ? realpath(scratch, NULL) : NULL;
    layouts->later_records = later_records;
    if (build->redirects) {
        layouts->slot = alloc_string(build->redirects->slot);
        layouts->records = path_join(layouts->slot, SLOT_LINKS);
    }
    const struct string_list *paths = used ? used : &build->products;
    FOR_EACH (each, paths->items, root ? paths->count : 0) {
        AUTO_FREE char *path = path_join(used ? "" : root, *each);
        consider(layouts, root, path);
    }
    return layouts;
}

bool layouts_vary(const struct layouts *layouts)
{
    FOR_EACH (used, layouts->binaries, layouts->count)
        if (!used->product.obstacle)
            return true;
    return false;
}

const char *layouts_obstacle(const struct layouts *layouts)
{
    FOR_EACH (used, layouts->binaries, layouts->count)
        if (used->product.obstacle)
            return used->product.obstacle;
    return NULL;
}

bool layouts_make(struct layouts *const *sides, size_t side_count, size_t count, double limit_s,
                  struct error *err)
{
    AUTO_FREE struct product **products = NULL;
    size_t product_count = 0;
    FOR_EACH (side, sides, side_count)
        FOR_EACH (used, (*side)->binaries, (*side)->count) {
            used->product.limit_s = limit_s;
            *ARRAY_PUSH(products, product_count) = &used->product;
        }
    return !products || products_link(products, product_count, 0, count, err);
}

double layouts_link_s(const struct layouts *layouts)
{
    double seconds = 0;
    FOR_EACH (used, layouts->binaries, layouts->count)
        seconds += used->product.obstacle ? 0 : used->product.link_s;
    return seconds;
}

static bool place(const struct layouts *layouts, struct used_binary *used, size_t index,
                  struct error *err)
{
    struct product *product = &used->product;
    if (!products_link(&product, 1, index, index + 1, err))
        return false;
    if (product->obstacle)
        return error_set(err, "cannot make another code layout: %s", product->obstacle);
    AUTO_FREE char *layout = product_layout_path(product, index);
    AUTO_FREE char *originals =
        path_join(used->in_scratch ? layouts->scratch : layouts->slot, SLOT_ORIGINALS);
    AUTO_FREE char *copy = used->in_scratch ? path_join(originals, "layout") : NULL;
    bool ok =
        (!copy || input_copy(layout, copy, err)) &&
        substitution_place(&used->substitution, used->path, copy ? copy : layout, originals, err);
    if (copy)
        remove(copy);
    if (index >= product_most_kept(product))
        remove(layout);
    used->placed = ok ? index : AS_BUILT;
    return ok;
}

bool layouts_place(struct layouts *layouts, size_t index, struct error *err)
{
    FOR_EACH (used, layouts->binaries, layouts->count) {
        if (used->product.obstacle)
            substitution_release(&used->substitution);
        /* A file that is gone was one that the benchmark itself made. */
        else if (used->placed != index && file_exists(used->path) &&
                 !place(layouts, used, index, err))
            return false;
    }
    return true;
}

void layouts_restore(struct layouts *layouts)
{
    FOR_EACH (used, layouts->binaries, layouts->count) {
        substitution_release(&used->substitution);
        used->placed = AS_BUILT;
    }
}

void layouts_close(struct layouts *layouts)
{
    if (!layouts)
        return;
    layouts_restore(layouts);
    FOR_EACH (used, layouts->binaries, layouts->count) {
        product_release(&used->product);
        free(used->path);
    }
    FREE_EACH(layouts->slot, layouts->records, layouts->scratch, layouts->binaries, layouts);
}
