#include <string.h>

#include "adapters/os/files.h"
#include "adapters/os/replacement.h"
#include "harness/cli/config_file.h"
#include "harness/cli/subcommand.h"
#include "harness/config/starter.h"

static const struct flag flags[] = {
    {"force", .help = "overwrite an existing file"},
    SHARED_FLAGS("output"),
};

enum { MOST_MANIFEST_BYTES = 4 << 20 };

static char *starter_for(const char *root)
{
    AUTO(string_list) files = {0};
    folder_list(root, &files);
    AUTO_FREE char *rust_main = path_join(root, STARTER_RUST_MAIN);
    if (file_exists(rust_main))
        string_list_add(&files, STARTER_RUST_MAIN);
    const char *manifest_name = starter_manifest_name(&files);
    AUTO_FREE char *manifest_path = manifest_name ? path_join(root, manifest_name) : NULL;
    AUTO(text) manifest = {0};
    struct error unreadable;
    bool known =
        manifest_path && file_read(manifest_path, MOST_MANIFEST_BYTES, &manifest, &unreadable);
    return starter_config(
        &(struct starter_project){basename(root), &files, known ? text_string(&manifest) : NULL});
}

static bool init(struct invocation *invocation, struct error *err)
{
    if (!invocation_locate(invocation, err))
        return false;
    AUTO_FREE char *starter = starter_for(invocation->root);
    AUTO(text) content = {0};
    text_append(&content, starter);
    const char *named = options_value(&invocation->options, "output");
    if (named && !output_path(invocation))
        return output_print(&content, err);
    AUTO_FREE char *path =
        named ? alloc_string(named) : path_join(invocation->root, DEFAULT_CONFIG);
    AUTO_FREE char *twin = named ? NULL : path_join(invocation->root, "benchreg.yml");
    const char *existing = twin && file_exists(twin) ? twin : path;
    if (file_exists(existing) && !options_has(&invocation->options, "force"))
        return error_set(err, "%s exists already; edit it, or start again with --force", existing);
    if (!file_replace(path, &content, err))
        return false;
    invocation_note(invocation, NOTE_STEP, "wrote %s; edit its benchmarks, then use `benchreg run`",
                    path);
    return true;
}

const struct subcommand init_subcommand = {
    .syntax = {"init", .flags = flags},
    .operands = "",
    .summary = "Write a starter config",
    .details =
        "It is " DEFAULT_CONFIG " at the repository's root, suited to a Make, CMake, Cargo or\n"
        "Go project if there is one.\n",
    .examples = "  benchreg init\n"
                "  benchreg init -o parser.yaml\n",
    .run = init,
};
