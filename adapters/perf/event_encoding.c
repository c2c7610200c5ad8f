#include "adapters/perf/event_encoding.h"

#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "adapters/perf/event_libpfm.h"
#include "adapters/perf/perf_program.h"
#include "core/base/suggestion.h"
#include "core/base/text.h"

/* One config may serve several machines, so names that sysfs has elsewhere are right here too. */
static const char events_elsewhere[] =
    " sw_incr l1i_cache_refill l1i_tlb_refill l1d_cache_refill l1d_cache l1d_tlb_refill ld_retired"
    " st_retired inst_retired exc_taken exc_return cid_write_retired pc_write_retired"
    " br_immed_retired br_return_retired unaligned_ldst_retired br_mis_pred cpu_cycles br_pred"
    " mem_access l1i_cache l1d_cache_wb l2d_cache l2d_cache_refill l2d_cache_wb bus_access"
    " memory_error inst_spec ttbr_write_retired bus_cycles l1d_cache_allocate l2d_cache_allocate"
    " br_retired br_mis_pred_retired stall_frontend stall_backend l1d_tlb l1i_tlb l2i_cache"
    " l2i_cache_refill l3d_cache_allocate l3d_cache_refill l3d_cache l3d_cache_wb l2d_tlb_refill"
    " l2i_tlb_refill l2d_tlb l2i_tlb remote_access ll_cache ll_cache_miss dtlb_walk itlb_walk"
    " ll_cache_rd ll_cache_miss_rd op_retired op_spec stall stall_slot_backend stall_slot_frontend"
    " stall_slot slots mem-loads mem-stores topdown-retiring topdown-bad-spec topdown-fe-bound"
    " topdown-be-bound topdown-heavy-ops topdown-br-mispredict topdown-fetch-lat "
    "topdown-mem-bound ";
static const char *const pmus_elsewhere[] = {"cpu",          "cpu_core", "cpu_atom",
                                             "cpu_lowpower", "msr",      "power"};

static bool is_event_elsewhere(const char *name)
{
    AUTO_FREE char *word = alloc_format(" %s ", name);
    return strcasestr(events_elsewhere, word);
}

static bool is_pmu_elsewhere(const char *name)
{
    FOR_EACH (known, pmus_elsewhere, COUNT_OF(pmus_elsewhere))
        if (string_equal(name, *known))
            return true;
    return string_starts_with(name, "armv") || string_starts_with(name, "uncore_");
}

static bool mark_absent(struct event *event, const struct pmus *pmus)
{
    event->error = pmus->core_type_count ? COUNTER_ERROR_NO_SUCH_EVENT : COUNTER_ERROR_NO_PMU;
    return true;
}

static void set_code(struct event *event, size_t core_type, struct perf_code code)
{
    event->codes[core_type] = code;
    event->core_types |= 1u << core_type;
}

static bool encode_sysfs_name(const struct pmu *pmu, const char *name, struct perf_code *code)
{
    struct error ignored;
    *code = (struct perf_code){.type = pmu->type};
    return name && pmu_has_event(pmu, name) && pmu_encode_term(pmu, name, code, &ignored);
}

/* With several types of core, the top of `config` chooses the PMU. Arm kernels before 6.6 do not
 * know that, so there the event's name in sysfs comes first. */
static struct perf_code generic_code(const struct generic_event *generic, const struct pmus *pmus,
                                     size_t core_type)
{
    struct perf_code code = {generic->type, {generic->config}};
    if (pmus->core_type_count < 2)
        return code;
    const struct pmu *pmu = &pmus->items[core_type];
    code.config[0] |= (uint64_t)pmu->type << PERF_PMU_TYPE_SHIFT;
    struct perf_code named;
    return encode_sysfs_name(pmu, generic->arm_name, &named) ? named : code;
}

static bool encode_generic(struct event *event, const char *name, const struct pmus *pmus)
{
    if (!generic_event_find(name, &event->generic))
        return false;
    event->on_cpu_pmu = event->generic.type != PERF_TYPE_SOFTWARE;
    if (!event->on_cpu_pmu)
        set_code(event, 0, (struct perf_code){event->generic.type, {event->generic.config}});
    /* With no PMU in sysfs it is still worth asking the kernel: /sys may not be mounted. */
    for (size_t i = 0; event->on_cpu_pmu && i < MAX(pmus->core_type_count, 1); i++)
        set_code(event, i, generic_code(&event->generic, pmus, i));
    return true;
}

