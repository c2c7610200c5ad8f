#include "adapters/os/replacement.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "adapters/os/clock.h"
#include "adapters/os/files.h"

static bool cannot_write(const struct replacement *replacement, struct error *err)
{
    return error_set_errno(err, "cannot write %s",
                           replacement->path ? replacement->path : "to standard output");
}

bool replacement_begin(struct replacement *replacement, const char *path, struct error *err)
{
    *replacement = (struct replacement){.file = stdout, .path = path};
    if (!path)
        return true;
    struct stat old;
    bool exists = lstat(path, &old) == 0;
    AUTO_FREE char *folder = path_parent(path);
    if (exists && (!S_ISREG(old.st_mode) || access(folder, W_OK) != 0)) {
        replacement->file = fopen(path, "we");
        return replacement->file || cannot_write(replacement, err);
    }
    /* Not mkstemp(), whose file a web server could not read. */
    AUTO_FREE char *draft =
        alloc_format("%s/.benchreg-%016" PRIx64 ".tmp", folder, system_random_seed());
    replacement->file = fopen(draft, "wxe");
    if (!replacement->file)
        return cannot_write(replacement, err);
    replacement->draft = alloc_string(draft);
    if (exists)
        (void)fchmod(fileno(replacement->file), old.st_mode & 0777);
    return true;
}

bool replacement_write(struct replacement *replacement, struct text *content, struct error *err)
{
    bool whole =
        fwrite(text_string(content), 1, content->length, replacement->file) == content->length;
    text_truncate(content, 0);
    return whole || cannot_write(replacement, err);
}

bool replacement_finish(struct replacement *replacement, struct error *err)
{
    if (fflush(replacement->file) != 0)
        return cannot_write(replacement, err);
    if (!replacement->draft)
        return true;
    /* Else a power cut could leave an empty file under the new name. */
    if ((fsync(fileno(replacement->file)) != 0 && errno != EINVAL) ||
        rename(replacement->draft, replacement->path) != 0)
        return cannot_write(replacement, err);
    alloc_replace(&replacement->draft, NULL);
    return true;
}

void replacement_release(struct replacement *replacement)
{
    if (replacement->file && replacement->path)
        (void)fclose(replacement->file);
    if (replacement->draft)
        unlink(replacement->draft);
    free(replacement->draft);
    *replacement = (struct replacement){0};
}
