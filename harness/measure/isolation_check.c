#include "harness/measure/isolation_check.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "adapters/os/digest.h"
#include "adapters/os/files.h"
#include "harness/isolation/output_folders.h"
#include "harness/isolation/strays.h"

enum { MOST_LISTED_FILES = 8 };

struct side {
    struct runner *runner;
    struct redirects *redirects;
    struct attempt attempt;
    struct footprint setup;
    struct string_list read; /* by its `setup` and its command, sorted */
};

struct check {
    struct side sides[MOST_SIDES];
    size_t count;
    char *what; /* the benchmark, for messages */
};

static void check_release(struct check *check)
{
    FOR_EACH (side, check->sides, check->count) {
        attempt_release(&side->attempt);
        side->runner->setup_footprint = side->setup;
        string_list_release(&side->read);
    }
    alloc_replace(&check->what, NULL);
}

static const char *blind_spot(const struct side *side)
{
    return side->runner->footprint.blind_spot ? side->runner->footprint.blind_spot
                                              : side->setup.blind_spot;
}

static void gather(struct side *side, struct runner *runner)
{
    const struct benchmark_config *config = runner->config;
    *side = (struct side){.runner = runner, .redirects = runner->build->redirects};
    side->attempt = (struct attempt){side->redirects, config->name, &runner->plain_env, runner->cwd,
                                     .failed = runner->record->failure};
    attempt_add_commands(&side->attempt, config->setup.items, config->setup.count);
    attempt_add_commands(&side->attempt, config->prepare.items, config->prepare.count);
    attempt_add_commands(&side->attempt, &config->command, 1);
    attempt_add_commands(&side->attempt, &config->service.command, runner->service != NULL);
    attempt_add_commands(&side->attempt, &config->service.ready,
                         config->service.ready.text != NULL);
    if (runner->setup_tracer)
        tracer_finish(runner->setup_tracer, &side->setup);
    else if (config->setup.count)
        footprint_mark_blind(&side->setup, "`setup` runs a setuid program, such as sudo");
    AUTO_FREE char *input = runner->stdin_path ? realpath(runner->stdin_path, NULL) : NULL;
    if (input)
        string_list_add(&side->read, input);
    if (!config->warmup)
        footprint_mark_blind(&runner->footprint, "there is no warm-up to trace");
    if (blind_spot(side))
        attempt_guess(&side->attempt, &runner->footprint);
    /* A server that nobody saw start is taken to be the one that the command names. */
    const struct string_list *used = &runner->footprint.names[TOUCH_WRITE];
    FOR_EACH (name, used->items, side->setup.blind_spot && runner->has_server ? used->count : 0)
        if (string_starts_with(*name, "port "))
            footprint_add(&side->setup, TOUCH_BIND, *name);
    string_list_extend(&side->read, &side->setup.names[TOUCH_READ]);
    string_list_extend(&side->read, &runner->footprint.names[TOUCH_READ]);
    FOR_EACH (name, side->read.items, side->read.count)
        alloc_replace(name, path_of_source(*name));
    string_list_sort_unique(&side->read);
}

/* Each side learns from all, so that they stay alike. */
static bool learn(struct check *check, bool *traces_setup)
{
    bool learnt = false;
    FOR_EACH (side, check->sides, check->count) {
        FOR_EACH (seen, check->sides, check->count) {
            learnt |= attempt_learn(&side->attempt, &seen->setup, &seen->runner->writes);
            learnt |=
                attempt_learn(&side->attempt, &seen->runner->footprint, &seen->runner->writes);
        }
        learnt |= side->setup.ran_setuid;
        *traces_setup &= !side->setup.ran_setuid;
    }
    return learnt;
}

/* A side that is measured alone is held against the checkout. */
static bool differs(const struct check *check, const char *inner, bool from_checkout)
{
    const struct redirects *first = check->sides[0].redirects;
    AUTO_FREE char *reference =
        path_join(from_checkout || check->count == 1 ? first->checkout : first->tree, inner);
    FOR_EACH (side, check->sides, check->count) {
        AUTO_FREE char *own = path_join(side->redirects->tree, inner);
        if (!string_equal(own, reference) && !files_equal(own, reference))
            return true;
    }
    return false;
}

static bool reads_own(const struct side *side, const char *inner)
{
    AUTO_FREE char *own = path_join(side->redirects->tree, inner);
    return string_list_find_sorted(&side->read, own);
}

