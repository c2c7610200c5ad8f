/* A binary that a build linked, and the layouts of it in the cache. */
#pragma once

#include <sys/stat.h>

#include "adapters/link/relink.h"

struct product {
    char *name; /* for users */
    struct binary binary;
    struct stat status; /* layouts get its mode, and its time so that `make` sees no change */
    struct relink relink;
    char *folder; /* of its layouts */
    char *obstacle;
    double link_s;
    double limit_s;
};

/* Where a layout is, or will be. The caller frees it. */
char *product_layout_path(const struct product *product, size_t index);
/* How many of its layouts the cache may hold. */
size_t product_most_kept(const struct product *product);
/* Links those of the layouts from `first` to before `end` that are missing, and at most
 * product_most_kept() of them. False only for an interrupt or a full disk. */
bool products_link(struct product *const *products, size_t count, size_t first, size_t end,
                   struct error *err);
void product_release(struct product *product);
