#include "adapters/perf/pmu.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "adapters/os/files.h"
#include "core/base/suggestion.h"

static const char *const config_words[PERF_CONFIG_WORDS] = {"config", "config1", "config2"};

void pmus_init(struct pmus *pmus, const char *system_root)
{
    *pmus = (struct pmus){0};
    AUTO_FREE char *devices = alloc_format("%s/sys/bus/event_source/devices", system_root);
    AUTO(string_list) names = {0};
    folder_list(devices, &names);
    FOR_EACH (name, names.items, names.count) {
        AUTO_FREE char *type = file_read_value("%s/%s/type", devices, *name);
        if (!type)
            continue;
        struct pmu pmu = {
            .name = alloc_string(*name),
            .folder = path_join(devices, *name),
            .type = (uint32_t)strtoul(type, NULL, 10),
            .cpus = file_read_value("%s/%s/cpus", devices, *name),
        };
        *ARRAY_PUSH(pmus->items, pmus->count) = pmu;
        bool serves_cores = pmu.cpus ? *pmu.cpus != '\0' : string_equal(pmu.name, "cpu");
        if (serves_cores && pmus->core_type_count < CORE_TYPE_LIMIT) {
            pmus->items[pmus->count - 1] = pmus->items[pmus->core_type_count];
            pmus->items[pmus->core_type_count++] = pmu;
        }
    }
}

const struct pmu *pmus_find(const struct pmus *pmus, const char *name)
{
    FOR_EACH (pmu, pmus->items, pmus->count)
        if (strcasecmp(pmu->name, name) == 0)
            return pmu;
    return NULL;
}

void pmus_release(struct pmus *pmus)
{
    FOR_EACH (pmu, pmus->items, pmus->count) {
        free(pmu->name);
        free(pmu->folder);
        free(pmu->cpus);
    }
    free(pmus->items);
    *pmus = (struct pmus){0};
}

/* Users write names in any case; sysfs has them in lower case. A dot would name an event's
 * attribute, or another folder. */
static char *read_entry(const struct pmu *pmu, const char *folder, const char *name,
                        const char *suffix)
{
    if (strpbrk(name, "./"))
        return NULL;
    AUTO_FREE char *lower = alloc_string(name);
    for (char *letter = lower; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return file_read_value("%s/%s/%s%s", pmu->folder, folder, lower, suffix);
}

bool pmu_is_system_wide(const struct pmu *pmu)
{
    AUTO_FREE char *path = path_join(pmu->folder, "cpumask");
    return file_exists(path);
}

static void list_entries(const struct pmu *pmu, const char *folder, struct string_list *names)
{
    AUTO_FREE char *path = path_join(pmu->folder, folder);
    AUTO(string_list) entries = {0};
    folder_list(path, &entries);
    FOR_EACH (entry, entries.items, entries.count)
        if (!strchr(*entry, '.'))
            string_list_add(names, *entry);
}

void pmu_event_names(const struct pmu *pmu, struct string_list *names)
{
    list_entries(pmu, "events", names);
}

bool pmu_has_event(const struct pmu *pmu, const char *name)
{
    AUTO_FREE char *terms = read_entry(pmu, "events", name, "");
    return terms != NULL;
}

double pmu_event_scale(const struct pmu *pmu, const char *name)
{
    AUTO_FREE char *scale = read_entry(pmu, "events", name, ".scale");
    return scale ? strtod(scale, NULL) : 1;
}

/* Spreads `value`, low bits first, over a format such as "config:0-7,32-35". */
static bool place_bits(const char *format, uint64_t value, struct perf_code *code)
{
    uint64_t *word = NULL;
    for (size_t i = 0; i < PERF_CONFIG_WORDS; i++)
        if (string_starts_with(format, config_words[i]) && format[strlen(config_words[i])] == ':')
            word = &code->config[i];
    for (char *at = strchr(format, ':'); word && (*at == ':' || *at == ',');) {
        unsigned long first = strtoul(at + 1, &at, 10);
        unsigned long last = *at == '-' ? strtoul(at + 1, &at, 10) : first;
        for (unsigned long bit = first; bit <= last && bit < 64; bit++, value >>= 1)
            *word = (*word & ~(UINT64_C(1) << bit)) | (value & 1) << bit;
    }
    return value == 0;
}

static bool explain_unknown_term(const struct pmu *pmu, const char *name, struct error *err)
{
    AUTO(string_list) known = {0};
    list_entries(pmu, "format", &known);
    AUTO_FREE char *fields = string_list_join(&known, ", ");
    pmu_event_names(pmu, &known);
    struct suggestion suggestion = {.typed = name};
    FOR_EACH (candidate, known.items, known.count)
        suggestion_offer(&suggestion, *candidate);
    error_set(err, "the PMU %s has no event or field '%s'", pmu->name, name);
    if (!suggestion_explain(&suggestion, err))
        error_append(err, "; `benchreg events` lists its events, and its fields are: %s",
                     *fields ? fields : config_words[0]);
    return false;
}

static bool encode_field(const struct pmu *pmu, const char *term, struct perf_code *code,
                         struct error *err)
{
    const char *equals = strchrnul(term, '=');
    AUTO_FREE char *name = alloc_substring(term, (size_t)(equals - term));
    AUTO_FREE char *format = read_entry(pmu, "format", name, "");
    for (size_t i = 0; !format && i < PERF_CONFIG_WORDS; i++)
        if (string_equal(name, config_words[i]))
            format = alloc_format("%s:0-63", name);
    if (!format)
        return explain_unknown_term(pmu, name, err);

    const char *digits = *equals ? equals + 1 : "1";
    char *end;
    errno = 0;
    uint64_t value = strtoull(digits, &end, strncasecmp(digits, "0x", 2) == 0 ? 16 : 10);
    if (!isdigit((unsigned char)*digits) || *end || errno)
        return error_set(err, "'%s' needs a number, as in %s=0x3c", name, name);
    return place_bits(format, value, code) ||
           error_set(err, "%s does not fit in the field '%s' (%s)", digits, name, format);
}

bool pmu_encode_term(const struct pmu *pmu, const char *term, struct perf_code *code,
                     struct error *err)
{
    AUTO_FREE char *definition = read_entry(pmu, "events", term, "");
    if (!definition)
        return encode_field(pmu, term, code, err);
    AUTO(string_list) fields = {0};
    string_list_split(&fields, definition, strlen(definition), ',');
    FOR_EACH (field, fields.items, fields.count)
        /* "FIELD=?" leaves the value to the user's own terms. */
        if (!string_ends_with(*field, "=?") && !encode_field(pmu, *field, code, err))
            return false;
    return true;
}
