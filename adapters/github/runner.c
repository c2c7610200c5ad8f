#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "adapters/github/github.h"
#include "adapters/os/environment.h"

static const char *const file_variables[] = {"GITHUB_ENV", "GITHUB_OUTPUT", "GITHUB_PATH",
                                             "GITHUB_STATE", "GITHUB_STEP_SUMMARY"};

static bool append_to(const char *variable, const char *content, struct error *err)
{
    const char *path = getenv(variable);
    if (!path)
        return error_set(err, "%s is not set; this command is for benchreg's Action", variable);
    FILE *file = fopen(path, "ae");
    if (!file)
        return error_set_errno(err, "cannot write %s", path);
    bool whole = fputs(content, file) >= 0;
    return (fclose(file) == 0 && whole) || error_set_errno(err, "cannot write %s", path);
}

bool runner_output(const struct forge *forge, const char *name, const char *value,
                   struct error *err)
{
    (void)forge;
    AUTO_FREE char *line = alloc_format("%s=%s\n", name, value);
    return append_to("GITHUB_OUTPUT", line, err);
}

bool runner_summary(const struct text *markdown, struct error *err)
{
    return append_to("GITHUB_STEP_SUMMARY", text_string(markdown), err);
}

/* What would end a command's message, and what would also end one of its properties. */
#define MESSAGE_MARKS "%\r\n"
#define PROPERTY_MARKS MESSAGE_MARKS ":,"

static void append_escaped(struct text *out, const char *text, const char *marks)
{
    for (const char *c = text; *c; c++) {
        if (strchr(marks, *c))
            text_printf(out, "%%%02X", (unsigned)*c);
        else
            text_append_char(out, *c);
    }
}

void runner_annotation(struct text *out, const char *level, const char *message)
{
    text_printf(out, "::%s title=benchreg::", level);
    append_escaped(out, message, MESSAGE_MARKS);
    text_append_char(out, '\n');
}

void runner_line_warning(struct text *out, const char *file, unsigned line, const char *message)
{
    text_append(out, "::warning title=benchreg,file=");
    append_escaped(out, file, PROPERTY_MARKS);
    text_printf(out, ",line=%u::", line);
    append_escaped(out, message, MESSAGE_MARKS);
    text_append_char(out, '\n');
}

void runner_hide_files(void)
{
    FOR_EACH (variable, file_variables, COUNT_OF(file_variables))
        environment_withhold_variable(*variable);
}
