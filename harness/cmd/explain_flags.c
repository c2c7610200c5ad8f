#include "harness/cmd/explain_flags.h"

#include <string.h>
#include <sys/stat.h>

#include "adapters/os/files.h"
#include "adapters/sampler/choice.h"
#include "harness/cmd/output.h"
#include "harness/cmd/sampling_flags.h"
#include "harness/config/scalar.h"

/* In --graphs, else beside the report and named after it, unless that is no plain file. */
static bool choose_graph_prefix(const struct invocation *invocation, char **prefix,
                                struct error *err)
{
    const char *folder = options_value(&invocation->options, FLAG_GRAPHS);
    const char *report = output_path(invocation);
    struct stat status;
    if (folder) {
        *prefix = alloc_format("%s%s", folder, string_ends_with(folder, "/") ? "" : "/");
        AUTO_FREE char *probe = path_join(folder, "diff.svg");
        return (folder_make(folder, err) && file_check_writable(probe, err)) ||
               error_prefix(err, "--graphs");
    }
    if (!report || (lstat(report, &status) == 0 && !S_ISREG(status.st_mode)))
        return true;
    const char *dot = strrchr(report, '.');
    size_t length =
        dot && dot > report && !strchr(dot, '/') ? (size_t)(dot - report) : strlen(report);
    *prefix = alloc_format("%.*s.", (int)length, report);
    return true;
}

bool explain_flags_read(struct invocation *invocation, struct error *err)
{
    static const char *const occasions[] = {"regressed", "always", NULL};
    const struct options *options = &invocation->options;
    const char *when = options_value(options, FLAG_EXPLAIN);
    FOR_EACH (flag, flags, when ? 0 : FLAG_COUNT)
        if ((flag->groups & (FLAGS_SAMPLE | FLAGS_EXPLAIN)) && options->values[flag - flags].count)
            return error_set(err, "--%s is for profiling; add --explain%s", flag->name,
                             flag == &flags[FLAG_EVENT] ? ", or to count events use --events" : "");
    if (!when)
        return true;
    if (options_has(options, FLAG_STORED))
        return error_set(err, "--explain must run both sides, and --stored runs nothing");
    struct explain_request *request = &invocation->explain;
    int occasion = scalar_choice(when, occasions);
    if (occasion < 0)
        return error_set(err, "--explain takes regressed or always, not '%s'", when);
    request->always = occasion == 1;
    const char *budget = options_value(options, FLAG_EXPLAIN_BUDGET);
    if (budget && !(scalar_duration(budget, &request->budget_s) && request->budget_s > 0))
        return error_set(err, "--explain-budget takes a duration such as 30s, not '%s'", budget);
    request->sampler_named = sampler_find(options_value(options, FLAG_SAMPLER)) != NULL;
    return sampling_flags_choose(invocation, NULL, &request->sampling, err) &&
           choose_graph_prefix(invocation, &request->graph_prefix, err);
}
