#include "harness/cli/invocation.h"

#include <math.h>
#include <unistd.h>

#include "adapters/git/git.h"
#include "adapters/git/project_name.h"
#include "adapters/os/clock.h"
#include "adapters/os/files.h"
#include "adapters/os/host.h"
#include "adapters/os/launcher.h"
#include "harness/cli/config_file.h"
#include "harness/cli/output.h"
#include "harness/exchange/unstored.h"

#define OWN_FOLDER ".benchreg"

bool invocation_locate(struct invocation *invocation, struct error *err)
{
    if (!git_find_root(&invocation->repository, err))
        return false;
    invocation->root =
        invocation->repository ? alloc_string(invocation->repository) : getcwd(NULL, 0);
    if (!invocation->root)
        return error_set_errno(err, "cannot find the current folder");
    /* Any other folder may only be where someone else's results were put. */
    AUTO_FREE char *config = path_join(invocation->root, DEFAULT_CONFIG);
    if (invocation->repository || file_exists(config))
        alloc_replace(&invocation->project, project_name(invocation->root, invocation->repository));
    return true;
}

char *invocation_database_path(const struct invocation *invocation)
{
    const char *named = options_value(&invocation->options, "db");
    return named ? alloc_string(named) : path_join(invocation->root, OWN_FOLDER "/history.db");
}

static bool make_own_folder(const char *root, struct error *err)
{
    AUTO_FREE char *folder = path_join(root, OWN_FOLDER);
    return folder_make_ignored(folder, err) ||
           error_append(err, "; name a database that you can write with --db");
}

bool invocation_open_store(struct invocation *invocation, enum store_access access,
                           struct error *err)
{
    if (access == STORE_WRITE && !options_has(&invocation->options, "db") &&
        !make_own_folder(invocation->root, err))
        return false;
    AUTO_FREE char *path = invocation_database_path(invocation);
    invocation->context.store = invocation->store = store_open(path, access, err);
    /* Again, as the database may not have been there before. */
    return invocation->store && output_check_path(output_path(invocation), err);
}

static bool prints_verdict_page(const struct invocation *invocation)
{
    return names_contain(NAMES("run", "compare", "versus"), invocation->options.command) &&
           invocation->format && output_is(invocation, "text") && !output_path(invocation);
}

void invocation_prepare_children(struct invocation *invocation)
{
    const struct options *options = &invocation->options;
    const struct config *config = &invocation->config;
    webhooks_withhold(config);
    if (!invocation->config_path)
        config_files_withhold_secrets();
    environment_inherit(&invocation->environment);
    git_forget_location(&invocation->environment);
    host_describe("", options_value(options, "machine"), &invocation->machine);
    invocation->context = (struct measure_context){
        .inherited = &invocation->environment,
        .plans = &invocation->plans,
        .machine = &invocation->machine,
        .store = invocation->store,
        .unstored = &invocation->unstored,
        .save = store_or_set_aside,
        .observer = invocation_observer(invocation),
        .system_root = host_root(),
        .seed = system_random_seed(),
        .time_left_s = config->total_budget_s > 0 ? config->total_budget_s : INFINITY,
        .reports_turns = prints_verdict_page(invocation),
        .show_output = options_has(options, "show-output"),
    };
}

static bool is_silenced(const struct invocation *invocation)
{
    return options_has(&invocation->options, "no-notify") ||
           options_has(&invocation->options, "shard");
}

bool invocation_prepare_webhooks(struct invocation *invocation, struct error *err)
{
    return is_silenced(invocation) ||
           webhooks_list(&invocation->config, options_value(&invocation->options, "webhook"), NULL,
                         invocation_observer(invocation), &invocation->notifier.webhooks, err);
}

struct notifier *invocation_notifier(struct invocation *invocation)
{
    struct notifier *notifier = &invocation->notifier;
    notifier->store = is_silenced(invocation) ? NULL : invocation->store;
    notifier->suite = invocation->config.name;
    notifier->project = invocation->project;
    notifier->repository = invocation->repository;
    notifier->observer = invocation_observer(invocation);
    return notifier;
}

bool invocation_prepare_measuring(struct invocation *invocation, struct error *err)
{
    if (!counter_plans_init(&invocation->plans, &invocation->config, err) ||
        !invocation_prepare_webhooks(invocation, err))
        return false;
    if (invocation->repository && !clock_is_plausible(clock_unix_s()))
        invocation_note(
            invocation, NOTE_WARNING,
            "the clock is not set, so dates will be wrong, and TLS may fail; verdicts go "
            "by ancestry, and are not affected");
    invocation_prepare_children(invocation);
    return true;
}

void invocation_release(struct invocation *invocation)
{
    store_close(invocation->store);
    webhooks_release(&invocation->notifier.webhooks);
    explain_request_release(&invocation->explain);
    counter_plans_release(&invocation->plans);
    config_release(&invocation->config);
    text_release(&invocation->config_text);
    machine_release(&invocation->machine);
    string_list_release(&invocation->environment);
    string_list_release(&invocation->globs);
    FREE_EACH(invocation->config_path, invocation->repository, invocation->root,
              invocation->project);
    console_release(&invocation->console);
    options_release(&invocation->options);
}
