#include "harness/isolation/strays.h"

#include <stdlib.h>
#include <string.h>

#include "adapters/os/files.h"
#include "harness/isolation/editable.h"
#include "harness/isolation/output_folders.h"
#include "harness/isolation/path_kinds.h"

void attempt_add_commands(struct attempt *attempt, const struct command *commands, size_t count)
{
    FOR_EACH (command, commands, count)
        *ARRAY_PUSH(attempt->commands, attempt->command_count) = *command;
}

void attempt_release(struct attempt *attempt)
{
    free(attempt->commands);
    *attempt = (struct attempt){0};
}

static void list_redirected(const struct attempt *attempt, struct string_list *env,
                            struct string_list *arguments)
{
    redirect_environment(attempt->redirects, attempt->user, attempt->env, env);
    FOR_EACH (command, attempt->commands, attempt->command_count)
        redirect_arguments(attempt->redirects, attempt->user, attempt->env, &command->argv,
                           command->uses_shell, arguments);
}

static void guess_word(const char *word, const char *cwd, const struct string_list *env,
                       struct footprint *footprint)
{
    const char *port = strrchr(word, ':');
    if (port && port > word && strtol(port + 1, NULL, 10) > 0) {
        AUTO_FREE char *name = alloc_format("port %ld", strtol(port + 1, NULL, 10));
        footprint_add(footprint, TOUCH_WRITE, name);
    }
    AUTO_FREE char *program = path_find_program(word, string_list_value(env, "PATH"), cwd);
    AUTO_FREE char *path = path_join(cwd, program ? program : word);
    AUTO_FREE char *real = folder_exists(path) ? NULL : realpath(path, NULL);
    if (real)
        footprint_add(footprint, TOUCH_READ, real);
    FOR_EACH (record, build_records, folder_exists(path) ? COUNT_OF(build_records) : 0) {
        AUTO_FREE char *file = path_join(path, *record);
        if (file_exists(file))
            footprint_add(footprint, TOUCH_READ, file);
    }
    if (real && path_is_link(path))
        footprint_add(footprint, TOUCH_READ, path);
}

void attempt_guess(const struct attempt *attempt, struct footprint *footprint)
{
    AUTO(string_list) env = {0};
    AUTO(string_list) arguments = {0};
    list_redirected(attempt, &env, &arguments);
    FOR_EACH (argument, arguments.items, arguments.count)
        for (char *rest = *argument, *word; (word = strsep(&rest, " \t\n;&|()<>='\"`"));)
            if (word[0])
                guess_word(word, attempt->cwd, &env, footprint);
    AUTO(string_list) files = {0};
    editable_guess_files(&env, &files);
    FOR_EACH (file, files.items, files.count)
        footprint_add(footprint, TOUCH_READ, *file);
    footprint_sort(footprint);
}

void attempt_foresee(const struct attempt *attempt, bool installs_too)
{
    output_folders_foresee(NULL, attempt->env, &attempt->redirects->moves);
    FOR_EACH (command, attempt->commands, installs_too ? attempt->command_count : 0)
        output_folders_foresee(command->text, attempt->env, &attempt->redirects->moves);
}

char *stray_path(const struct redirects *redirects, const char *name)
{
    static const char *const own_folders[] = {".git", ".benchreg", NULL};
    if (!path_within(name, redirects->checkout) || path_within(name, redirects->builds))
        return NULL;
    AUTO_FREE char *path = path_of_source(name);
    const char *inner = path_within(path, redirects->checkout);
    if (!inner[0] || path_has_part(inner, own_folders) || folder_exists(path) ||
        path_is_dependency(path, redirects->checkout))
        return NULL;
    return alloc_string(inner);
}

static void add_once(struct string_list *list, char *owned)
{
    if (string_list_contains(list, owned))
        free(owned);
    else
        string_list_add_owned(list, owned);
}

/* A program on PATH that is a link into the checkout, as `npm link` makes, gets a link of ours. */
static void learn_program_link(struct redirects *redirects, const struct string_list *env,
                               const char *name)
{
    AUTO_FREE char *real = path_is_link(name) ? realpath(name, NULL) : NULL;
    AUTO_FREE char *inner = real ? stray_path(redirects, real) : NULL;
    AUTO_FREE char *program =
        path_find_program(basename(name), string_list_value(env, "PATH"), NULL);
    if (!inner || !program || !paths_name_one_file(program, name))
        return;
    AUTO_FREE char *own = path_join(redirects->tree, inner);
    if (!file_exists(own))
        return;
    add_once(&redirects->links, alloc_format(REDIRECTS_FOLDER "/bin/%s\t%s", basename(name), own));
    add_once(&redirects->searched,
             alloc_format("PATH=%s/" REDIRECTS_FOLDER "/bin", redirects->tree));
}

