#include "harness/cli/sampling_flags.h"

#include "adapters/sampler/choice.h"
#include "harness/config/scalar.h"

enum { MOST_HZ = 100000, MOST_FRAMES = 1000000 };

bool sampling_flags_read(const struct options *options, struct sampler_request *request,
                         struct error *err)
{
    static const char *const call_graphs[] = {"auto", "fp", "dwarf", NULL};
    const char *typed = options_value(options, "call-graph");
    int call_graph = typed ? scalar_choice(typed, call_graphs) : CALL_GRAPH_AUTO;
    if (call_graph < 0)
        return error_set(err, "--call-graph must be fp, dwarf or auto, not '%s'", typed);
    int max_stack = 0;
    if (!options_integer(options, "freq", 1, MOST_HZ, &request->frequency_hz, err) ||
        !options_integer(options, "max-stack", 1, MOST_FRAMES, &max_stack, err))
        return false;
    if (options_has(options, "event"))
        request->event = options_value(options, "event");
    request->call_graph = (enum call_graph)call_graph;
    request->max_stack = (size_t)max_stack;
    request->without_addresses = !options_has(options, "annotate");
    return true;
}

bool sampling_flags_choose(struct invocation *invocation, const char *usual,
                           struct sampling *sampling, struct error *err)
{
    const struct options *options = &invocation->options;
    const char *name = options_has(options, "sampler") ? options_value(options, "sampler") : usual;
    AUTO(text) passed_over = {0};
    if (!sampling_flags_read(options, &sampling->request, err) ||
        !(sampling->kind = sampler_choose(name, &sampling->request, &passed_over, err)))
        return false;
    if (passed_over.length)
        observer_note(invocation_observer(invocation), NOTE_WARNING,
                      "using the %s sampler, and not %s", sampling->kind->name, passed_over.data);
    return true;
}
