#include "adapters/os/child.h"

#include <errno.h>
#include <string.h>
#include <sys/wait.h>

#include "adapters/os/files.h"
#include "core/base/quotation.h"

enum { QUOTED_LINES = 10, QUOTED_BYTES = 1200 };

bool child_exited_with(const struct child_outcome *outcome, int status)
{
    const struct child_report *report = &outcome->report;
    return report->failed_step == STEP_NONE && !report->timed_out &&
           WIFEXITED(report->wait_status) && WEXITSTATUS(report->wait_status) == status;
}

void child_quote_output(const struct text *output, struct text *message)
{
    size_t skipped = output->length > QUOTED_BYTES ? output->length - QUOTED_BYTES : 0;
    const char *tail = text_string(output) + skipped;
    if (memchr(tail, '\0', output->length - skipped)) {
        text_append(message, QUOTATION_MARK "(binary output)");
        return;
    }
    AUTO(string_list) lines = {0};
    string_list_split(&lines, tail, output->length - skipped, '\n');
    for (size_t i = lines.count > QUOTED_LINES ? lines.count - QUOTED_LINES : 0; i < lines.count;
         i++)
        text_printf(message, QUOTATION_MARK "%s", lines.items[i]);
}

/* The kernel says ENOENT also of a program that is there, when its interpreter is not. */
static void describe_absence(const struct child_spec *spec, struct text *message)
{
    const char *program = spec->argv->items[0];
    AUTO_FREE char *found =
        path_find_program(program, string_list_value(spec->env, "PATH"), spec->cwd);
    AUTO_FREE char *path = found ? path_join(spec->cwd ? spec->cwd : "", found) : NULL;
    if (!path || !path_is_executable(path)) {
        text_printf(message, "'%s' was not found%s", program,
                    strchr(program, '/') ? "" : " on PATH");
        return;
    }
    AUTO_FREE char *script = file_read_value("%s", path);
    if (script && string_starts_with(script, "#!") && script[strcspn(script, "\r\n")] == '\r')
        text_printf(message, "'%s' has CRLF line ends; save it with LF", program);
    else
        text_printf(message, "the interpreter or loader that '%s' names was not found", program);
}

static void describe_failed_step(const struct child_spec *spec, const struct child_report *report,
                                 struct text *message)
{
    const char *program = spec->argv->items[0];
    text_append(message, "could not start: ");
    if (report->failed_step == STEP_EXEC && report->step_errno == ENOENT) {
        describe_absence(spec, message);
        return;
    }
    if (report->failed_step == STEP_CWD)
        text_printf(message, "cannot enter %s", spec->cwd);
    else if (report->failed_step == STEP_STDIN)
        text_printf(message, "cannot read %s", spec->stdin_path ? spec->stdin_path : "/dev/null");
    else if (report->failed_step == STEP_OUTPUT)
        text_append(message, "cannot open its output");
    else if (report->failed_step == STEP_FILTER)
        text_append(message, "cannot install a seccomp listener");
    else
        text_printf(message, "cannot execute '%s'", program);
    text_printf(message, ": %s", strerror(report->step_errno));
    if (report->step_errno == ENOEXEC)
        text_append(message, " (a script needs a #! line)");
    if (report->step_errno == ESPIPE)
        text_append(message, " (each run reads it from the start, so save it to a file)");
}

char *child_describe_end(const struct child_spec *spec, const struct child_outcome *outcome)
{
    const struct child_report *report = &outcome->report;
    struct text message = {0};
    if (report->failed_step != STEP_NONE)
        describe_failed_step(spec, report, &message);
    else if (report->timed_out)
        text_printf(&message, "timed out after %g s", spec->timeout_s);
    else if (WIFSIGNALED(report->wait_status))
        text_printf(&message, "was killed by signal %d (%s)", WTERMSIG(report->wait_status),
                    strsignal(WTERMSIG(report->wait_status)));
    else
        text_printf(&message, "exited with status %d", WEXITSTATUS(report->wait_status));
    return text_take(&message);
}

char *child_quote(const struct child_outcome *outcome)
{
    struct text quoted = {0};
    child_quote_output(&outcome->out, &quoted);
    child_quote_output(&outcome->err, &quoted);
    return text_take(&quoted);
}

void child_show_output(const struct child_outcome *outcome, const char *command,
                       struct observer *observer)
{
    AUTO_FREE char *quoted = child_quote(outcome);
    if (*quoted)
        observer_note(observer, NOTE_OUTPUT, "`%s` printed:%s", command, quoted);
}

void child_outcome_release(struct child_outcome *outcome)
{
    text_release(&outcome->out);
    text_release(&outcome->err);
    *outcome = (struct child_outcome){0};
}
