#include "adapters/git/diff.h"

#include <limits.h>
#include <string.h>

#include "adapters/git/committed.h"

enum { MOST_LINES = INT_MAX };

/* Git quotes an unusual path as C does, and puts a tab after one that has a space. */
static char *read_path(const char *at)
{
    AUTO(text) path = {0};
    if (*at != '"')
        text_append_bytes(&path, at, strcspn(at, "\t\n"));
    else
        for (at++; *at && *at != '"' && *at != '\n'; at++) {
            static const char letters[] = "abtnvfr";
            bool escaped = *at == '\\' && at[1];
            at += escaped;
            const char *letter = escaped ? strchr(letters, *at) : NULL;
            int byte = letter ? '\a' + (int)(letter - letters) : *at;
            if (escaped && strspn(at, "01234567") >= 3) {
                byte = (at[0] - '0') << 6 | (at[1] - '0') << 3 | (at[2] - '0');
                at += 2;
            }
            text_append_char(&path, (char)byte);
        }
    /* Less "a/" or "b/"; the only other start is that of /dev/null. */
    return path.length > 2 && path.data[1] == '/' ? alloc_string(path.data + 2) : NULL;
}

/* " -12,3" or " +12". NULL if it is neither. */
static const char *read_range(const char *at, char sign, struct line_range *range)
{
    if (!at || at[0] != ' ' || at[1] != sign)
        return NULL;
    char *end;
    unsigned long first = strtoul(at + 2, &end, 10);
    unsigned long count = *end == ',' ? strtoul(end + 1, &end, 10) : 1;
    *range = (struct line_range){(unsigned)first, (unsigned)count};
    return first <= MOST_LINES && count <= MOST_LINES ? end : NULL;
}

void git_diff_parse(const char *patch, struct git_diff *diff)
{
    struct changed_file *file = NULL;
    /* A changed line can look like a heading, but not like the start of a file or of a hunk. */
    for (const char *line = patch; line; line = (line = strchr(line, '\n')) ? line + 1 : NULL) {
        struct hunk hunk;
        if (string_starts_with(line, "diff --git "))
            file = NULL;
        else if (!file && string_starts_with(line, "--- "))
            (file = ARRAY_PUSH(diff->files, diff->count))->paths[DIFF_OLD] = read_path(line + 4);
        else if (file && !file->hunk_count && string_starts_with(line, "+++ "))
            alloc_replace(&file->paths[DIFF_NEW], read_path(line + 4));
        else if (file && string_starts_with(line, "@@") &&
                 read_range(read_range(line + 2, '-', &hunk.sides[DIFF_OLD]), '+',
                            &hunk.sides[DIFF_NEW]))
            *ARRAY_PUSH(file->hunks, file->hunk_count) = hunk;
    }
}

/* Plumbing, so that the user's settings for `git diff` change nothing. */
bool git_diff_read(const char *root, const char *base, const char *head, struct git_diff *diff,
                   struct error *err)
{
    AUTO(text) patch = {0};
    AUTO(string_list) untracked = {0};
    if (!git_run(root, &patch, err, "GIT_DIFF_OPTS=", head ? "diff-tree" : "diff-index", "-p",
                 "-U0", "-M", "--end-of-options", base, head ? head : "--", NULL) ||
        (!head && !git_list_files(root, false, &untracked, err)))
        return false;
    for (size_t i = 0; i < patch.length; i++) /* git looks only at a file's start for these */
        if (!patch.data[i])
            patch.data[i] = ' ';
    git_diff_parse(text_string(&patch), diff);
    FOR_EACH (path, untracked.items, untracked.count) {
        struct changed_file *file = ARRAY_PUSH(diff->files, diff->count);
        file->paths[DIFF_NEW] = alloc_string(*path);
        ARRAY_PUSH(file->hunks, file->hunk_count)->sides[DIFF_NEW] =
            (struct line_range){1, MOST_LINES};
    }
    return true;
}

const struct changed_file *git_diff_file(const struct git_diff *diff, enum diff_side side,
                                         const char *path)
{
    FOR_EACH (file, diff->files, diff->count)
        if (string_equal(file->paths[side], path))
            return file;
    return NULL;
}

static unsigned line_after(struct line_range range)
{
    return range.first + (range.count ? range.count : 1);
}

const struct hunk *changed_file_hunk(const struct changed_file *file, enum diff_side side,
                                     unsigned first, unsigned last)
{
    size_t i =
        PARTITION_POINT(at, file->hunk_count, line_after(file->hunks[at].sides[side]) <= first);
    for (; i < file->hunk_count && file->hunks[i].sides[side].first <= last; i++)
        if (file->hunks[i].sides[side].count)
            return &file->hunks[i];
    return NULL;
}

unsigned changed_file_follow(const struct changed_file *file, unsigned line)
{
    if (changed_file_hunk(file, DIFF_OLD, line, line))
        return 0;
    size_t before =
        PARTITION_POINT(at, file->hunk_count, line_after(file->hunks[at].sides[DIFF_OLD]) <= line);
    if (!before)
        return line;
    const struct line_range *sides = file->hunks[before - 1].sides;
    return line - line_after(sides[DIFF_OLD]) + line_after(sides[DIFF_NEW]);
}

void git_diff_release(struct git_diff *diff)
{
    FOR_EACH (file, diff->files, diff->count)
        FREE_EACH(file->paths[DIFF_OLD], file->paths[DIFF_NEW], file->hunks);
    free(diff->files);
    *diff = (struct git_diff){0};
}
