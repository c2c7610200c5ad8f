#include "harness/isolation/editable.h"

#include <glob.h>
#include <string.h>

#include "adapters/os/files.h"
#include "harness/isolation/path_kinds.h"

static const char *const path_files[] = {"*.pth", "*.egg-link", NULL};
/* setuptools', and those of the `editables` library. They name each package, not its parent. */
static const char *const finders[] = {"__editable__*.py", "_editable_impl_*.py", NULL};

void editable_list(const char *file, const char *from, const char *to, struct string_list *searched)
{
    bool is_finder = path_has_part(basename(file), finders);
    AUTO_FREE char *content =
        is_finder || path_has_part(basename(file), path_files) ? file_read_value("%s", file) : NULL;
    for (char *rest = content, *word; (word = strsep(&rest, is_finder ? "'\"" : "\r\n"));) {
        if (is_finder && string_ends_with(word, "/__init__.py"))
            *strrchr(word, '/') = '\0';
        AUTO_FREE char *folder = is_finder ? path_parent(word) : alloc_string(word);
        const char *inner = path_within(folder, from);
        if (!inner || path_is_dependency(folder, from))
            continue;
        /* A finder also names subpackages, whose parents are no place to import from. */
        AUTO_FREE char *package = path_join(folder, "__init__.py");
        AUTO_FREE char *own = path_join(to, inner);
        AUTO_FREE char *assignment = alloc_format("PYTHONPATH=%s", own);
        if (!(is_finder && file_exists(package)) && !string_list_contains(searched, assignment))
            string_list_add(searched, assignment);
    }
}

void editable_list_folder(const char *folder, const char *from, const char *to,
                          struct string_list *searched)
{
    AUTO(string_list) names = {0};
    folder_list(folder, &names);
    FOR_EACH (name, names.items, names.count) {
        AUTO_FREE char *file = path_join(folder, *name);
        editable_list(file, from, to, searched);
    }
}

void editable_guess_files(const struct string_list *env, struct string_list *files)
{
    const char *path = string_or_empty(string_list_value(env, "PATH"));
    AUTO(string_list) programs = {0};
    string_list_split(&programs, path, strlen(path), ':');
    string_list_printf(&programs, "%s/.local/bin", string_or_empty(string_list_value(env, "HOME")));
    FOR_EACH (folder, programs.items, programs.count) {
        AUTO_FREE char *prefix = path_parent(*folder);
        AUTO_FREE char *pattern =
            path_join(prefix, "lib/python3*/*-packages/{*.pth,_*editable*.py}");
        glob_t found = {0};
        glob(pattern, GLOB_BRACE, NULL, &found);
        FOR_EACH (file, found.gl_pathv, found.gl_pathc)
            string_list_add(files, *file);
        globfree(&found);
    }
}