/* Once a variable such as $GITHUB_WORKSPACE leads to the tree, the user's data is missing there. */
static void learn_shared_data(struct redirects *redirects, const char *inner)
{
    AUTO_FREE char *theirs = path_join(redirects->checkout, inner);
    if (!file_exists(theirs) || folder_exists(theirs) || path_is_code(theirs))
        return;
    for (const char *end = inner; *end;) {
        end = strchrnul(end + 1, '/');
        AUTO_FREE char *part = alloc_substring(inner, (size_t)(end - inner));
        AUTO_FREE char *own = path_join(redirects->tree, part);
        AUTO_FREE char *link = alloc_format("%s\t%s/%s", part, redirects->checkout, part);
        if (string_list_contains(&redirects->links, link))
            return;
        if (!file_exists(own) && !redirects_checkout_tracks(redirects, part)) {
            string_list_add(&redirects->links, link);
            return;
        }
    }
}

/* Whether it used, or looked for, a file of the checkout that the side has too. */
static bool learn_from_reads(struct redirects *redirects, const struct footprint *footprint)
{
    bool strayed = false;
    const struct string_list *read = &footprint->names[TOUCH_READ];
    FOR_EACH (name, read->items, read->count) {
        AUTO_FREE char *inner = stray_path(redirects, *name);
        AUTO_FREE char *own = inner ? path_join(redirects->tree, inner) : NULL;
        if (!own || !(file_exists(own) || (path_is_code(*name) && file_exists(*name) && !strayed &&
                                           redirects_checkout_tracks(redirects, inner))))
            continue;
        strayed = true;
        AUTO_FREE char *folder = path_parent(own);
        if (file_exists(*name) && string_starts_with(basename(own), "lib") &&
            strstr(basename(own), ".so"))
            add_once(&redirects->searched, alloc_format("LD_LIBRARY_PATH=%s", folder));
    }
    return strayed;
}

static char *describe(const struct attempt *attempt)
{
    AUTO(string_list) parts = {0};
    list_redirected(attempt, &parts, &parts);
    string_list_extend(&parts, &attempt->redirects->links);
    return string_list_join(&parts, "\n");
}

bool attempt_learn(const struct attempt *attempt, const struct footprint *footprint,
                   const struct outside_writes *writes)
{
    struct redirects *redirects = attempt->redirects;
    AUTO_FREE char *before = describe(attempt);
    bool was_rewritten = string_list_contains(&redirects->rewritten, attempt->user);
    FOR_EACH (variable, writes->moves.items, writes->moves.count)
        add_once(&redirects->moves, alloc_string(*variable));
    string_list_extend(&redirects->products, &writes->strayed);
    bool strayed =
        learn_from_reads(redirects, footprint) || writes->strayed.count || footprint->blind_spot;
    AUTO_FREE char *unrewritten = describe(attempt);
    if (strayed)
        add_once(&redirects->rewritten, alloc_string(attempt->user));
    AUTO_FREE char *rewritten = describe(attempt);
    bool loses_data = !string_equal(unrewritten, rewritten);
    const struct string_list *read = &footprint->names[TOUCH_READ];
    FOR_EACH (name, read->items, read->count) {
        if (strayed) {
            AUTO_FREE char *source = path_of_source(*name);
            editable_list(source, redirects->checkout, redirects->tree, &redirects->searched);
            learn_program_link(redirects, attempt->env, *name);
        }
        AUTO_FREE char *shared = loses_data ? stray_path(redirects, *name) : NULL;
        const char *missed =
            was_rewritten && attempt->failed ? path_within(*name, redirects->tree) : NULL;
        if ((shared || missed) && !footprint_has(footprint, TOUCH_WRITE, *name))
            learn_shared_data(redirects, shared ? shared : missed);
    }
    AUTO_FREE char *after = describe(attempt);
    return !string_equal(before, after);
}

bool stray_refuse_read(const char *what, const char *path, struct error *err)
{
    return error_refuse_config(
        err,
        "%s uses %s, which is your checkout's and not the revision's, so the "
        "verdict would not be true of the commit.\n"
        "  Reach it by a path from the revision's root, as in `command: ./%s`, also "
        "in any script or link on the way. If it is data or a tool that all "
        "revisions should share, list it under `inputs`.",
        what, path, basename(path));
}

bool stray_refuse_write(const char *what, const char *path, struct error *err)
{
    const struct output_folder *output = output_folder_of(path, &(struct string_list){0});
    const char *example =
        output == output_folder_named(PIP_PREFIX)
            ? "`build: python3 -m pip install --no-deps --upgrade --target .site .` with `env: "
              "{PYTHONPATH: "
              ".site}` and `command: python3 -m PACKAGE`"
            : "`build: make` with `command: ./PROGRAM`; `build: make install PREFIX=\"$PWD/out\"` "
              "with `command: out/bin/PROGRAM`; or `setup: cp PROGRAM \"$TMPDIR\"` with `command: "
              "$TMPDIR/PROGRAM`";
    return error_refuse_config(
        err,
        "%s writes %s, which is outside the revision's tree. The revisions would "
        "replace each other's copy there, and yours.\n"
        "  Keep each one's in its own tree or $TMPDIR, as in %s. If it is a tool or data that all "
        "revisions share, write it only when it is missing.",
        what, path, example);
}
