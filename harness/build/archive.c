#include "harness/build/archive.h"

#include "adapters/os/digest.h"
#include "adapters/os/files.h"
#include "adapters/os/launcher.h"

/* What a CI service's cache can be expected to move, there and back. */
static const double BYTES_A_SECOND = 50e6;

char *archive_path(const char *folder, const char *slot, const struct machine *machine)
{
    AUTO(string_list) identity = {0};
    string_list_add(&identity, slot);
    string_list_add(&identity, machine->fingerprint);
    AUTO_FREE char *digest = digest_strings(&identity);
    return alloc_format("%s/%s.tar", folder, digest);
}

const char *archive_obstacle(const struct cached_build *cached, double took_s)
{
    if (cached->build.untraced)
        return "it could not be watched, and may have left files outside its tree";
    if (cached->build.outside_files.count)
        return "it left files outside its tree";
    return tree_size(cached->slot) > took_s * BYTES_A_SECOND
               ? "it is quicker to make than to download"
               : NULL;
}

static bool run_tar(const char *const *words, size_t count, const char *slot, struct error *err)
{
    AUTO(string_list) env = {0};
    AUTO(string_list) argv = {0};
    environment_inherit(&env);
    string_list_unassign(&env, "TAR_OPTIONS");
    FOR_EACH (word, words, count)
        string_list_add(&argv, *word);
    return child_run_checked(&(struct child_spec){.argv = &argv, .env = &env, .cwd = slot}, NULL,
                             err);
}

bool archive_pack(const char *slot, const char *path, struct error *err)
{
    AUTO_FREE char *folder = path_parent(path);
    /* Only this format keeps a time's nanoseconds. */
    const char *const words[] = {"tar", "--create", "--format=posix", "--file", path, "."};
    struct error ignored;
    if (tree_remove(folder, err) && folder_make_private(folder, err) &&
        run_tar(words, COUNT_OF(words), slot, err))
        return true;
    tree_remove(path, &ignored);
    return false;
}

bool archive_unpack(const char *path, const char *slot, struct error *err)
{
    const char *const words[] = {"tar",    "--extract", "--same-permissions", "--no-same-owner",
                                 "--file", path};
    return tree_remove(slot, err) && folder_make(slot, err) &&
           run_tar(words, COUNT_OF(words), slot, err);
}