static bool parse_raw(const char *name, uint64_t *config)
{
    if (*name != 'r' && *name != 'R')
        return false;
    const char *digits = name + (strncasecmp(name + 1, "0x", 2) == 0 ? 3 : 1);
    size_t length = strspn(digits, "0123456789abcdefABCDEF");
    *config = strtoull(digits, NULL, 16);
    return length > 0 && !digits[length] && length - strspn(digits, "0") <= 16;
}

static bool encode_raw(struct event *event, const char *name, const struct pmus *pmus)
{
    struct perf_code code = {.type = PERF_TYPE_RAW};
    if (!parse_raw(name, &code.config[0]))
        return false;
    event->on_cpu_pmu = true;
    for (size_t i = 0; i < MAX(pmus->core_type_count, 1); i++) {
        if (pmus->core_type_count > 1)
            code.type = pmus->items[i].type;
        set_code(event, i, code);
    }
    return true;
}

static bool encode_bare_sysfs_name(struct event *event, const char *name, const struct pmus *pmus)
{
    struct perf_code code;
    for (size_t i = 0; i < pmus->count && (i < pmus->core_type_count || !event->core_types); i++) {
        if (!encode_sysfs_name(&pmus->items[i], name, &code))
            continue;
        event->on_cpu_pmu = i < pmus->core_type_count;
        event->scale = pmu_event_scale(&pmus->items[i], name);
        set_code(event, event->on_cpu_pmu ? i : 0, code);
        if (!event->on_cpu_pmu && pmu_is_system_wide(&pmus->items[i]))
            event->error = COUNTER_ERROR_SYSTEM_WIDE;
    }
    return event->core_types != 0;
}

static bool encode_absent_pmu(struct event *event, const char *pmu_name, const struct pmus *pmus,
                              struct error *err)
{
    struct suggestion suggestion = {.typed = pmu_name};
    FOR_EACH (pmu, pmus->items, pmus->count)
        suggestion_offer(&suggestion, pmu->name);
    FOR_EACH (known, pmus_elsewhere, COUNT_OF(pmus_elsewhere))
        suggestion_offer(&suggestion, *known);
    if (is_pmu_elsewhere(pmu_name) || !suggestion.best)
        return mark_absent(event, pmus);
    error_set(err, "there is no PMU '%s'", pmu_name);
    suggestion_explain(&suggestion, err);
    return false;
}

static bool encode_term(struct event *event, const char *term, const struct pmu *pmu,
                        const struct pmus *pmus, struct perf_code *code, struct error *err)
{
    struct generic_event generic;
    if (pmu_has_event(pmu, term)) {
        event->scale = pmu_event_scale(pmu, term);
    } else if (parse_raw(term, &code->config[0])) {
        return true;
    } else if (is_event_elsewhere(term)) {
        return mark_absent(event, pmus);
    } else if (event->on_cpu_pmu && generic_event_find(term, &generic) &&
               generic.type != PERF_TYPE_SOFTWARE) {
        *code = generic_code(&generic, pmus, (size_t)(pmu - pmus->items));
        return true;
    }
    return pmu_encode_term(pmu, term, code, err);
}

/* PMU/TERM,TERM/ */
static bool encode_terms(struct event *event, const char *name, const struct pmus *pmus,
                         struct error *err)
{
    AUTO(string_list) parts = {0};
    string_list_split(&parts, name, strlen(name), '/');
    if (parts.count != 2 || *name == '/' || !string_ends_with(name, "/"))
        return error_set(err,
                         "the event '%s' is incomplete; write PMU/EVENT/ or "
                         "PMU/FIELD=NUMBER,.../, with both slashes",
                         name);
    const struct pmu *pmu = pmus_find(pmus, parts.items[0]);
    size_t index = pmu ? (size_t)(pmu - pmus->items) : pmus->count;
    event->on_cpu_pmu = index < pmus->core_type_count;
    event->names_its_pmu = true;

    struct perf_code code = {.type = pmu ? pmu->type : 0};
    char *rest = NULL;
    for (char *term = strtok_r(parts.items[1], ", \t", &rest); term;
         term = strtok_r(NULL, ", \t", &rest)) {
        if (string_starts_with(term, "name=") && term[strlen("name=")])
            alloc_replace(&event->name, alloc_string(term + strlen("name=")));
        else if (pmu && !encode_term(event, term, pmu, pmus, &code, err))
            return error_prefix(err, "the event '%s'", name);
    }
    if (!pmu)
        return encode_absent_pmu(event, parts.items[0], pmus, err);
    set_code(event, event->on_cpu_pmu ? index : 0, code);
    if (!event->on_cpu_pmu && pmu_is_system_wide(pmu))
        event->error = COUNTER_ERROR_SYSTEM_WIDE;
    return true;
}

