#include "adapters/perf/event_libpfm.h"

#include <perfmon/pfmlib_perf_event.h>
#include <stdlib.h>
#include <string.h>

/* The variable lets PMU::EVENT be looked up for other CPUs. It must not reach a child. */
static bool start(void)
{
    static const char other_cpus[] = "LIBPFM_ENCODE_INACTIVE";
    bool was_set = getenv(other_cpus);
    setenv(other_cpus, "1", false);
    bool started = pfm_initialize() == PFM_SUCCESS;
    if (!was_set)
        unsetenv(other_cpus);
    return started;
}

static bool describe_pmu(pfm_pmu_t pmu, pfm_pmu_info_t *info)
{
    *info = (pfm_pmu_info_t){.size = sizeof *info};
    return pfm_get_pmu_info(pmu, info) == PFM_SUCCESS;
}

static bool describe_event(int index, pfm_event_info_t *info)
{
    *info = (pfm_event_info_t){.size = sizeof *info};
    return pfm_get_event_info(index, PFM_OS_NONE, info) == PFM_SUCCESS;
}

static bool is_present(int event_index)
{
    pfm_event_info_t event;
    pfm_pmu_info_t pmu;
    return describe_event(event_index, &event) && describe_pmu(event.pmu, &pmu) && pmu.is_present;
}

static bool known_on_other_cpu(const char *name)
{
    pfm_pmu_info_t info;
    for (pfm_pmu_t pmu = PFM_PMU_NONE; pmu < PFM_PMU_MAX; pmu++) {
        if (!describe_pmu(pmu, &info) || info.is_present || info.type != PFM_PMU_TYPE_CORE)
            continue;
        AUTO_FREE char *qualified = alloc_format("%s::%s", info.name, name);
        if (pfm_find_event(qualified) >= 0)
            return true;
    }
    return false;
}

enum libpfm_answer libpfm_encode(const char *name, struct perf_code *code,
                                 enum privilege *privilege, struct error *err)
{
    if (!start())
        return LIBPFM_UNKNOWN;
    struct perf_event_attr attr = {.size = sizeof attr};
    pfm_perf_encode_arg_t request = {.attr = &attr, .size = sizeof request};
    int status = pfm_get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT, &request);
    if (status != PFM_SUCCESS) {
        int index = pfm_find_event(name);
        if (index >= 0 ? !is_present(index) : known_on_other_cpu(name))
            return LIBPFM_OTHER_CPU;
        error_set(err, "libpfm4 refuses the event '%s': %s", name, pfm_strerror(status));
        return status == PFM_ERR_NOTFOUND ? LIBPFM_UNKNOWN : LIBPFM_MISUSED;
    }
    if (!is_present(request.idx))
        return LIBPFM_OTHER_CPU;
    *code = (struct perf_code){attr.type, {attr.config, attr.config1, attr.config2}};
    if (attr.exclude_user != attr.exclude_kernel)
        *privilege = attr.exclude_user ? PRIVILEGE_KERNEL : PRIVILEGE_USER;
    return LIBPFM_ENCODED;
}

bool libpfm_knows_this_cpu(void)
{
    pfm_pmu_info_t info;
    /* Any Intel CPU has the few architectural events. */
    for (pfm_pmu_t pmu = start() ? PFM_PMU_NONE : PFM_PMU_MAX; pmu < PFM_PMU_MAX; pmu++)
        if (describe_pmu(pmu, &info) && info.is_present && info.type == PFM_PMU_TYPE_CORE &&
            pmu != PFM_PMU_INTEL_X86_ARCH)
            return true;
    return false;
}

static void add_event_names(const pfm_event_info_t *event, struct string_list *names)
{
    size_t before = names->count;
    for (int i = 0; i < event->nattrs; i++) {
        pfm_event_attr_info_t attribute = {.size = sizeof attribute};
        if (pfm_get_event_attr_info(event->idx, i, PFM_OS_NONE, &attribute) == PFM_SUCCESS &&
            attribute.type == PFM_ATTR_UMASK)
            string_list_printf(names, "%s:%s", event->name, attribute.name);
    }
    if (names->count == before)
        string_list_add(names, event->name);
}

void libpfm_event_names(struct string_list *names)
{
    if (!start())
        return;
    pfm_pmu_info_t info;
    pfm_event_info_t event;
    for (pfm_pmu_t pmu = PFM_PMU_NONE; pmu < PFM_PMU_MAX; pmu++) {
        if (!describe_pmu(pmu, &info) || !info.is_present || info.type != PFM_PMU_TYPE_CORE)
            continue;
        for (int i = info.first_event; i >= 0 && describe_event(i, &event);
             i = pfm_get_event_next(i))
            add_event_names(&event, names);
    }
}