static bool reads_any_of_its_own(const struct side *side)
{
    FOR_EACH (name, side->read.items, side->read.count)
        if (path_within(*name, side->redirects->slot) && file_exists(*name))
            return true;
    return false;
}

/* What git ignores there is shared data or a tool, unless it looks like the user's own build. */
static bool is_checkouts_own(const struct check *check, const struct side *side, const char *name)
{
    AUTO_FREE char *inner = stray_path(side->redirects, name);
    if (!inner || !file_exists(name) || footprint_has(&side->runner->footprint, TOUCH_WRITE, name))
        return false;
    FOR_EACH (other, check->sides, check->count) {
        AUTO_FREE char *own = path_join(other->redirects->tree, inner);
        if (file_exists(own))
            return differs(check, inner, true);
    }
    if (!path_is_code(name) ||
        path_is_tool_state(name, side->redirects->checkout, &side->runner->plain_env))
        return false;
    AUTO(string_list) namesakes = {0};
    name_index_find(&side->redirects->names, name, &namesakes);
    FOR_EACH (namesake, namesakes.items, namesakes.count)
        if (string_list_find_sorted(&side->runner->build->products, *namesake))
            return true;
    /* A benchmark's script may be newer than every revision that is measured. */
    if (redirects_checkout_tracks(side->redirects, inner))
        return !reads_any_of_its_own(side);
    /* A downloaded tool has a folder to itself. */
    AUTO_FREE char *own = path_join(side->redirects->tree, inner);
    AUTO_FREE char *folder = path_parent(own);
    return folder_exists(folder) || !side->runner->build->products.count ||
           !reads_any_of_its_own(side);
}

/* Its files that differ between the sides, that it does not read, and that have the name of code
 * that it reads elsewhere. Thousands may be called index.js, so each name is looked up once. */
static void list_unread_changes(const struct check *check, const struct side *side,
                                struct string_list *changes)
{
    AUTO(string_list) names = {0};
    AUTO(string_list) namesakes = {0};
    FOR_EACH (name, side->read.items, check->count > 1 ? side->read.count : 0)
        if (!path_within(*name, side->redirects->slot) && path_is_code(*name))
            string_list_add(&names, basename(*name));
    string_list_sort_unique(&names);
    FOR_EACH (name, names.items, names.count)
        name_index_find(&side->redirects->names, *name, &namesakes);
    FOR_EACH (namesake, namesakes.items, namesakes.count)
        if (!reads_own(side, *namesake) && differs(check, *namesake, false))
            string_list_add(changes, *namesake);
}

/* The side's own file, of which `name` is an installed copy that no build of its own renews. */
static char *original_of(const struct check *check, const struct side *side,
                         const struct string_list *changes, const char *name)
{
    struct stat status;
    if (!changes->count || path_within(name, side->runner->scratch.path) ||
        stat(name, &status) != 0 || !status.st_size || !path_is_code(name) ||
        path_is_cache(name, side->redirects->checkout, &side->runner->plain_env) ||
        footprint_has(&side->runner->footprint, TOUCH_WRITE, name))
        return NULL;
    FOR_EACH (namesake, changes->items, changes->count) {
        if (!string_equal(basename(*namesake), basename(name)))
            continue;
        const char *moved = path_within(*namesake, REDIRECTS_FOLDER);
        const char *module = moved ? path_within(moved, PIP_PREFIX "/python") : NULL;
        const char *ending = module ? module : moved ? strchr(moved, '/') : NULL;
        bool copied = ending && string_ends_with(name, ending);
        size_t versions = 0; /* with one, there is no change that the copy could hide */
        FOR_EACH (other, check->sides, check->count) {
            AUTO_FREE char *its = path_join(other->redirects->tree, *namesake);
            copied = copied || files_equal(its, name);
            versions += file_exists(its);
        }
        if (copied && versions > 1)
            return alloc_string(*namesake);
    }
    return NULL;
}

