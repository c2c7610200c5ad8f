#include <string.h>
#include <unistd.h>

#include "adapters/git/overview.h"
#include "adapters/os/files.h"
#include "adapters/os/replacement.h"
#include "harness/cli/config_file.h"
#include "harness/cli/subcommand.h"
#include "harness/init/ci_job.h"
#include "harness/init/starter.h"
#include "harness/isolation/path_kinds.h"

#define GITHUB_WORKFLOW ".github/workflows/benchreg.yml"
#define GITLAB_PIPELINE ".gitlab-ci.yml"
#define GITLAB_INCLUDED ".gitlab/benchreg.yml"

static const struct flag flags[] = {
    {"ci", .argument = "SERVICE", .choices = NAMES("github", "gitlab"),
     .help = "write the CI job for github or gitlab, and a config if there is none"},
    {"force", .help = "overwrite an existing file; with --ci, only the job's"},
    SHARED_FLAGS("output"),
};

static bool survey_here(const struct invocation *invocation, struct survey *survey,
                        struct error *err)
{
    AUTO_FREE char *cwd = getcwd(NULL, 0);
    const char *inner = cwd ? string_or_empty(path_within(cwd, invocation->root)) : "";
    AUTO_FREE char *here = alloc_format("%s%s", inner, *inner ? "/" : "");
    return survey_take(survey, invocation->root, invocation->repository, here, err);
}

static bool may_write(const struct invocation *invocation, const char *path, struct error *err)
{
    return !file_exists(path) || options_has(&invocation->options, "force") ||
           error_set(err, "%s exists already; edit it, or start again with --force", path);
}

/* The config at the root, whether or not it exists. The caller frees it. */
static char *default_config(const struct invocation *invocation)
{
    char *path = path_join(invocation->root, DEFAULT_CONFIG);
    AUTO_FREE char *twin = path_join(invocation->root, "benchreg.yml");
    if (!file_exists(path) && file_exists(twin))
        alloc_replace(&path, alloc_string(twin));
    return path;
}

/* A NULL `path` is standard output. */
static bool put(const char *path, const struct text *content, struct error *err)
{
    return path ? file_replace(path, content, err) : output_print(content, err);
}

static bool write_config(struct invocation *invocation, struct survey *survey, const char *path,
                         struct error *err)
{
    AUTO(starter) starter = {0};
    starter_write(survey, &starter);
    if ((path && !may_write(invocation, path, err)) || !put(path, &starter.yaml, err))
        return false;
    const struct plan *plan = &survey->plan;
    if (plan->kind)
        invocation_note(invocation, NOTE_STEP, "found a %s project%s%s", plan->kind->name,
                        *plan->folder ? " in " : "", plan->folder);
    AUTO_FREE char *others = string_list_join(&survey->others, ", ");
    if (*others)
        invocation_note(invocation, NOTE_STEP,
                        "there are others in %s; to measure one of those, use `init` in its folder",
                        others);
    if (path)
        invocation_note(invocation, NOTE_STEP, "wrote %s; %s `benchreg run`", path,
                        starter.blanks.length ? "fill it in, then use" : "try it with");
    if (starter.blanks.length)
        invocation_note(invocation, NOTE_WARNING, "it will not run as it is. %s",
                        starter.blanks.data);
    return true;
}

/* A pipeline that exists is the user's, so the job then gets a file of its own. */
static const char *job_file(const struct invocation *invocation, bool for_github, struct error *err)
{
    AUTO_FREE char *path = path_join(invocation->root, GITLAB_PIPELINE);
    if (for_github || !file_exists(path))
        return for_github ? GITHUB_WORKFLOW : GITLAB_PIPELINE;
    AUTO(text) pipeline = {0};
    if (!file_read(path, 16 << 20, &pipeline, err))
        return NULL;
    if (!pattern_matches(pipeline.data, "^benchreg:"))
        return GITLAB_INCLUDED;
    error_set(err, "%s has the job already; edit it, or print a new one with `-o -`", path);
    return NULL;
}

static bool write_job(struct invocation *invocation, struct survey *survey, bool for_github,
                      struct error *err)
{
    struct plan *plan = &survey->plan;
    AUTO_FREE char *branch = git_guess_default_branch(invocation->root);
    AUTO(text) job = {0};
    text_append(&job, for_github ? ci_job_for_github(plan, branch) : ci_job_for_gitlab(plan));
    bool named = options_has(&invocation->options, "output");
    const char *file = named ? NULL : job_file(invocation, for_github, err);
    if (!named && !file)
        return false;
    const char *path =
        file ? plan_format(plan, "%s/%s", invocation->root, file) : output_path(invocation);
    AUTO_FREE char *config = default_config(invocation);
    if ((path && !may_write(invocation, path, err)) ||
        (file && !folder_make(plan_folder_of(plan, path), err)) || !put(path, &job, err))
        return false;
    if (path)
        invocation_note(invocation, NOTE_STEP, "wrote %s", path);
    invocation_note(invocation, NOTE_WARNING,
                    "in the job, replace " CONFIG_BLANK
                    " with the owner of the repository that you "
                    "take benchreg from");
    if (string_equal(file, GITLAB_INCLUDED))
        invocation_note(invocation, NOTE_WARNING,
                        "add `- local: " GITLAB_INCLUDED "` under `include:` in " GITLAB_PIPELINE);
    return !path || file_exists(config) || write_config(invocation, survey, config, err);
}

static bool init(struct invocation *invocation, struct error *err)
{
    AUTO(survey) survey = {0};
    if (!invocation_locate(invocation, err) || !survey_here(invocation, &survey, err))
        return false;
    const char *service = options_value(&invocation->options, "ci");
    if (service)
        return write_job(invocation, &survey, string_equal(service, "github"), err);
    AUTO_FREE char *usual = default_config(invocation);
    return write_config(
        invocation, &survey,
        options_has(&invocation->options, "output") ? output_path(invocation) : usual, err);
}

const struct subcommand init_subcommand = {
    .syntax = {"init", .flags = flags},
    .operands = "",
    .summary = "Write a config for this project, and a CI job",
    .details =
        "It is " DEFAULT_CONFIG
        " at the repository's root, for the Make, CMake, Meson, Cargo, Go,\n"
        "Python, Node, Maven or Gradle project in or near this folder. It measures the project's\n"
        "benchmarks, or else its program. What the files do not tell is marked " CONFIG_BLANK
        ", and\n"
        "the config is refused until you replace that.\n",
    .examples = "  benchreg init\n"
                "  benchreg init -o parser.yaml\n"
                "  benchreg init --ci gitlab\n",
    .run = init,
};
