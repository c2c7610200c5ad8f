/* `set -e` stops at a failing line, but not at `a && b`, a pipeline's writer, a $(...) or a job.
 * `pipefail` would cover only the second, fails `yes | head`, and is not in every dash. So those
 * that run in a subshell get an EXIT trap there, which signals the script's own shell. */
#include "harness/config/script.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "harness/config/shell_syntax.h"

enum { HIDDEN_FAILURE_STATUS = 125 };

/* `&& :` after a call passes $? on without tripping `set -e`. */
#define WATCH "__watch %zu $? && : ; "
/* Reached only if nothing failed, or `set -e` is suspended, as it is under `if`. */
#define PASS " ; __pass $?"

/* A writer is excused if it met a closed pipe, by SIGPIPE or by its own account, and the pipe is
 * closed indeed. SIGURG is harmless to a process that does not expect it. */
static const char WATCHING[] =
    "__watch() { __ok= __said=; trap \"__check \\$? $1\" EXIT; return $2; }; "
    "__pass() { __ok=1; return $1; }; "
    "__check() { [ -z \"$__said\" ] || printf '%s\\n' \"$__said\" >&2; "
    "case $__ok:$1:$- in 1:* | :0:*) return 0;; *e*) ;; *) return 0;; esac; "
    "case $1:$__said in 141:* | *[Bb]roken*[Pp]ipe* | *EPIPE* | *signal?13*) "
    "(echo) 2>/dev/null || return 0;; "
    "esac; kill -s URG $$; "
    "echo \"line $2: a command exited with status $1; if it may, write { COMMAND || true; }\" >&2; "
    "}; ";

/* Within a function, the trap has its turn before the shell is replaced. */
static const char EXEC[] = "__exec() { :; exec \"$@\"; }; ";
static const char WAIT[] =
    "__wait() { [ $# != 0 ] || wait; __worst=0; for __job; do wait \"$__job\" || __worst=$?; "
    "done; return $__worst; }; ";

struct insertion {
    size_t position;
    ptrdiff_t order; /* at one position: what closes, from the inside; then what opens */
    char *text;
};

struct rewriting {
    const char *script;
    struct insertion *insertions;
    size_t count;
    size_t line; /* of the position `counted` */
    size_t counted;
    bool may_listen; /* descriptor 9 is free */
    bool watches;
    bool chains;
    bool execs;
    bool waits;
};

static size_t line_at(struct rewriting *rewriting, size_t position)
{
    while (rewriting->counted < position)
        rewriting->line += rewriting->script[rewriting->counted++] == '\n';
    while (rewriting->counted > position)
        rewriting->line -= rewriting->script[--rewriting->counted] == '\n';
    return rewriting->line;
}

static void surround(struct rewriting *rewriting, const struct shell_part *part, const char *before,
                     const char *after)
{
    ptrdiff_t index = (ptrdiff_t)rewriting->count;
    *ARRAY_PUSH(rewriting->insertions, rewriting->count) =
        (struct insertion){part->start, PTRDIFF_MAX - index, alloc_string(before)};
    *ARRAY_PUSH(rewriting->insertions, rewriting->count) =
        (struct insertion){part->end, index, alloc_string(after)};
}

static void watch(struct rewriting *rewriting, const struct shell_part *part)
{
    bool braced = part->kind != PART_SUBSTITUTION;
    bool listens = part->kind == PART_CUT_WRITER && rewriting->may_listen;
    AUTO_FREE char *before =
        alloc_format("%s" WATCH "%s", braced ? "{ " : "", line_at(rewriting, part->start),
                     listens ? "{ __said=$( { " : "");
    AUTO_FREE char *after =
        alloc_format("%s%s%s", listens ? " ; } 2>&1 >&9 9>&- ) ; } 9>&1" : "",
                     part->handling == HANDLING_NONE ? PASS : "", braced ? " ; }" : "");
    surround(rewriting, part, before, after);
    rewriting->watches = true;
}