static bool check_reads(const struct check *check, const struct side *side, struct error *err)
{
    AUTO(string_list) changes = {0};
    list_unread_changes(check, side, &changes);
    FOR_EACH (name, side->read.items, side->read.count) {
        if (path_within(*name, side->redirects->slot))
            continue;
        if (path_within(*name, side->redirects->builds) && file_exists(*name))
            return error_refuse_config(
                err,
                "%s uses %s, which is another revision's. Something outside the "
                "trees, such as a link or an editable install, leads there.\n"
                "  Remove that, and keep what `build` and `setup` make in the "
                "revision's tree or $TMPDIR.",
                check->what, *name);
        if (is_checkouts_own(check, side, *name))
            return stray_refuse_read(check->what, *name, err);
        AUTO_FREE char *original = original_of(check, side, &changes, *name);
        /* Its own output folders lead its PATH. */
        bool by_name = original && path_within(original, REDIRECTS_FOLDER);
        if (original)
            return error_refuse_config(
                err,
                "%s uses %s, an installed copy of %s, so every revision would run "
                "the same code.\n  Use the revision's own, as in `command: %s%s`, "
                "or for Python `env: {PYTHONPATH: src}`.",
                check->what, *name, original, by_name ? "" : "./",
                by_name ? basename(original) : original);
    }
    return true;
}

/* Else what `setup` leaves is the same whichever side's it is, as a database server would be. */
static bool setup_depends_on_revision(const struct check *check)
{
    FOR_EACH (side, check->sides, check->count) {
        const struct string_list *read =
            side->setup.blind_spot ? &side->read : &side->setup.names[TOUCH_READ];
        FOR_EACH (name, read->items, read->count) {
            AUTO_FREE char *source = path_of_source(*name);
            const char *inner = path_within(source, side->redirects->tree);
            if (inner && differs(check, inner, false))
                return true;
        }
        if (side->setup.blind_spot && side->runner->has_server)
            return true;
    }
    return false;
}

static bool may_use(const struct side *side, enum touch touch, const char *name)
{
    const struct footprint *footprint = &side->runner->footprint;
    if (touch == TOUCH_WRITE)
        return footprint->blind_spot || footprint_has(footprint, touch, name);
    /* What `prepare` or the command writes first is its own, as long as the sides take turns. */
    return !footprint_has(footprint, TOUCH_WRITE, name) &&
           (footprint->blind_spot || string_list_find_sorted(&side->read, name));
}

/* A file of the list that no longer holds what was written, and that the side goes on to use. */
static char *overwritten_file(const struct side *side, const struct string_list *files)
{
    FOR_EACH (entry, files->items, files->count) {
        const char *tab = strrchr(*entry, '\t');
        AUTO_FREE char *path = alloc_substring(*entry, (size_t)(tab - *entry));
        AUTO_FREE char *digest = may_use(side, TOUCH_READ, path) ? digest_file(path) : NULL;
        if (digest && !string_equal(digest, tab + 1))
            return alloc_string(path);
    }
    return NULL;
}

/* A program that only the other side's `setup` made, as under `[ -e FILE ] || ...`. */
static char *borrowed_program(const struct side *side, const struct side *other)
{
    const struct string_list *files = &other->runner->writes.files;
    FOR_EACH (entry, files->items, files->count) {
        AUTO_FREE char *path = alloc_substring(*entry, (size_t)(strrchr(*entry, '\t') - *entry));
        if (path_is_code(path) && may_use(side, TOUCH_READ, path) &&
            !string_list_find_sorted(&side->runner->writes.files, *entry))
            return alloc_string(path);
    }
    return NULL;
}

/* What only the other side's build made, when this side runs nothing of its own. */
static char *borrowed_product(const struct side *side, const struct side *other)
{
    const struct string_list *files = &other->runner->build->outside_files;
    if (reads_any_of_its_own(side))
        return NULL;
    FOR_EACH (entry, files->items, files->count) {
        AUTO_FREE char *path = alloc_substring(*entry, (size_t)(strrchr(*entry, '\t') - *entry));
        if (string_list_find_sorted(&side->read, path) &&
            !string_list_find_sorted(&side->runner->build->outside_files, *entry))
            return alloc_string(path);
    }
    return NULL;
}

