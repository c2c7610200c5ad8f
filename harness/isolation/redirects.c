#include "harness/isolation/redirects.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "adapters/git/checkout.h"
#include "adapters/os/files.h"
#include "harness/isolation/editable.h"
#include "harness/isolation/output_folders.h"
#include "harness/isolation/path_kinds.h"

#define PATH_ENDS " \t\n:;,&|()<>'\"`$*?{}[]"

static const char *const search_paths[] = {
    "PATH",       "LD_LIBRARY_PATH", "LIBRARY_PATH",      "CPATH",
    "PYTHONPATH", "NODE_PATH",       "CLASSPATH",         "PERL5LIB",
    "RUBYLIB",    "PKG_CONFIG_PATH", "CMAKE_PREFIX_PATH", NULL};
static const char *const never_rewritten[] = {"HOME",   "PWD",   "OLDPWD", "_",
                                              "TMPDIR", "XDG_*", NULL};

/* Many a Makefile takes it that these are there. */
static const char *const prefix_folders[] = {"bin",     "sbin", "lib/pkgconfig", "libexec",
                                             "include", "etc",  "share/man/man1"};

static char *canonical(const char *path)
{
    char *real = realpath(path, NULL);
    if (real || string_equal(path, "/") || path[0] != '/')
        return real ? real : alloc_string(path);
    AUTO_FREE char *parent = path_parent(path);
    AUTO_FREE char *folder = canonical(parent);
    return path_join(folder, basename(path));
}

struct redirects *redirects_new(const char *checkout, const char *builds, const char *tree,
                                const struct string_list *env)
{
    struct redirects *redirects = alloc_zeroed(1, sizeof *redirects);
    redirects->checkout = canonical(checkout);
    redirects->builds = canonical(builds);
    redirects->names.root = redirects->tree = canonical(tree);
    redirects->slot = path_parent(redirects->tree);
    string_list_add(&redirects->spellings, redirects->checkout);
    /* The user's shell may have come here through a link. */
    AUTO_FREE char *logical = alloc_string(string_list_value(env, "PWD"));
    for (; logical && strlen(logical) > 1; alloc_replace(&logical, path_parent(logical)))
        if (paths_name_one_file(logical, checkout))
            string_list_add(&redirects->spellings, logical);
    const char *in_home = path_within(redirects->checkout, string_list_value(env, "HOME"));
    const char *const homes[] = {"~", "$HOME", "${HOME}"};
    FOR_EACH (home, homes, in_home && in_home[0] ? COUNT_OF(homes) : 0)
        string_list_add_owned(&redirects->spellings, path_join(*home, in_home));
    return redirects;
}

static char *own_folder(const struct redirects *redirects, const char *variable)
{
    return alloc_format("%s/" REDIRECTS_FOLDER "/%s", redirects->tree, variable);
}

static bool make_link(const char *path, const char *target, struct error *err)
{
    AUTO_FREE char *folder = path_parent(path);
    return folder_make(folder, err) && (symlink(target, path) == 0 || errno == EEXIST ||
                                        error_set_errno(err, "cannot make the link %s", path));
}

/* pip picks a folder by its Python's version and distribution, so all of them lead to one. */
static bool lay_out_pip_prefix(const char *prefix, struct error *err)
{
    AUTO(string_list) links = {0};
    const char *const fixed[] = {"python/dist-packages",
                                 "site-packages",
                                 "lib64",
                                 "lib",
                                 "local/lib",
                                 "../lib",
                                 "local/bin",
                                 "../bin"};
    FOR_EACH (name, fixed, COUNT_OF(fixed))
        string_list_add(&links, *name);
    for (int minor = 6; minor < 30; minor++) {
        string_list_printf(&links, "lib/python3.%d", minor);
        string_list_add(&links, "../python");
    }
    AUTO_FREE char *modules = path_join(prefix, PIP_MODULES);
    bool ok = folder_make(modules, err);
    for (size_t i = 0; ok && i < links.count; i += 2) {
        AUTO_FREE char *path = path_join(prefix, links.items[i]);
        ok = make_link(path, links.items[i + 1], err);
    }
    return ok;
}