/* An Arm PMU takes any code and counts 0 for those it lacks. Of the architecture's common events,
 * though, sysfs lists just those that it has. */
static bool is_missing_arm_event(const struct pmu *pmu, uint64_t config)
{
    enum { COMMON_EVENT_COUNT = 0x40 };
    if (config >= COMMON_EVENT_COUNT || !string_starts_with(pmu->name, "armv") ||
        !pmu_has_event(pmu, "cpu_cycles"))
        return false;
    AUTO(string_list) names = {0};
    pmu_event_names(pmu, &names);
    struct perf_code code;
    FOR_EACH (name, names.items, names.count)
        if (encode_sysfs_name(pmu, *name, &code) && code.config[0] == config)
            return false;
    return true;
}

/* libpfm4 names the PMU by its type where it can. Else the first to accept the code gets it. */
static void set_libpfm_code(struct event *event, struct perf_code code, const struct pmus *pmus)
{
    size_t core_type = 0;
    event->on_cpu_pmu = code.type == PERF_TYPE_HARDWARE || code.type == PERF_TYPE_HW_CACHE ||
                        code.type == PERF_TYPE_RAW;
    for (size_t i = 0; i < pmus->core_type_count; i++) {
        if (pmus->items[i].type == code.type) {
            event->on_cpu_pmu = true;
            core_type = i;
        }
    }
    set_code(event, core_type, code);
    if (event->on_cpu_pmu && code.type >= PERF_TYPE_RAW && pmus->core_type_count &&
        is_missing_arm_event(&pmus->items[core_type], code.config[0]))
        mark_absent(event, pmus);
}

/* Adds a suggestion, or else where to look, to the error. */
static bool suggest(const char *name, const struct pmus *pmus, struct error *err)
{
    AUTO(string_list) known = {0};
    generic_event_names(PERF_TYPE_HARDWARE, true, &known);
    generic_event_names(PERF_TYPE_SOFTWARE, true, &known);
    generic_event_names(PERF_TYPE_HW_CACHE, true, &known);
    FOR_EACH (pmu, pmus->items, pmus->core_type_count)
        pmu_event_names(pmu, &known);
    libpfm_event_names(&known);
    struct suggestion suggestion = {.typed = name};
    FOR_EACH (candidate, known.items, known.count)
        suggestion_offer(&suggestion, *candidate);
    if (!suggestion_explain(&suggestion, err))
        error_append(err, "; `benchreg events` lists what this machine can count");
    return false;
}

bool event_encode(struct event *event, const char *name, const struct pmus *pmus, struct error *err)
{
    if (strchr(name, '/'))
        return encode_terms(event, name, pmus, err);
    if (encode_generic(event, name, pmus) || encode_raw(event, name, pmus) ||
        encode_bare_sysfs_name(event, name, pmus))
        return true;

    const char *colon = strchrnul(name, ':');
    AUTO_FREE char *stem = alloc_substring(name, (size_t)(colon - name));
    struct generic_event generic;
    uint64_t raw;
    if (generic_event_find(stem, &generic) || parse_raw(stem, &raw))
        return error_set(err, "unknown modifier in '%s'; use :u for user code or :k for the kernel",
                         name);

    struct perf_code code;
    enum libpfm_answer answer = libpfm_encode(name, &code, &event->privilege, err);
    if (answer == LIBPFM_ENCODED) {
        set_libpfm_code(event, code, pmus);
        return true;
    }
    if (perf_program_encode(event, name, pmus))
        return true;
    if (is_event_elsewhere(name))
        return mark_absent(event, pmus);
    bool lacks_table = pmus->core_type_count && !strstr(name, "::") && !libpfm_knows_this_cpu();
    if (answer == LIBPFM_OTHER_CPU) {
        event->error = COUNTER_ERROR_NO_CODE;
        return lacks_table || mark_absent(event, pmus);
    }
    if (answer == LIBPFM_UNKNOWN)
        error_set(err, "unknown event '%s'", name);
    suggest(name, pmus, err);
    return lacks_table &&
           error_append(err, "\n  libpfm4 does not know this CPU. Its vendor's names "
                             "need a newer one, or a perf that lists them "
                             "(" PERF_INSTALL_ADVICE ")");
}