static bool check_writes(const struct check *check, const struct side *side, struct error *err)
{
    AUTO_FREE char *setup = alloc_format("a step of %s", check->what);
    if (side->runner->writes.refused)
        return stray_refuse_write(setup, side->runner->writes.refused, err);
    AUTO_FREE char *path = overwritten_file(side, &side->runner->build->outside_files);
    if (path) {
        stray_refuse_write("the build", path, err);
        return error_append(err, " If you have changed that file yourself, use --rebuild.");
    }
    FOR_EACH (other, check->sides, check->count) {
        if (other == side || !(path = borrowed_product(side, other)))
            continue;
        /* Left there, it would pass for an installed tool next time. */
        write_guard_remove_made(other->runner->build->guard, path);
        return stray_refuse_write("the build", path, err);
    }
    path = overwritten_file(side, &side->runner->writes.files);
    const char *address = NULL;
    FOR_EACH (other, check->sides, check->count) {
        if (other != side && !path)
            path = borrowed_program(side, other);
        const struct string_list *bound = &other->setup.names[TOUCH_BIND];
        FOR_EACH (name, bound->items, other == side ? 0 : bound->count)
            if (footprint_has(&side->runner->footprint, TOUCH_WRITE, *name) ||
                (side->runner->footprint.blind_spot &&
                 footprint_has(&side->setup, TOUCH_BIND, *name)))
                address = *name;
    }
    if ((!path && !address) || !setup_depends_on_revision(check))
        return true;
    if (path)
        return stray_refuse_write(setup, path, err);
    return error_refuse_config(
        err,
        "%s starts a server at %s for each revision, so all would talk to the "
        "first one's.\n  Start it with `service` in place of `setup`, as in `service: {command: "
        "./server --port $PORT}` with `command: curl -sf http://127.0.0.1:$PORT/`. That measures "
        "the server too, and `port` there takes a fixed one.",
        setup, address);
}

/* The judge drops this again unless the verdict is a change. */
static void note_differing_data(const struct check *check)
{
    AUTO(string_list) files = {0};
    FOR_EACH (side, check->sides, check->count) {
        FOR_EACH (name, side->read.items, side->read.count) {
            const char *inner = path_within(*name, side->redirects->tree);
            if (inner && !path_is_code(*name) && !path_within(inner, ".git") &&
                !footprint_has(&side->runner->footprint, TOUCH_WRITE, *name) &&
                !string_list_find_sorted(&side->runner->build->products, inner) &&
                differs(check, inner, false))
                string_list_add(&files, inner);
        }
    }
    string_list_sort_unique(&files);
    AUTO(text) list = {0};
    FOR_EACH (file, files.items, files.count < MOST_LISTED_FILES ? files.count : MOST_LISTED_FILES)
        text_append_item(&list, ", ", *file);
    if (files.count > MOST_LISTED_FILES)
        text_printf(&list, " and %zu more", files.count - MOST_LISTED_FILES);
    if (files.count)
        caveats_add(&check->sides[check->count - 1].runner->record->caveats, CAVEAT_DATA_DIFFERS,
                    "it reads data that differs between the revisions: %s; to give both the same "
                    "workload, list it under `inputs`",
                    text_string(&list));
}

static void note_blind_spots(const struct check *check, struct caveats *caveats)
{
    FOR_EACH (side, check->sides, check->count) {
        const char *why = blind_spot(side) ? blind_spot(side) : side->runner->build->untraced;
        if (why && !side->runner->record->failure && !caveats_has(caveats, CAVEAT_NOT_TRACED))
            caveats_add(caveats, CAVEAT_NOT_TRACED,
                        "%s, so only the paths that the config and the environment name were "
                        "checked for being the revision's own",
                        why);
    }
}

bool isolation_check(struct runner *runners, size_t count, bool *again, bool *traces_setup,
                     struct error *err)
{
    AUTO(check) check = {0};
    FOR_EACH (runner, runners, count)
        if (runner->config && runner->build->redirects)
            gather(&check.sides[check.count++], runner);
    *again = *again && learn(&check, traces_setup);
    /* The next try would take this one's files for the user's. */
    FOR_EACH (side, check.sides, *again ? check.count : 0)
        write_guard_undo(side->runner->guard, side->runner->options.observer);
    if (*again || !check.count)
        return true;
    check.what = alloc_format("the benchmark %s", check.sides[0].runner->config->name);
    bool ok = true;
    FOR_EACH (side, check.sides, check.count)
        ok = ok && check_writes(&check, side, err);
    FOR_EACH (side, check.sides, check.count)
        ok = ok && check_reads(&check, side, err);
    FOR_EACH (side, check.sides, ok ? 0 : check.count) {
        write_guard_undo(side->runner->guard, side->runner->options.observer);
        side->redirects->refused |= side->runner->build->outside_files.count > 0;
        write_guard_undo(side->runner->build->guard, side->runner->options.observer);
    }
    FOR_EACH (head, check.sides, ok ? check.count : 0) {
        if (head == check.sides && check.count > 1)
            continue;
        struct check pair = {.count = head == check.sides ? 1 : 2};
        pair.sides[0] = check.sides[0];
        pair.sides[1] = *head;
        if (pair.count > 1)
            note_differing_data(&pair);
        note_blind_spots(&pair, &head->runner->record->caveats);
    }
    return ok;
}