static void check_part(struct rewriting *rewriting, const struct shell_part *part)
{
    bool unhandled = part->handling == HANDLING_NONE;
    switch (part->kind) {
    case PART_WRITER:
    case PART_CUT_WRITER:
        if (part->handling != HANDLING_ALL)
            watch(rewriting, part);
        break;
    case PART_JOB:
        if (unhandled)
            watch(rewriting, part);
        break;
    case PART_SUBSTITUTION:
    case PART_ASSIGNED:
        /* dash forgets here that it is within a condition. */
        if (!unhandled)
            surround(rewriting, part, "set +e ; ", "");
        else if (part->kind == PART_SUBSTITUTION)
            watch(rewriting, part);
        break;
    case PART_AND:
        if (unhandled)
            surround(rewriting, part, " ; __status $? ", "");
        rewriting->chains |= unhandled;
        break;
    case PART_EXEC:
    case PART_WAIT:
        surround(rewriting, part, "__", "");
        *(part->kind == PART_EXEC ? &rewriting->execs : &rewriting->waits) = true;
        break;
    case PART_INSPECTED:
        surround(rewriting, part, "", " && :");
        break;
    default:
        break;
    }
}

static int by_position(const void *left, const void *right)
{
    const struct insertion *a = left;
    const struct insertion *b = right;
    return a->position != b->position ? ORDER(a->position, b->position) : ORDER(a->order, b->order);
}

static void append_rewritten(struct text *out, struct rewriting *rewriting)
{
    ARRAY_SORT(rewriting->insertions, rewriting->count, by_position);
    size_t copied = 0;
    FOR_EACH (insertion, rewriting->insertions, rewriting->count) {
        text_append_bytes(out, rewriting->script + copied, insertion->position - copied);
        text_append(out, insertion->text);
        copied = insertion->position;
        free(insertion->text);
    }
    text_append(out, rewriting->script + copied);
    free(rewriting->insertions);
}

static bool hides_no_failure(const struct shell_outline *outline)
{
    FOR_EACH (part, outline->parts, outline->count)
        if (part->handling != HANDLING_ALL &&
            (part->kind == PART_WRITER || part->kind == PART_CUT_WRITER ||
             part->kind == PART_SUBSTITUTION))
            return false;
    return !outline->sequence;
}

static bool mentions(const char *script, size_t length, const char *word)
{
    return memmem(script, length, word, strlen(word)) != NULL;
}

char *script_with_checks(const char *script, int expected)
{
    AUTO(shell_outline) outline = {0};
    if (shell_outline_read(&outline, script) && hides_no_failure(&outline))
        return alloc_string(script);
    struct rewriting rewriting = {script, .line = 1,
                                  .may_listen = !strstr(script, "9>") && !strstr(script, "9<") &&
                                                !strstr(script, "&9")};
    FOR_EACH (part, outline.parts, outline.count)
        check_part(&rewriting, part);

    int failure = HIDDEN_FAILURE_STATUS - (expected == HIDDEN_FAILURE_STATUS);
    struct text out = {0};
    text_append(&out, "set -e; ");
    if (rewriting.chains)
        text_append(&out, "__status() { return $1; }; ");
    text_printf(&out, "%s%s", rewriting.execs ? EXEC : "", rewriting.waits ? WAIT : "");
    if (rewriting.watches)
        text_printf(&out, "trap 'exit %d' URG; %s", failure, WATCHING);
    /* A line that fails with the very status that is expected must not pass for the script's end.
     */
    size_t last = outline.last_start;
    if (expected && last && !mentions(script, last, "trap") && !mentions(script, last, "exit")) {
        text_printf(&out,
                    "trap '[ $? != %d ] || exit %d' EXIT; __last() { trap - EXIT; return $1; }; ",
                    expected, failure);
        surround(&rewriting, &(struct shell_part){.start = last, .end = last}, "__last $? && : ; ",
                 "");
    }
    append_rewritten(&out, &rewriting);
    return text_take(&out);
}
