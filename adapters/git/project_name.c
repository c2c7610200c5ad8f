#include "adapters/git/project_name.h"

#include <string.h>

#include "adapters/git/git.h"

/* NULL unless it is surely part of a path, since the rest of an address may hold a password. */
static char *last_part(const char *address)
{
    AUTO(text) path = {0};
    const char *scheme_end = strstr(address, "://");
    const char *start = scheme_end ? strchr(scheme_end + strlen("://"), '/') : address;
    text_append(&path, string_or_empty(start));
    text_truncate(&path, strcspn(text_string(&path), "?#"));
    static const char *const endings[] = {"/", ".git", "/"};
    FOR_EACH (ending, endings, COUNT_OF(endings))
        if (string_ends_with(text_string(&path), *ending))
            text_truncate(&path, path.length - strlen(*ending));
    const char *name = text_string(&path) + path.length;
    while (name > text_string(&path) && !strchr("/:", name[-1]))
        name--;
    return name[strspn(name, ".")] && !strchr(name, '@') ? alloc_string(name) : NULL;
}

char *project_name(const char *root, bool is_repository)
{
    AUTO_FREE char *address =
        is_repository ? git_ask(root, NULL, "config", "--get", "remote.origin.url", NULL) : NULL;
    char *name = address ? last_part(address) : NULL;
    const char *folder = strrchr(root, '/');
    return name ? name : alloc_string(folder && folder[1] ? folder + 1 : NULL);
}
