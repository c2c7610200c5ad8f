#include "harness/cli/profile_flags.h"

#include <string.h>
#include <sys/stat.h>

#include "adapters/os/files.h"
#include "adapters/sampler/choice.h"
#include "harness/cli/output.h"
#include "harness/config/scalar.h"

enum { MOST_HZ = 100000, MOST_FRAMES = 1000000 };

bool profile_flags_request(const struct options *options, struct sampler_request *request,
                           struct error *err)
{
    const char *typed = options_value(options, "call-graph");
    int call_graph = typed ? scalar_choice(typed, NAMES("auto", "fp", "dwarf")) : CALL_GRAPH_AUTO;
    if (call_graph < 0)
        return error_set(err, "--call-graph must be fp, dwarf or auto, not '%s'", typed);
    int max_stack = 0;
    if (!options_integer(options, "freq", 1, MOST_HZ, &request->frequency_hz, err) ||
        !options_integer(options, "max-stack", 1, MOST_FRAMES, &max_stack, err))
        return false;
    if (options_has(options, "event"))
        request->event = options_value(options, "event");
    request->call_graph = (enum call_graph)call_graph;
    request->native = options_has(options, "native");
    request->max_stack = (size_t)max_stack;
    request->without_addresses = !options_has(options, "annotate");
    return true;
}

bool profile_flags_sampler(struct invocation *invocation, const char *usual,
                           struct sampling *sampling, struct error *err)
{
    const struct options *options = &invocation->options;
    const char *name = options_has(options, "sampler") ? options_value(options, "sampler") : usual;
    AUTO(text) passed_over = {0};
    if (!profile_flags_request(options, &sampling->request, err) ||
        !(sampling->kind = sampler_choose(name, &sampling->request, &passed_over, err)))
        return false;
    if (passed_over.length)
        invocation_note(invocation, NOTE_WARNING, "using the %s sampler, and not %s",
                        sampling->kind->name, passed_over.data);
    return true;
}

/* In --graphs, else beside the report and named after it, unless that is no plain file. */
static bool choose_graph_prefix(const struct invocation *invocation, char **prefix,
                                struct error *err)
{
    const char *folder = options_value(&invocation->options, "graphs");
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

/* A page that only implies profiling says why there was none, and is written all the same. */
static bool choose_sampler(struct invocation *invocation, bool asked, struct error *err)
{
    const struct options *options = &invocation->options;
    struct explain_request *request = &invocation->explain;
    request->wish.named = sampler_find(options_value(options, "sampler")) != NULL;
    if (profile_flags_sampler(invocation, NULL, &request->wish.sampling, err))
        return true;
    if (asked)
        return false;
    request->wish.error = alloc_string(err->message);
    invocation_note(invocation, NOTE_WARNING, "the page will have no flame graph: %s",
                    err->message);
    return true;
}

bool profile_flags_explain(struct invocation *invocation, struct error *err)
{
    static const char *const occasions[] = {[EXPLAIN_NEVER] = "never",
                                            [EXPLAIN_REGRESSED] = "regressed",
                                            [EXPLAIN_CHANGED] = "changed",
                                            [EXPLAIN_ALWAYS] = "always",
                                            NULL};
    const struct options *options = &invocation->options;
    struct explain_request *request = &invocation->explain;
    const char *when = options_value(options, "explain");
    bool stored = options_has(options, "stored");
    request->repository = invocation->repository;
    request->keeps_pictures = invocation->format->shows_pictures;
    int occasion = request->keeps_pictures && !stored ? EXPLAIN_CHANGED : EXPLAIN_NEVER;
    if (when && (occasion = scalar_choice(when, occasions)) < 0)
        return error_set(err, "--explain takes never, changed, regressed or always, not '%s'",
                         when);
    request->occasion = (enum explain_occasion)occasion;
    const char *flag = options_first(options, NAMES(EXPLAIN_DETAIL_FLAGS));
    if (occasion == EXPLAIN_NEVER)
        return !flag ||
               error_set(err, "--%s is for profiling; add --explain%s", flag,
                         string_equal(flag, "event") ? ", or to count events use --events" : "");
    if (stored)
        return error_set(err, "--explain must run both sides, and --stored runs nothing");
    const char *budget = options_value(options, "explain-budget");
    if (budget && !(scalar_duration(budget, &request->budget_s) && request->budget_s > 0))
        return error_set(err, "--explain-budget takes a duration such as 30s, not '%s'", budget);
    return choose_sampler(invocation, when || flag, err) &&
           (!(when || options_has(options, "graphs")) ||
            choose_graph_prefix(invocation, &request->graph_prefix, err));
}

bool profile_flags_explain_if_asked(struct invocation *invocation, struct error *err)
{
    return !options_first(&invocation->options, NAMES(EXPLAIN_FLAGS)) ||
           profile_flags_explain(invocation, err);
}
