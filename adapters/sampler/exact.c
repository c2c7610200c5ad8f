#include "adapters/sampler/exact.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>

#include "adapters/os/files.h"
#include "core/profile/profile_sum.h"

static const char *find_event(const struct sampler_kind *kind, const char *name, struct error *err)
{
    AUTO(text) names = {0};
    for (const char *const *event = kind->exact->events; *event; event++) {
        if (!name || string_equal(name, *event))
            return *event;
        text_append_item(&names, ", ", *event);
    }
    error_set(err, "the %s sampler has no event '%s'; use one of %s", kind->name, name,
              text_string(&names));
    return NULL;
}

bool exact_check(const struct sampler_kind *kind, const struct sampler_request *request,
                 struct error *err)
{
    if (request->call_graph != CALL_GRAPH_AUTO)
        return error_set(
            err, "the %s sampler has one way to find callers, or none; leave out --call-graph",
            kind->name);
    if (request->frequency_hz && !kind->exact->has_clock)
        return error_set(err, "the %s sampler counts exactly; leave out --freq", kind->name);
    return find_event(kind, request->event, err) != NULL;
}

static void adjust(struct meter *meter, struct child_spec *spec)
{
    struct exact_sampler *sampler = (struct exact_sampler *)meter;
    alloc_replace(&sampler->cwd, alloc_string(spec->cwd ? spec->cwd : "."));
    alloc_replace(&sampler->program, alloc_string(spec->argv->items[0]));
    string_list_release(&sampler->env);
    string_list_extend(&sampler->env, spec->env);
    spec->env = &sampler->env;
    const struct exact_method *method = sampler->kind->exact;
    sampler->readable = tree_remove(sampler->folder, &sampler->problem) &&
                        folder_make(sampler->folder, &sampler->problem) &&
                        (method->wrap || method->prepare(sampler, &sampler->problem));
    if (method->wrap)
        method->wrap(sampler, spec);
}

/* Adjusting cannot fail, so this is where it is said. */
static bool attach(struct meter *meter, size_t pass, pid_t child, struct error *err)
{
    (void)pass;
    struct exact_sampler *sampler = (struct exact_sampler *)meter;
    sampler->child = child;
    return sampler->readable || error_set(err, "%s", sampler->problem.message);
}

static struct reading reading_of(const struct exact_sampler *sampler, const char *name,
                                 const char *unit, double value)
{
    return (struct reading){.name = name,
                            .unit = unit,
                            .meter = sampler->kind->name,
                            .exact = true,
                            .status = sampler->readable ? METRIC_OK : METRIC_MISSING,
                            .reason = sampler->problem.message,
                            .value = value};
}

/* A function that was renamed must not pass for one that is no longer called. */
static struct reading count_calls_to(const struct exact_sampler *sampler,
                                     const struct custom_metric *metric)
{
    const struct profile *run = &sampler->run;
    struct reading reading =
        reading_of(sampler, metric->name, metric->unit ? metric->unit : UNIT_COUNT, 0);
    reading.scope = metric->pattern;
    reading.higher_is_better = metric->higher_is_better;
    AUTO_FREE bool *matches = alloc_zeroed(run->function_count, sizeof *matches);
    bool any = false;
    for (size_t i = 0; i < run->function_count; i++) {
        const char *name = run->functions[i].name;
        matches[i] = string_equal(metric->pattern, name) || !fnmatch(metric->pattern, name, 0);
        any |= matches[i];
    }
    FOR_EACH (node, run->nodes, run->node_count)
        reading.value += matches[node->function] ? (double)node->calls : 0;
    if (sampler->readable && !(any && run->counts_calls)) {
        reading.status = METRIC_MISSING;
        reading.reason = run->counts_calls ? "no function that was seen matches its pattern; "
                                             "`benchreg profile` lists the names"
                                           : "this build does not count calls";
    }
    return reading;
}

static void collect(struct meter *meter, size_t pass, const struct child_outcome *outcome,
                    struct readings *readings)
{
    (void)pass;
    struct exact_sampler *sampler = (struct exact_sampler *)meter;
    const struct exact_method *method = sampler->kind->exact;
    sampler->max_rss = (uint64_t)outcome->report.usage.max_rss_bytes;
    profile_release(&sampler->run);
    FOR_EACH (total, sampler->totals, MOST_EXACT_METRICS)
        *total = 0;
    sampler->readable = sampler->readable && method->read(sampler, &sampler->problem);
    for (size_t i = 0; i < MOST_EXACT_METRICS && method->metrics[i].name; i++)
        if (!isnan(sampler->totals[i]))
            readings_add(readings, reading_of(sampler, method->metrics[i].name,
                                              method->metrics[i].unit, sampler->totals[i]));
    FOR_EACH (metric, sampler->request.metrics, sampler->request.metric_count)
        if (metric->source == CUSTOM_CALLS)
            readings_add(readings, count_calls_to(sampler, metric));
}

static bool take_profile(struct sampler *base, struct profile *profile, struct error *err)
{
    struct exact_sampler *sampler = (struct exact_sampler *)base;
    if (!sampler->readable)
        return error_set(err, "%s", sampler->problem.message);
    if (profile->source || profile->caveats.count) {
        profile_add(profile, &sampler->run);
    } else {
        *profile = sampler->run;
        sampler->run = (struct profile){0};
    }
    return true;
}

static void close_sampler(struct meter *meter)
{
    struct exact_sampler *sampler = (struct exact_sampler *)meter;
    if (sampler->kind->exact->release)
        sampler->kind->exact->release(sampler);
    profile_release(&sampler->run);
    string_list_release(&sampler->env);
    FREE_EACH(sampler->folder, sampler->cwd, sampler->program, sampler);
}

struct sampler *exact_open(const struct sampler_kind *kind, const struct sampler_request *request,
                           struct error *err)
{
    static const struct meter_ops ops = {
        .adjust = adjust, .attach = attach, .collect = collect, .close = close_sampler};
    if (!exact_check(kind, request, err))
        return NULL;
    struct exact_sampler *sampler = alloc_zeroed(1, kind->exact->size);
    sampler->sampler = (struct sampler){
        .meter = {&ops, 1}, .take_profile = take_profile, .advise = kind->exact->advise};
    sampler->kind = kind;
    sampler->event = find_event(kind, request->event, err);
    sampler->request = *request;
    sampler->folder = path_join(request->folder, "run");
    return &sampler->sampler;
}
