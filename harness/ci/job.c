#include "harness/ci/job.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "adapters/git/remote.h"
#include "adapters/github/runner.h"
#include "adapters/os/environment.h"
#include "adapters/os/files.h"
#include "core/base/quotation.h"
#include "harness/cli/output.h"
#include "harness/report/render/escape.h"

#define STATE_FILE "state"

enum { MOST_STATE_BYTES = 4 << 20, MOST_NAME_BYTES = 64 };

static const struct input {
    const char *name;
    const char *variable;
    const char *choices; /* between spaces; the first stands for an empty one. NULL: any text */
} inputs[] = {
    {"mode", "INPUT_MODE", "measure merge comment"},
    {"config", "INPUT_CONFIG", NULL},
    {"variant", "INPUT_VARIANT", NULL},
    {"args", "INPUT_ARGS", NULL},
    {"fail-on", "INPUT_FAIL_ON", "regression inconclusive failure never"},
    {"comment", "INPUT_COMMENT", "always change never"},
    {"explain", "INPUT_EXPLAIN", "true false"},
    {"accept-label", "INPUT_ACCEPT_LABEL", NULL},
    {"history", "INPUT_HISTORY", "branch cache none"},
    {"data-branch", "INPUT_DATA_BRANCH", NULL},
    {"name", "INPUT_NAME", NULL},
    {"shard", "INPUT_SHARD", NULL},
};

static bool read_input(struct job *job, const struct input *input, struct error *err)
{
    AUTO_FREE char *value = environment_read(input->variable);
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

static bool read_surroundings(struct job *job, struct error *err)
{
    job->token = environment_read("BENCHREG_GITHUB_TOKEN");
    job->github = (struct github){.url = getenv("GITHUB_API_URL"),
                                  .graphql_url = getenv("GITHUB_GRAPHQL_URL"),
                                  .repository = getenv("GITHUB_REPOSITORY"),
                                  .token = job->token};
    return github_event_read(&job->event, err);
}

bool job_begin(struct job *job, struct error *err)
{
    if (!read_surroundings(job, err))
        return false;
    FOR_EACH (input, inputs, COUNT_OF(inputs))
        if (!read_input(job, input, err))
            return false;
    const char *temporary = getenv("RUNNER_TEMP");
    if (!temporary)
        return error_set(err, "RUNNER_TEMP is not set; this command is for benchreg's Action");
    job->folder = path_join(temporary, "benchreg-job-XXXXXX");
    if (!mkdtemp(job->folder))
        return error_set_errno(err, "cannot make a folder in %s", temporary);
    AUTO_FREE char *saved = job_path(job, SAVED_FOLDER);
    return folder_make(saved, err);
}

bool job_resume(struct job *job, const char *folder, struct error *err)
{
    job->folder = alloc_string(folder);
    AUTO_FREE char *path = job_path(job, STATE_FILE);
    AUTO(text) state = {0};
    if (!read_surroundings(job, err) || !file_read(path, MOST_STATE_BYTES, &state, err))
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
    free(job->token);
    string_list_release(&job->state);
    github_event_release(&job->event);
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
    return alloc_format("%s/" SAVED_FOLDER "/%s%s", job->folder, job_get(job, JOB_LEAF), extension);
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
    /* A job in a container is root, in a checkout that the runner's user made. */
    AUTO_FREE char *folder = getcwd(NULL, 0);
    const char *workspace = getenv("GITHUB_WORKSPACE");
    struct stat status;
    if (folder && workspace && stat(folder, &status) == 0 && status.st_uid != geteuid()) {
        git_trust_folder(workspace);
        git_trust_folder(folder);
    }
    return invocation_locate(job->invocation, err) &&
           (job->invocation->repository ||
            error_set(err, "there is no git repository here; put actions/checkout before this "
                           "step, and in a container install git before that"));
}

const char *job_git_token(const struct job *job)
{
    const char *server = getenv("GITHUB_SERVER_URL");
    AUTO_FREE char *prefix = alloc_format("%s/", server ? server : "");
    AUTO(git_link) origin = {0};
    git_link_init(&origin, job->invocation->repository, "origin", false, NULL);
    return server && string_starts_with(origin.url, prefix) ? job->token : NULL;
}

struct data_branch job_data_branch(const struct job *job, char **folder)
{
    const char *name = job_get(job, "data-branch");
    *folder = path_join(job_get(job, JOB_HISTORY), "branch.git");
    return (struct data_branch){.repository = job->invocation->repository,
                                .remote = "origin",
                                .name = name ? name : DATA_BRANCH_DEFAULT,
                                .folder = *folder,
                                .token = job_git_token(job)};
}

void job_annotate(const char *level, const char *format, ...)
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
    runner_annotation(&line, level, text_string(console_guard(&plain, &guarded)));
    struct error ignored;
    output_print(&line, &ignored);
}
