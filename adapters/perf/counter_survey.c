#include "adapters/perf/counter_survey.h"

#include <fnmatch.h>
#include <linux/perf_event.h>
#include <stdlib.h>

#include "adapters/perf/counter_plan.h"
#include "adapters/perf/counter_probe.h"
#include "adapters/perf/event_libpfm.h"

void counter_access_init(struct counter_access *access, const char *system_root,
                         const struct perf_kernel *kernel)
{
    *access = (struct counter_access){0};
    struct counter_request request = {.system_root = system_root, .kernel = kernel};
    struct error impossible; /* the default events have no wrong name */
    struct counter_plan *plan = counter_plan_new(&request, &impossible);
    const struct counter_host *host = &plan->host;
    FOR_EACH (pmu, host->pmus.items, host->pmus.core_type_count)
        string_list_add(&access->cpu_pmus, pmu->name);
    access->paranoid_known = host->paranoid_known;
    access->paranoid = host->paranoid;
    access->software = !host->forbidden;
    access->kernel = !host->user_only;
    access->instructions = counter_plan_counts(plan, METRIC_INSTRUCTIONS);
    access->hardware = access->instructions || counter_plan_counts(plan, "cycles");
    string_list_extend(&access->advice, &plan->advice);
    counter_plan_free(plan);
}

void counter_access_release(struct counter_access *access)
{
    string_list_release(&access->cpu_pmus);
    string_list_release(&access->advice);
}

static void list_family(enum event_family family, const struct pmus *pmus,
                        struct string_list *names)
{
    static const uint32_t generic_types[] = {
        [FAMILY_SOFTWARE] = PERF_TYPE_SOFTWARE,
        [FAMILY_HARDWARE] = PERF_TYPE_HARDWARE,
        [FAMILY_CACHE] = PERF_TYPE_HW_CACHE,
    };
    if (family == FAMILY_LIBPFM) {
        libpfm_event_names(names);
    } else if (family == FAMILY_SYSFS) {
        FOR_EACH (pmu, pmus->items, pmus->count) {
            AUTO(string_list) own = {0};
            pmu_event_names(pmu, &own);
            FOR_EACH (name, own.items, own.count)
                string_list_printf(names, "%s/%s/", pmu->name, *name);
        }
    } else {
        generic_event_names(generic_types[family], false, names);
    }
}

static bool matches(const char *name, const struct string_list *globs)
{
    FOR_EACH (glob, globs->items, globs->count)
        if (fnmatch(*glob, name, FNM_CASEFOLD) == 0)
            return true;
    return globs->count == 0;
}

static void survey_event(struct event_survey *survey, const struct counter_host *host,
                         enum event_family family, const char *name)
{
    AUTO(events) events = {0};
    struct error incomplete; /* some of libpfm4's events need a second unit mask */
    if (!events_parse(&events, name, &host->pmus, &incomplete) || events.count != 1)
        return;
    struct event *event = &events.items[0];
    probe_event(host, event, true);
    enum counter_error error = event->source == SOURCE_NONE ? event->error : COUNTER_ERROR_NONE;
    if (event->source == SOURCE_COUNTER && event->on_cpu_pmu)
        error = probe_pass(host, &events, 0);
    *ARRAY_PUSH(survey->items, survey->count) = (struct surveyed_event){
        .name = alloc_string(name),
        .family = family,
        .reason = counter_error_reason(error),
        .user_only = event->source == SOURCE_COUNTER && event->error == COUNTER_ERROR_USER_ONLY,
        .from_rusage = event->source == SOURCE_RUSAGE,
    };
}

void event_survey_init(struct event_survey *survey, const struct string_list *globs,
                       const char *system_root, const struct perf_kernel *kernel)
{
    *survey = (struct event_survey){0};
    AUTO(counter_host) host = {0};
    counter_host_init(&host, system_root, kernel);
    probe_pmu(&host);
    for (enum event_family family = 0; family < FAMILY_COUNT; family++) {
        AUTO(string_list) names = {0};
        list_family(family, &host.pmus, &names);
        FOR_EACH (name, names.items, names.count)
            if (matches(*name, globs))
                survey_event(survey, &host, family, *name);
    }
}

void event_survey_release(struct event_survey *survey)
{
    FOR_EACH (event, survey->items, survey->count)
        free(event->name);
    free(survey->items);
    *survey = (struct event_survey){0};
}
