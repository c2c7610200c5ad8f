#include "harness/ci/job.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "adapters/git/settings.h"
#include "adapters/os/clock.h"
#include "adapters/os/environment.h"
#include "adapters/os/files.h"
#include "core/base/quotation.h"
#include "harness/cli/output.h"
#include "harness/report/render/escape.h"

#define STATE_FILE "state"

enum { MOST_STATE_BYTES = 4 << 20, MOST_NAME_BYTES = 64 };

static const struct input {
    const char *name;
    const char *choices; /* between spaces; the first stands for an empty one. NULL: any text */
    const char *unset;   /* stands for a variable that is not there at all */
} inputs[] = {
    {"mode", .choices = "measure merge comment"},
    {.name = "config"},
    {.name = "variant"},
    {.name = "args"},
    {"fail-on", .choices = "regression inconclusive failure never"},
    {"comment", .choices = "always change never"},
    {"explain", .choices = "true false"},
    {"accept-label", .unset = "benchreg-accept"},
    {"history", .choices = "branch cache none"},
    {"build-cache", .choices = "own shared none"},
    {.name = "data-branch"},
    {.name = "name"},
    {.name = "shard"},
};

static bool read_input(struct job *job, const struct input *input, struct error *err)
{
    AUTO_FREE char *variable = alloc_format("%s%s", job->forge.kind->input_prefix, input->name);
    for (char *c = variable; *c; c++)
        *c = (char)(*c == '-' ? '_' : toupper((unsigned char)*c));
    AUTO_FREE char *value =
        getenv(variable) ? environment_read(variable) : alloc_string(input->unset);
    if (!input->choices) {
        job_set(job, input->name, value);
        return true;
    }
    AUTO(string_list) choices = {0};
    string_list_split(&choices, input->choices, strlen(input->choices), ' ');
    FOR_EACH (choice, choices.items, choices.count) {
        if (!value || strcasecmp(value, *choice) == 0) {
            job_set(job, input->name, *choice);
            return true;
        }
    }
    AUTO_FREE char *listed = string_list_join(&choices, ", ");
    return error_set(err, "the input %s is '%s'; use one of %s", input->name, value, listed);
}

/* What earlier jobs saved is taken out of the way of this one's. */
static bool make_saved_folder(struct job *job, struct error *err)
{
    const char *artifacts = job->forge.artifacts;
    AUTO_FREE char *incoming = job_path(job, INCOMING_FOLDER);
    if (artifacts && file_exists(artifacts) && rename(artifacts, incoming) != 0)
        return error_set_errno(err, "cannot move %s", artifacts);
    AUTO_FREE char *own = job_path(job, "saved");
    job_set(job, JOB_SAVED, artifacts ? artifacts : own);
    return folder_make(job_get(job, JOB_SAVED), err);
}

bool job_begin(struct job *job, const struct forge_kind *kind, struct error *err)
{
    if (!forge_open(&job->forge, kind, err))
        return false;
    FOR_EACH (input, inputs, COUNT_OF(inputs))
        if (!read_input(job, input, err))
            return false;
    job->folder = path_join(job->forge.scratch, "benchreg-job-XXXXXX");
    if (!mkdtemp(job->folder))
        return error_set_errno(err, "cannot make a folder in %s", job->forge.scratch);
    return make_saved_folder(job, err);
}

bool job_resume(struct job *job, const struct forge_kind *kind, const char *folder,
                struct error *err)
{
    job->folder = alloc_string(folder);
    AUTO_FREE char *path = job_path(job, STATE_FILE);
    AUTO(text) state = {0};
    if (!forge_open(&job->forge, kind, err) || !file_read(path, MOST_STATE_BYTES, &state, err))
        return false;
    string_list_split(&job->state, state.data, state.length, '\0');
    return true;
}

