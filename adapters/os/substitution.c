#include "adapters/os/substitution.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "adapters/os/digest.h"
#include "adapters/os/files.h"

static bool set_aside(struct substitution *substitution, const char *path, const char *folder,
                      struct error *err)
{
    AUTO(string_list) identity = {0};
    string_list_add(&identity, path);
    AUTO_FREE char *name = digest_strings(&identity);
    AUTO_FREE char *original = path_join(folder, name);
    if (!folder_make(folder, err))
        return false;
    if (rename(path, original) != 0)
        return error_set_errno(err, "cannot set %s aside", path);
    *substitution = (struct substitution){alloc_string(path), alloc_string(original)};
    return true;
}

bool substitution_place(struct substitution *substitution, const char *path, const char *substitute,
                        const char *folder, struct error *err)
{
    if (!substitution->original && !set_aside(substitution, path, folder, err))
        return false;
    unlink(path);
    return link(substitute, path) == 0 ||
           error_set_errno(err, "cannot put %s at %s", substitute, path);
}

void substitution_release(struct substitution *substitution)
{
    if (substitution->original)
        rename(substitution->original, substitution->path);
    free(substitution->path);
    free(substitution->original);
    *substitution = (struct substitution){0};
}
