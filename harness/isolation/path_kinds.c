#include "harness/isolation/path_kinds.h"

#include <elf.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "adapters/os/digest.h"
#include "adapters/os/files.h"

const char *path_within(const char *path, const char *folder)
{
    if (!folder || !folder[0] || !string_starts_with(path, folder))
        return NULL;
    const char *rest = path + strlen(folder);
    return *rest == '/' ? rest + 1 : *rest && rest[-1] != '/' ? NULL : rest;
}

static bool matches_any(const char *name, const char *const *globs)
{
    for (; *globs; globs++)
        if (fnmatch(*globs, name, 0) == 0)
            return true;
    return false;
}

bool path_has_part(const char *path, const char *const *globs)
{
    AUTO(string_list) parts = {0};
    string_list_split(&parts, path, strlen(path), '/');
    FOR_EACH (part, parts.items, parts.count)
        if (matches_any(*part, globs))
            return true;
    return false;
}

bool path_is_elf(const char *path)
{
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    char magic[SELFMAG];
    return fd >= 0 && read(fd, magic, SELFMAG) == SELFMAG && memcmp(magic, ELFMAG, SELFMAG) == 0;
}

bool path_is_code(const char *path)
{
    static const char *const endings[] = {"*.so", "*.so.[0-9]*", "*.a",     "*.py",   "*.pyc",
                                          "*.js", "*.[cm]js",    "*.node",  "*.wasm", "*.jar",
                                          "*.rb", "*.class",     "*.p[lm]", "*.php",  "*.lua",
                                          "*.sh", "*.dll",       "*.beam",  NULL};
    struct stat status;
    return matches_any(basename(path), endings) ||
           (stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_mode & S_IXUSR);
}

/* What follows `folder` in `path`, unless the checkout lies between the two. */
static const char *rest_after(const char *path, const char *folder, const char *checkout)
{
    return path_within(path, checkout) && path_within(checkout, folder) ? NULL
                                                                        : path_within(path, folder);
}

static bool is_under_variable(const char *path, const char *checkout, const struct string_list *env,
                              const char *const *globs)
{
    FOR_EACH (variable, env->items, env->count) {
        const char *value = strchr(*variable, '=');
        if (value && value[1] == '/' && value[2] && rest_after(path, value + 1, checkout) &&
            matches_any(*variable, globs))
            return true;
    }
    return false;
}

bool path_is_cache(const char *path, const char *checkout, const struct string_list *env)
{
    static const char *const parts[] = {".*cache*", "__pycache__", "_cacache", NULL};
    static const char *const variables[] = {"*CACHE_DIR=*", "*CACHE_HOME=*",      "*CACHE_FOLDER=*",
                                            "GO*CACHE=*",   "npm_config_cache=*", NULL};
    const char *inner = path_within(path, checkout);
    return path_has_part(inner ? inner : path, parts) ||
           is_under_variable(path, checkout, env, variables);
}

bool path_is_tool_state(const char *path, const char *checkout, const struct string_list *env)
{
    static const char *const system[] = {"/var/lib/*", "/var/cache/*", "/var/log/*", "/run/*",
                                         "/proc/*",    "/sys/*",       NULL};
    static const char *const parts[] = {".m2", ".gradle", ".npm", ".git", ".benchreg", NULL};
    static const char *const variables[] = {"CARGO_HOME=*",       "RUSTUP_HOME=*", "GOPATH=*",
                                            "GRADLE_USER_HOME=*", "XDG_*_HOME=*",  NULL};
    static const char *const installed[] = {".local/bin/*", ".local/lib*", ".bin/*", NULL};
    const char *inner = path_within(path, checkout);
    const char *home = string_list_value(env, "HOME");
    const char *in_home = string_equal(home, "/") ? NULL : rest_after(path, home, checkout);
    /* A CI service's home is often in /var/lib. */
    return (in_home ? in_home[0] == '.' && !matches_any(in_home, installed)
                    : !inner && matches_any(path, system)) ||
           path_has_part(inner ? inner : path, parts) ||
           is_under_variable(path, checkout, env, variables);
}

bool path_is_on_search_path(const char *path, const struct string_list *env)
{
    AUTO_FREE char *folder = path_parent(path);
    AUTO_FREE char *entries = alloc_string(string_list_value(env, "PATH"));
    for (char *rest = entries, *entry; (entry = strsep(&rest, ":"));)
        if (entry[0] == '/' && paths_name_one_file(entry, folder))
            return true;
    return false;
}

bool path_is_installed(const char *path)
{
    static const char *const parts[] = {"bin",     "sbin",    "lib",   "lib64",
                                        "libexec", "include", "share", NULL};
    return path_has_part(path, parts);
}

bool path_is_build_record(const char *path)
{
    FOR_EACH (record, build_records, COUNT_OF(build_records))
        if (string_equal(basename(path), *record))
            return true;
    return false;
}

bool path_is_log(const char *path)
{
    static const char *const endings[] = {"*.log", "*.pid", "*.lock", NULL};
    return matches_any(basename(path), endings);
}

bool path_is_dependency(const char *path, const char *root)
{
    static const char *const parts[] = {"node_modules", "site-packages", NULL};
    static const char *const markers[] = {"pyvenv.cfg", "conda-meta"};
    const char *inner = path_within(path, root);
    if (!inner || path_has_part(inner, parts))
        return inner;
    for (const char *end = inner; *end;) {
        end = strchrnul(end + 1, '/');
        FOR_EACH (marker, markers, COUNT_OF(markers)) {
            AUTO_FREE char *file = alloc_format("%.*s/%s", (int)(end - path), path, *marker);
            if (file_exists(file))
                return true;
        }
    }
    return false;
}

char *path_of_source(const char *path)
{
    const char *cache = strstr(path, "/__pycache__/");
    const char *name = basename(path);
    return cache ? alloc_format("%.*s/%.*s.py", (int)(cache - path), path, (int)strcspn(name, "."),
                                name)
                 : alloc_string(path);
}

bool files_equal(const char *a, const char *b)
{
    struct stat first = {0};
    struct stat second = {0};
    bool a_exists = stat(a, &first) == 0 && S_ISREG(first.st_mode);
    bool b_exists = stat(b, &second) == 0 && S_ISREG(second.st_mode);
    if (!a_exists || !b_exists || first.st_size != second.st_size)
        return !a_exists && !b_exists;
    AUTO_FREE char *a_digest = digest_file(a);
    AUTO_FREE char *b_digest = digest_file(b);
    return string_equal(a_digest, b_digest);
}

static void fill(struct name_index *index)
{
    AUTO(string_list) stamped = {0};
    tree_list_stamped(index->root, "", &stamped);
    FOR_EACH (entry, stamped.items, stamped.count) {
        char *stamp = strrchr(*entry, '\t');
        *stamp = '\0';
        if (!string_equal(stamp + 1, TREE_FOLDER_STAMP))
            string_list_printf(&index->entries, "%s/%s", basename(*entry), *entry);
    }
    string_list_sort_unique(&index->entries);
    index->filled = true;
}

void name_index_find(struct name_index *index, const char *path, struct string_list *found)
{
    if (!index->filled)
        fill(index);
    AUTO_FREE char *prefix = alloc_format("%s/", basename(path));
    char *const *entries = index->entries.items;
    size_t low = PARTITION_POINT(at, index->entries.count, strcmp(entries[at], prefix) < 0);
    for (; low < index->entries.count && string_starts_with(entries[low], prefix); low++)
        string_list_add(found, entries[low] + strlen(prefix));
}

void name_index_release(struct name_index *index)
{
    string_list_release(&index->entries);
    index->filled = false;
}