bool job_save(const struct job *job, struct error *err)
{
    AUTO_FREE char *path = job_path(job, STATE_FILE);
    AUTO(text) state = {0};
    FOR_EACH (entry, job->state.items, job->state.count)
        text_append_bytes(&state, *entry, strlen(*entry) + 1);
    return file_write(path, &state, err);
}

void job_release(struct job *job)
{
    free(job->folder);
    string_list_release(&job->state);
    forge_release(&job->forge);
}

const char *job_get(const struct job *job, const char *name)
{
    const char *value = string_list_value(&job->state, name);
    return value && *value ? value : NULL;
}

bool job_is(const struct job *job, const char *name, const char *value)
{
    return string_equal(job_get(job, name), value);
}

void job_set(struct job *job, const char *name, const char *value)
{
    string_list_assign(&job->state, name, value ? value : "");
}

char *job_path(const struct job *job, const char *name)
{
    return path_join(job->folder, name);
}

char *job_saved_path(const struct job *job, const char *extension)
{
    return alloc_format("%s/%s%s", job_get(job, JOB_SAVED), job_get(job, JOB_LEAF), extension);
}

char *job_database_path(const struct job *job)
{
    const char *history = job_get(job, JOB_HISTORY);
    return path_join(history ? history : job->folder, "history.db");
}

char *job_safe_name(const char *name)
{
    char *safe = alloc_substring(name, strnlen(name, MOST_NAME_BYTES));
    /* A file that starts with a dot is not uploaded. */
    for (char *c = safe; *c; c++)
        if (!isalnum((unsigned char)*c) && (c == safe || !strchr("-.", *c)))
            *c = '_';
    return safe;
}

bool job_locate(struct job *job, struct error *err)
{
    if (job->invocation->repository)
        return true;
    /* A job in a container is often one user, in a checkout that another made. */
    AUTO_FREE char *config = path_join(job->forge.scratch, "benchreg-gitconfig");
    struct stat status;
    if (stat(".", &status) == 0 && status.st_uid != geteuid() && !git_trust_all_owners(config, err))
        return false;
    return invocation_locate(job->invocation, err) &&
           (job->invocation->repository || error_set(err, "there is no git repository here; %s",
                                                     job->forge.kind->advice.no_checkout));
}

bool job_output(const struct job *job, const char *name, const char *value, struct error *err)
{
    if (value && strpbrk(value, "\r\n"))
        return error_set(err, "the output %s would have several lines", name);
    return !value || job->forge.kind->runner.output(&job->forge, name, value, err);
}

/* A cache cannot be changed, so each job saves under a new key, and restores the latest. Its path
 * is part of its identity, so that is the same in every job. */
bool job_output_cache(const struct job *job, const char *name, const char *folder,
                      const char *prefix, struct error *err)
{
    AUTO_FREE char *id = system_unique_id();
    AUTO_FREE char *key = alloc_format("%s%s", prefix, id);
    AUTO_FREE char *key_name = alloc_format("%s-key", name);
    AUTO_FREE char *prefix_name = alloc_format("%s-prefix", name);
    return job_output(job, name, folder, err) && job_output(job, prefix_name, prefix, err) &&
           job_output(job, key_name, key, err);
}

void job_annotate(const struct job *job, const char *level, const char *format, ...)
{
    FORMATTED(whole, format);
    /* Annotations are shown beside the commit, so what a command printed stays in the log. */
    AUTO_FREE char *message = quotation_removed(whole);
    AUTO(text) plain = {0};
    if (!string_equal(message, whole)) {
        escape_lines(&plain, whole, "");
        (void)fprintf(stderr, "benchreg: %s\n", plain.data);
        text_truncate(&plain, 0);
    }
    escape_lines(&plain, message, "");
    AUTO(text) guarded = {0};
    AUTO(text) line = {0};
    job->forge.kind->runner.annotation(&line, level, text_string(console_guard(&plain, &guarded)));
    struct error ignored;
    output_print(&line, &ignored);
}
