#include <stdlib.h>

#include "adapters/os/files.h"
#include "harness/cmd/output.h"
#include "harness/cmd/subcommand.h"
#include "harness/measure/chronicle.h"

enum { TABLE_COMMITS = 30 };

static bool read_limit(const struct invocation *invocation, size_t *limit, struct error *err)
{
    const char *typed = options_value(&invocation->options, FLAG_LIMIT);
    *limit = invocation->format->for_people ? TABLE_COMMITS : 0;
    if (!typed)
        return true;
    char *end;
    long number = strtol(typed, &end, 10);
    *limit = (size_t)number;
    return (!*end && number >= 0) ||
           error_set(err, "--limit must be a number of commits, or 0 for all, not '%s'", typed);
}

static bool history(struct invocation *invocation, struct error *err)
{
    const struct options *options = &invocation->options;
    AUTO(string_list) globs = {0};
    string_list_extend(&globs, &options->operands);
    string_list_extend(&globs, &options->values[FLAG_FILTER]);
    struct chronicle_request request = {.globs = &globs,
                                        .machine = options_value(options, FLAG_MACHINE)};
    if (!read_limit(invocation, &request.commits, err) || !invocation_locate(invocation, err))
        return false;
    AUTO_FREE char *database = invocation_database_path(invocation);
    if (!file_exists(database))
        return error_set(err, "there is no history at %s; `benchreg run` starts one", database);
    request.repository = invocation->repository;
    AUTO(result) result = {.kind = RESULT_HISTORY};
    bool more = false;
    if (!invocation_open_store(invocation, STORE_READ, err) ||
        !chronicle_load(invocation->store, &request, &result.runs, &more, err))
        return false;
    if (more)
        observer_note(invocation_observer(invocation), NOTE_STEP,
                      "showing the latest %zu commits; --limit 0 shows all", request.commits);
    return output_conclude(invocation, &result, true, err);
}

const struct subcommand history_subcommand = {
    .syntax = {"history", .groups = FLAGS_FILTER | FLAGS_STORE | FLAGS_REPORT | FLAGS_HISTORY},
    .operands = "[BENCHMARK]",
    .most_operands = 1,
    .summary = "Show stored results by commit",
    .details = "Commits are in the order of their ancestry. Each value is a median of solo runs.\n",
    .examples = "  benchreg history\n"
                "  benchreg history 'compile-*' --machine pi4 --format csv\n",
    .run = history,
};
