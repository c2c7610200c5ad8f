/* The native objects of a link, in the linker's order, which is also that of their constructors.
 * They stand in for its archives and for link-time optimisation. */
#pragma once

#include "adapters/link/command.h"
#include "adapters/link/object.h"

/* In the folder of a link that is replayed. */
#define LINK_LOG "log"
#define LINK_TEMPORARIES "temporaries"
#define LINK_GENERATED                                                                             \
    "generated" /* among those: LLVM's objects, with a number after the first                      \
                 */

struct linked_object {
    char *path;
    bool in_archive; /* alone in one of the old name, which scripts and --exclude-libs may use */
    char *name;      /* the same in the next revision, and unlike the others */
    size_t argument; /* it goes where this one stood */
    struct object object;
};

struct link_order {
    struct linked_object *objects;
    size_t count;
    bool *replaced; /* for each argument, whether the objects make it needless */
    uint64_t modulus;
};

/* From the log of a link that was traced in the folder `reference`. Extracts members to there. */
bool link_order_read(struct link_order *order, const struct link_command *command,
                     const char *records, const char *reference, struct error *err);
/* Where that link has its copy of an archive whose members had to be renamed. */
char *link_order_renamed_archive(const char *reference, size_t argument, const char *path);
void link_order_release(struct link_order *order);