bool redirects_settle(struct redirects *redirects, struct error *err)
{
    AUTO_FREE char *parent = own_folder(redirects, "");
    AUTO(string_list) present = {0};
    folder_list(parent, &present);
    FOR_EACH (name, present.items, present.count)
        if (output_folder_named(*name))
            string_list_add(&redirects->moves, *name);
    string_list_sort_unique(&redirects->moves);
    FOR_EACH (variable, redirects->moves.items, redirects->moves.count) {
        AUTO_FREE char *folder = own_folder(redirects, *variable);
        if (!folder_make_ignored(parent, err) || !folder_make(folder, err) ||
            (string_equal(*variable, PIP_PREFIX) && !lay_out_pip_prefix(folder, err)))
            return false;
        FOR_EACH (usual, prefix_folders,
                  string_ends_with(*variable, "PREFIX") ? COUNT_OF(prefix_folders) : 0) {
            AUTO_FREE char *inner = path_join(folder, *usual);
            if (!folder_make(inner, err))
                return false;
        }
    }
    FOR_EACH (link, redirects->links.items, redirects->links.count) {
        int length = (int)strcspn(*link, "\t");
        AUTO_FREE char *path = alloc_format("%s/%.*s", redirects->tree, length, *link);
        if (!make_link(path, *link + length + 1, err))
            return false;
    }
    return true;
}

bool redirects_forget_moves(struct redirects *redirects)
{
    AUTO(string_list) all = redirects->moves;
    redirects->moves = (struct string_list){0};
    FOR_EACH (variable, all.items, all.count)
        if (output_folder_named(*variable)->always)
            string_list_add(&redirects->moves, *variable);
    return redirects->moves.count < all.count;
}

bool redirects_checkout_tracks(struct redirects *redirects, const char *inner)
{
    struct string_list *tracked = &redirects->tracked;
    if (!tracked->count) {
        git_list_tracked(redirects->checkout, tracked);
        string_list_sort_unique(tracked);
    }
    AUTO_FREE char *folder = alloc_format("%s/", inner);
    size_t next = PARTITION_POINT(at, tracked->count, strcmp(tracked->items[at], folder) < 0);
    return string_list_find_sorted(tracked, inner) ||
           (next < tracked->count && string_starts_with(tracked->items[next], folder));
}

void redirects_free(struct redirects *redirects)
{
    if (!redirects)
        return;
    struct string_list *lists[] = {&redirects->spellings, &redirects->moves, &redirects->searched,
                                   &redirects->products,  &redirects->links, &redirects->rewritten,
                                   &redirects->tracked};
    FOR_EACH (list, lists, COUNT_OF(lists))
        string_list_release(*list);
    free(redirects->checkout);
    name_index_release(&redirects->names);
    free(redirects->builds);
    free(redirects->slot);
    free(redirects->tree);
    free(redirects);
}

struct rewriting {
    const struct redirects *redirects;
    const struct string_list *env;
    bool into_tree; /* paths into the checkout, and not only those into output folders */
    bool for_shell;
    bool in_search_path;
};

static bool is_shared_tool(const struct rewriting *rewriting, const char *in_checkout)
{
    const char *checkout = rewriting->redirects->checkout;
    return path_is_dependency(in_checkout, checkout) ||
           path_is_cache(in_checkout, checkout, rewriting->env) ||
           path_is_tool_state(in_checkout, checkout, rewriting->env) ||
           path_within(in_checkout, rewriting->redirects->builds);
}

/* What git ignores and no build of the side's makes is the user's data, and stays shared. */
static bool belongs_to_side(const struct rewriting *rewriting, const char *inner)
{
    const struct redirects *redirects = rewriting->redirects;
    AUTO_FREE char *theirs = path_join(redirects->checkout, inner);
    AUTO_FREE char *own = path_join(redirects->tree, inner);
    if (path_within(theirs, redirects->builds))
        return false;
    FOR_EACH (product, redirects->products.items, redirects->products.count)
        if (path_within(*product, inner))
            return true;
    if (file_exists(own))
        return true;
    return !is_shared_tool(rewriting, theirs) &&
           (!file_exists(theirs) || git_tracks(redirects->checkout, inner));
}

