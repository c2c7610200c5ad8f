#include "harness/ci/line_annotations.h"

#include "adapters/git/diff.h"
#include "harness/cli/output.h"
#include "harness/report/profile/short_name.h"
#include "harness/report/render/escape.h"
#include "harness/report/result/wording.h"

struct marks {
    struct mark {
        const char *file;
        unsigned line;
        size_t rank; /* among those of its regression */
        char *message;
    } * items;
    size_t count;
};

static void marks_release(struct marks *marks)
{
    FOR_EACH (mark, marks->items, marks->count)
        free(mark->message);
    free(marks->items);
}

/* One regression's marks so far. */
struct marker {
    struct marks *marks;
    const char *regression;
    size_t count;
};

PRINTF_LIKE(4, 5)
static void add_mark(struct marker *marker, const char *file, unsigned line, const char *format,
                     ...)
{
    if (!file || *file == '/' || !line)
        return;
    FORMATTED(what, format);
    *ARRAY_PUSH(marker->marks->items, marker->marks->count) = (struct mark){
        file, line, marker->count++, alloc_format("%s: %s", marker->regression, what)};
}

static void mark_function(struct marker *marker, const struct function_change *change,
                          const char *unit)
{
    struct figure name = short_name(change->function);
    struct figure added = number_delta(function_change_delta(change), unit);
    if (change->touched_caller)
        add_mark(marker, change->edited_file, change->edited_line,
                 "%s, changed here, calls %s (%s)", short_name(change->touched_caller).text,
                 name.text, added.text);
    bool any_touched = false;
    FOR_EACH (line, change->lines, change->line_count) {
        add_mark(marker, line->file, line->line, "%s on this line of %s",
                 number_delta(line->delta, unit).text, name.text);
        any_touched |= line->touched;
    }
    if (change->touched == IN_DIFF_YES && !any_touched)
        add_mark(marker, change->edited_file, change->edited_line, "%s in %s, changed here",
                 added.text, name.text);
}

static void list_marks(const struct result *result, struct marks *marks)
{
    FOR_EACH (row, result->comparisons.items, result->comparisons.count) {
        const struct explanation *explanation = result_explanation(result, row);
        if (!row->decides || row->verdict != VERDICT_REGRESSION || !explanation ||
            !explanation_speaks_for(explanation, row->metric))
            continue;
        AUTO_FREE char *regression =
            alloc_format("%s %s %s", row->benchmark, row->metric, wording_change(row).text);
        struct marker marker = {marks, .regression = regression};
        struct answer answer = explanation_answer(explanation);
        FOR_EACH (change, answer.items, answer.count)
            mark_function(&marker, *change, explanation->unit);
    }
}

/* A pull request's job measures its trial merge, but GitHub shows the files of its own last commit.
 * If the checkout lacks that, the numbers stay as they are. */
static void read_renumbering(const struct job *job, const struct result *result,
                             struct git_diff *diff)
{
    const char *measured = string_or_empty(result_head(result)->commit);
    const char *shown = string_or_empty(job->forge.event.pull.head);
    struct error ignored;
    if (is_commit_hash(measured) && is_commit_hash(shown))
        git_diff_read(job->invocation->repository, measured, shown, diff, &ignored);
}

/* False for a path with control characters, which have no place in the log. */
static bool print_mark(const struct job *job, const char *file, unsigned line, const char *message)
{
    AUTO(text) path = {0};
    escape_line(&path, file);
    if (!string_equal(text_string(&path), file))
        return false;
    AUTO(text) plain = {0};
    AUTO(text) guarded = {0};
    AUTO(text) command = {0};
    escape_line(&plain, message);
    job->forge.kind->runner.line_warning(&command, file, line,
                                         text_string(console_guard(&plain, &guarded)));
    struct error ignored;
    return output_print(&command, &ignored);
}

void annotate_lines(const struct job *job, const struct result *result, size_t most)
{
    AUTO(marks) marks = {0};
    AUTO(git_diff) diff = {0};
    list_marks(result, &marks);
    if (marks.count)
        read_renumbering(job, result, &diff);
    for (size_t rank = 0, made = 0; rank < most; rank++)
        FOR_EACH (mark, marks.items, marks.count) {
            if (mark->rank != rank || made == most)
                continue;
            const struct changed_file *other = git_diff_file(&diff, DIFF_OLD, mark->file);
            const char *file = other ? other->paths[DIFF_NEW] : mark->file;
            unsigned line = other ? changed_file_follow(other, mark->line) : mark->line;
            made += file && line && print_mark(job, file, line, mark->message);
        }
}
