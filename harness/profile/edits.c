#include "harness/profile/edits.h"

#include <fnmatch.h>
#include <string.h>
#include <sys/param.h>

#include "adapters/os/files.h"
#include "harness/profile/source_lines.h"

/* Their definitions are not written as definitions_find() expects. */
#define UNREAD_LANGUAGES "*.@(hs|lhs|hsc|ml|s|asm|f|for|f77|f90|f95|f03|f08)"

static struct edit edit_within(const struct changed_file *file, enum diff_side side,
                               const struct definition *definition)
{
    const struct hunk *hunk =
        changed_file_hunk(file, side, definition->first_line, definition->last_line);
    if (!hunk)
        return (struct edit){0};
    unsigned earliest = side == DIFF_NEW ? definition->first_line : 1;
    return (struct edit){true, file->paths[DIFF_NEW], MAX(hunk->sides[DIFF_NEW].first, earliest)};
}

static const char *skip_lines(const char *text, unsigned count)
{
    for (; count && *text; count--) {
        text += strcspn(text, "\n");
        text += *text == '\n';
    }
    return text;
}

static void keep_edited_bodies(struct edits *edits, size_t position, const char *source)
{
    const struct definitions *all = &edits->definitions[position].sides[DIFF_NEW];
    unsigned skipped = 0;
    FOR_EACH (definition, all->items, all->count) {
        struct edit edit = edit_within(&edits->diff.files[position], DIFF_NEW, definition);
        if (!edit.found)
            continue;
        source = skip_lines(source, definition->first_line - skipped);
        skipped = definition->first_line;
        const char *end = skip_lines(source, definition->last_line - skipped);
        *ARRAY_PUSH(edits->bodies, edits->body_count) =
            (struct edited_body){definition, edit, alloc_substring(source, (size_t)(end - source))};
    }
}

static void read_definitions(struct edits *edits, size_t position, enum diff_side side)
{
    const char *path = edits->diff.files[position].paths[side];
    if (!path)
        return;
    AUTO_FREE char *whole = path_join(edits->sides[side]->build->root, path);
    /* A folder is a submodule, of which the diff has only the commit. */
    edits->has_unread_code |=
        fnmatch(UNREAD_LANGUAGES, path, FNM_EXTMATCH | FNM_CASEFOLD) == 0 || folder_exists(whole);
    AUTO(source_file) source = {0};
    definitions_find(source_file_text(&source, whole), &edits->definitions[position].sides[side]);
    if (side == DIFF_NEW)
        keep_edited_bodies(edits, position, source_file_text(&source, whole));
}

bool edits_are_known(struct edits *edits)
{
    if (edits->loaded)
        return edits->known;
    edits->loaded = true;
    const struct revision *base = edits->sides[DIFF_OLD]->revision;
    const struct revision *head = edits->sides[DIFF_NEW]->revision;
    if (!edits->repository || !base->commit || !head->commit || base->working_tree ||
        (!head->working_tree && string_equal(base->commit, head->commit)))
        return false;
    struct error err;
    edits->known = git_diff_read(edits->repository, base->commit,
                                 head->working_tree ? NULL : head->commit, &edits->diff, &err);
    if (!edits->known)
        observer_note(edits->observer, NOTE_WARNING, "the diff cannot be read: %s", err.message);
    edits->definitions = alloc_zeroed(edits->diff.count + 1, sizeof *edits->definitions);
    for (size_t i = 0; i < edits->diff.count; i++) {
        read_definitions(edits, i, DIFF_OLD);
        read_definitions(edits, i, DIFF_NEW);
    }
    return edits->known;
}

/* Lines that were only taken out show in the base's definition alone. */
static struct edit edit_by_name(const struct edits *edits, size_t position,
                                const struct source_name *name)
{
    static const enum diff_side sides[] = {DIFF_NEW, DIFF_OLD};
    FOR_EACH (side, sides, COUNT_OF(sides)) {
        const struct definitions *all = &edits->definitions[position].sides[*side];
        FOR_EACH (definition, all->items, all->count) {
            if (!source_name_is_of(name, definition))
                continue;
            struct edit edit = edit_within(&edits->diff.files[position], *side, definition);
            if (edit.found)
                return edit;
        }
    }
    return (struct edit){0};
}

struct edit edits_of_function(const struct edits *edits, const char *function,
                              const struct string_list *files)
{
    AUTO(source_name) name = source_name_of(function);
    struct edit edit = {0};
    for (size_t i = 0; !edit.found && i < edits->diff.count; i++)
        if (!files->count ||
            string_list_contains(files, string_or_empty(edits->diff.files[i].paths[DIFF_NEW])))
            edit = edit_by_name(edits, i, &name);
    return edit;
}

struct edit edits_around_line(const struct edits *edits, const char *file, unsigned line)
{
    const struct changed_file *changed = git_diff_file(&edits->diff, DIFF_NEW, file);
    if (!changed)
        return (struct edit){0};
    const struct definition *around =
        definitions_at(&edits->definitions[changed - edits->diff.files].sides[DIFF_NEW], line);
    return edit_within(changed, DIFF_NEW,
                       around ? around
                              : &(struct definition){.first_line = line, .last_line = line});
}

bool edits_touch_line(const struct edits *edits, const char *file, unsigned line)
{
    const struct changed_file *changed = git_diff_file(&edits->diff, DIFF_NEW, file);
    return changed && changed_file_hunk(changed, DIFF_NEW, line, line);
}

void edits_release(struct edits *edits)
{
    FOR_EACH (file, edits->definitions, edits->diff.count)
        FOR_EACH (side, file->sides, DIFF_SIDES)
            definitions_release(side);
    free(edits->definitions);
    FOR_EACH (body, edits->bodies, edits->body_count)
        free(body->text);
    free(edits->bodies);
    git_diff_release(&edits->diff);
}