static bool is_name_character(char character)
{
    return isalnum((unsigned char)character) || character & 0x80 ||
           (character && strchr("._-+@~", character));
}

/* Whether a path can start at `at`: not in the middle of another, but after -I or file:// */
static bool starts_a_path(const char *text, const char *at)
{
    const char *word = at;
    while (word > text && is_name_character(word[-1]))
        word--;
    bool after_slash = word > text && word[-1] == '/';
    if (word == at)
        return !after_slash || (at - text > 2 && string_starts_with(at - 3, "://"));
    return !after_slash && word[0] == '-';
}

static size_t folder_length_at(const char *at, const char *folder)
{
    size_t length = folder ? strlen(folder) : 0;
    while (length && folder[length - 1] == '/')
        length--;
    return length && strncmp(at, folder, length) == 0 && !is_name_character(at[length]) ? length
                                                                                        : 0;
}

/* Appends what replaces the folder that starts at `at`, and returns its length; or 0. */
static size_t replace_folder(const struct rewriting *rewriting, const char *at, struct text *out)
{
    const struct redirects *redirects = rewriting->redirects;
    FOR_EACH (variable, redirects->moves.items, redirects->moves.count) {
        /* A prefix such as /usr also holds other people's programs. */
        const char *shared = string_list_value(rewriting->env, *variable);
        size_t length = shared && shared[0] == '/' ? folder_length_at(at, shared) : 0;
        AUTO_FREE char *folder = length ? own_folder(redirects, *variable) : NULL;
        int rest = (int)strcspn(at + length, PATH_ENDS);
        AUTO_FREE char *own = length ? alloc_format("%s%.*s", folder, rest, at + length) : NULL;
        AUTO_FREE char *theirs = alloc_substring(at, length + (size_t)rest);
        if (length && (!output_folder_named(*variable)->searched[0] || !file_exists(theirs) ||
                       (file_exists(own) && (rewriting->in_search_path || !folder_exists(own))))) {
            text_append(out, folder);
            return length;
        }
    }
    FOR_EACH (spelling, redirects->spellings.items, redirects->spellings.count) {
        size_t length = folder_length_at(at, *spelling);
        if (!length || !rewriting->into_tree || (**spelling != '/' && !rewriting->for_shell))
            continue;
        const char *start = at + length + strspn(at + length, "/");
        AUTO_FREE char *inner =
            alloc_substring(start, at[length] == '/' ? strcspn(start, PATH_ENDS) : 0);
        if (belongs_to_side(rewriting, inner)) {
            text_append(out, redirects->tree);
            return length;
        }
    }
    return 0;
}

static char *rewrite(const struct rewriting *rewriting, const char *text)
{
    /* There is no telling how it would have to be quoted. What then strays is refused. */
    if (rewriting->for_shell && strpbrk(rewriting->redirects->tree, PATH_ENDS "\\#"))
        return alloc_string(text);
    struct text out = {0};
    for (const char *at = text; *at;) {
        size_t replaced =
            strchr("/~$", *at) && starts_a_path(text, at) ? replace_folder(rewriting, at, &out) : 0;
        if (!replaced)
            text_append_char(&out, *at);
        at += replaced ? replaced : 1;
    }
    return text_take(&out);
}

