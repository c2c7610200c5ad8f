#include "adapters/os/footprint.h"

#include <stdlib.h>
#include <string.h>

#include "adapters/os/files.h"
#include "adapters/os/own_files.h"

enum { MOST_NAMES = 200000, SORT_EVERY = 50000, MOST_OWN_FILES = 64 };

size_t footprint_sort(struct footprint *footprint)
{
    size_t total = 0;
    FOR_EACH (names, footprint->names, TOUCH_COUNT) {
        string_list_sort_unique(names);
        total += names->count;
    }
    footprint->unsorted = 0;
    return total;
}

void footprint_add(struct footprint *footprint, enum touch touch, const char *name)
{
    if (footprint->full)
        return;
    string_list_add(&footprint->names[touch], name);
    footprint->full = ++footprint->unsorted == SORT_EVERY && footprint_sort(footprint) > MOST_NAMES;
    if (footprint->full)
        footprint_mark_blind(footprint, "it touches too many files to keep track of");
}

void footprint_add_own_file(struct footprint *footprint, const char *path)
{
    if (footprint->own_files.count == MOST_OWN_FILES)
        return;
    string_list_add(&footprint->own_files, path);
    string_list_sort_unique(&footprint->own_files);
}

void footprint_mark_blind(struct footprint *footprint, const char *why)
{
    if (!footprint->blind_spot)
        footprint->blind_spot = alloc_string(why);
}

bool footprint_has(const struct footprint *footprint, enum touch touch, const char *name)
{
    return string_list_find_sorted(&footprint->names[touch], name);
}

/* Renaming or removing a folder changes all that is under it. */
static const char *written_at_or_above(const struct footprint *writer,
                                       const struct footprint *other, const char *name)
{
    AUTO_FREE char *path = alloc_string(name);
    for (char *end = path + strlen(path); end && end > path; end = strrchr(path, '/')) {
        *end = '\0';
        char **written = string_list_find_sorted(&writer->names[TOUCH_WRITE], path);
        if (written && !own_files_excuse(writer, other, *written))
            return *written;
    }
    return NULL;
}

static const char *disturbance(const struct footprint *writer, const struct footprint *other)
{
    FOR_EACH (names, other->names, TOUCH_COUNT) {
        FOR_EACH (name, names->items, names->count) {
            const char *written = written_at_or_above(writer, other, *name);
            if (written)
                return written;
        }
    }
    FOR_EACH (written, writer->names[TOUCH_WRITE].items, writer->names[TOUCH_WRITE].count) {
        AUTO_FREE char *folder = path_parent(*written);
        if (footprint_has(other, TOUCH_LIST, folder) && !own_files_excuse(writer, other, *written))
            return *written;
    }
    return NULL;
}

const char *footprint_conflict(const struct footprint *a, const struct footprint *b)
{
    const char *found = disturbance(a, b);
    return found ? found : disturbance(b, a);
}

void footprint_release(struct footprint *footprint)
{
    FOR_EACH (names, footprint->names, TOUCH_COUNT)
        string_list_release(names);
    string_list_release(&footprint->own_files);
    free(footprint->blind_spot);
    *footprint = (struct footprint){0};
}