/* The side's own folder goes first. The shared one stays, for the other programs in it. */
static char *rewrite_search_path(const struct rewriting *rewriting, const char *value)
{
    const struct redirects *redirects = rewriting->redirects;
    struct rewriting outputs_only = {redirects, rewriting->env, false, false, true};
    struct text out = {0};
    AUTO_FREE char *copy = alloc_string(value);
    for (char *rest = copy, *entry; (entry = strsep(&rest, ":"));) {
        AUTO_FREE char *real = canonical(entry);
        const char *inner = entry[0] == '/' ? path_within(real, redirects->checkout) : NULL;
        AUTO_FREE char *own = rewrite(&outputs_only, entry);
        bool in_checkout = inner && string_equal(own, entry) && !is_shared_tool(rewriting, real);
        if (in_checkout)
            alloc_replace(&own, path_join(redirects->tree, inner));
        bool both = !string_equal(own, entry) &&
                    !(in_checkout && rewriting->into_tree && belongs_to_side(rewriting, inner));
        text_printf(&out, "%s%s%s%s", own, both ? ":" : "", both ? entry : "", rest ? ":" : "");
    }
    return text_take(&out);
}

static void search_first(struct string_list *env, const char *assignment, const char *parent)
{
    AUTO_FREE char *variable = alloc_substring(assignment, strcspn(assignment, "="));
    AUTO_FREE char *folder = path_join(parent, assignment + strlen(variable) + 1);
    const char *rest = string_or_empty(string_list_value(env, variable));
    AUTO_FREE char *value = alloc_format("%s%s%s", folder, *rest ? ":" : "", rest);
    string_list_assign(env, variable, value);
}

static void move_outputs(const struct redirects *redirects, struct string_list *env)
{
    FOR_EACH (variable, redirects->moves.items, redirects->moves.count) {
        const struct output_folder *output = output_folder_named(*variable);
        AUTO_FREE char *folder = own_folder(redirects, *variable);
        string_list_assign(env, *variable, folder);
        AUTO(string_list) searched = {0};
        FOR_EACH (path, output->searched, COUNT_OF(output->searched))
            if (*path)
                string_list_add(&searched, *path);
        if (string_equal(*variable, PIP_PREFIX)) {
            string_list_assign(env, "PIP_IGNORE_INSTALLED", "1"); /* or it removes the user's */
            /* Python follows no editable install that is on PYTHONPATH. */
            AUTO_FREE char *modules = path_join(folder, PIP_MODULES);
            editable_list_folder(modules, redirects->tree, redirects->tree, &searched);
        }
        FOR_EACH (path, searched.items, searched.count)
            search_first(env, *path, folder);
    }
}

void redirect_environment(const struct redirects *redirects, const char *user,
                          const struct string_list *env, struct string_list *redirected)
{
    string_list_extend(redirected, env);
    if (!redirects)
        return;
    struct rewriting rewriting = {redirects, env, string_list_contains(&redirects->rewritten, user),
                                  false, false};
    FOR_EACH (variable, redirected->items, redirected->count) {
        AUTO_FREE char *name = alloc_substring(*variable, strcspn(*variable, "="));
        const char *value = *variable + strlen(name);
        if (!*value++ || path_has_part(name, never_rewritten) ||
            (path_within(value, redirects->checkout) &&
             (path_is_cache(value, redirects->checkout, env) ||
              path_is_tool_state(value, redirects->checkout, env))))
            continue;
        AUTO_FREE char *own = path_has_part(name, search_paths)
                                  ? rewrite_search_path(&rewriting, value)
                                  : rewrite(&rewriting, value);
        alloc_replace(variable, alloc_format("%s=%s", name, own));
    }
    move_outputs(redirects, redirected);
    FOR_EACH (path, redirects->searched.items, redirects->searched.count)
        search_first(redirected, *path, "");
}

void redirect_arguments(const struct redirects *redirects, const char *user,
                        const struct string_list *env, const struct string_list *argv,
                        bool for_shell, struct string_list *redirected)
{
    struct rewriting rewriting = {redirects, env,
                                  redirects && string_list_contains(&redirects->rewritten, user),
                                  for_shell, false};
    FOR_EACH (argument, argv->items, argv->count)
        string_list_add_owned(redirected,
                              redirects ? rewrite(&rewriting, *argument) : alloc_string(*argument));
}

char *redirect_file(const struct redirects *redirects, const struct string_list *env,
                    const char *path)
{
    return redirects ? rewrite(&(struct rewriting){redirects, env, true, false, false}, path)
                     : alloc_string(path);
}
