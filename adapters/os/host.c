#include "adapters/os/host.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "adapters/os/digest.h"
#include "adapters/os/files.h"

/* Not BogoMIPS, clock speed, flags or microcode: a reboot or an update changes those. */
static const char *const stable_cpu_fields[] = {
    "processor",       "vendor_id",   "cpu family", "model",        "model name", "stepping",
    "CPU implementer", "CPU variant", "CPU part",   "CPU revision", "uarch",      "cpu",
};

const char *host_root(void)
{
    const char *root = getenv("BENCHREG_SYSTEM_ROOT");
    return root ? root : "";
}

void host_read_fields(const char *root, const char *file, struct string_list *fields)
{
    AUTO_FREE char *content = file_read_value("%s/proc/%s", root, file);
    AUTO(string_list) lines = {0};
    string_list_split(&lines, content, content ? strlen(content) : 0, '\n');
    FOR_EACH (line, lines.items, lines.count) {
        const char *colon = strchr(*line, ':');
        if (!colon)
            continue;
        struct text field = {0};
        text_append_bytes(&field, *line, (size_t)(colon - *line));
        text_trim_end(&field);
        text_printf(&field, "=%s", colon + 1 + strspn(colon + 1, " \t"));
        string_list_add_owned(fields, text_take(&field));
    }
}

/* The runner keeps its settings beside its folder for work, and no variable tells this one. */
static bool is_ephemeral_runner(void)
{
    const char *temporary = getenv("RUNNER_TEMP");
    AUTO_FREE char *settings = temporary ? file_read_value("%s/../../.runner", temporary) : NULL;
    static const char key[] = "\"ephemeral\"";
    const char *at = settings ? strcasestr(settings, key) : NULL;
    at = at ? at + strlen(key) : "";
    return strncasecmp(at + strspn(at, ": \t\""), "true", strlen("true")) == 0;
}

static char *default_name(const char *root, const struct utsname *system)
{
    /* A hosted runner has a new host name for every job, as have a container and an ephemeral one.
     */
    const char *os = getenv("RUNNER_OS");
    const char *architecture = getenv("RUNNER_ARCH");
    if (os && architecture && !string_equal(getenv("RUNNER_ENVIRONMENT"), "self-hosted"))
        return alloc_format("%s-%s", os, architecture);
    AUTO_FREE char *container = os && architecture ? host_container(root) : NULL;
    if (container || (os && architecture && is_ephemeral_runner()))
        return alloc_format("%s-%s-self-hosted", os, architecture);
    if (getenv("GITLAB_CI") && string_equal(getenv("CI_DISPOSABLE_ENVIRONMENT"), "true"))
        return alloc_format("%s-%s", system->sysname, system->machine);
    return alloc_string(system->nodename);
}

void host_describe(const char *root, const char *name, struct machine *machine)
{
    struct utsname system = {0};
    uname(&system);
    AUTO(string_list) fields = {0};
    host_read_fields(root, "cpuinfo", &fields);
    AUTO(string_list) stable = {0};
    string_list_add(&stable, system.machine);
    FOR_EACH (field, fields.items, fields.count)
        FOR_EACH (key, stable_cpu_fields, COUNT_OF(stable_cpu_fields))
            if (string_starts_with(*field, *key) && (*field)[strlen(*key)] == '=')
                string_list_add(&stable, *field);
    string_list_sort_unique(&stable);

    const char *cpu = string_list_value(&fields, "Model"); /* a Raspberry Pi's board */
    if (!cpu)
        cpu = string_list_value(&fields, "model name");
    *machine = (struct machine){
        .name = name ? alloc_string(name) : default_name(root, &system),
        .fingerprint = digest_strings(&stable),
        .cpu = alloc_string(cpu ? cpu : system.machine),
        .system = alloc_format("%s %s %s", system.sysname, system.release, system.machine),
    };
}

/* The number that a file starts with, or -1. */
static double read_number(const char *folder, const char *file)
{
    AUTO_FREE char *content = file_read_value("%s/%s", folder, file);
    if (!content)
        return -1;
    char *end;
    double number = strtod(content, &end);
    return end == content ? -1 : number;
}

/* The least room under the limit of our cgroup or of any above it. */
static double cgroup_room(const char *root, double room)
{
    AUTO_FREE char *groups = file_read_value("%s/proc/self/cgroup", root);
    const char *unified = groups ? strstr(groups, "0::/") : NULL;
    AUTO_FREE char *group = alloc_string(unified ? unified + 3 : "/");
    for (char *end = group + strcspn(group, "\n"); end; end = strrchr(group, '/')) {
        *end = '\0';
        AUTO_FREE char *folder = alloc_format("%s/sys/fs/cgroup%s", root, group);
        double limit = read_number(folder, "memory.max");
        if (limit < 0)
            limit = read_number(folder, "memory/memory.limit_in_bytes");
        /* memory.current includes the page cache, which gives way; "anon" comes first here. */
        AUTO_FREE char *use = file_read_value("%s/memory.stat", folder);
        double used = use && string_starts_with(use, "anon ") ? strtod(use + 5, NULL) : 0;
        if (limit >= 0 && limit - used < room)
            room = limit > used ? limit - used : 0;
    }
    return room;
}

int64_t host_available_memory(const char *root)
{
    AUTO(string_list) fields = {0};
    host_read_fields(root, "meminfo", &fields);
    const char *kib = string_list_value(&fields, "MemAvailable");
    return kib ? (int64_t)cgroup_room(root, strtod(kib, NULL) * 1024) : -1;
}

double host_load(const char *root)
{
    return read_number(root, "proc/loadavg");
}

char *host_governors(const char *root)
{
    AUTO_FREE char *folder = alloc_format("%s/sys/devices/system/cpu/cpufreq", root);
    AUTO(string_list) policies = {0};
    AUTO(string_list) governors = {0};
    folder_list(folder, &policies);
    FOR_EACH (policy, policies.items, policies.count) {
        char *governor = file_read_value("%s/%s/scaling_governor", folder, *policy);
        if (governor)
            string_list_add_owned(&governors, governor);
    }
    string_list_sort_unique(&governors);
    return governors.count ? string_list_join(&governors, ", ") : NULL;
}

char *host_container(const char *root)
{
    static const struct {
        const char *marker;
        const char *kind;
    } markers[] = {
        {"/var/run/secrets/kubernetes.io", "Kubernetes"},
        {"/.dockerenv", "Docker"},
        {"/run/.containerenv", "Podman"},
    };
    FOR_EACH (entry, markers, COUNT_OF(markers)) {
        AUTO_FREE char *path = alloc_format("%s%s", root, entry->marker);
        if (file_exists(path))
            return alloc_string(entry->kind);
    }
    return file_read_value("%s/run/systemd/container", root);
}

int host_cpu_count(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

int host_pick_cpu(const char *root, uint64_t draw)
{
    cpu_set_t allowed;
    CPU_ZERO(&allowed);
    sched_getaffinity(0, sizeof allowed, &allowed);
    AUTO_FREE char *efficient = file_read_value("%s/sys/devices/cpu_atom/cpus", root);
    size_t first_efficient = efficient && *efficient ? strtoul(efficient, NULL, 10) : CPU_SETSIZE;
    int fastest[CPU_SETSIZE];
    size_t count = 0;
    double best = -3;
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!CPU_ISSET(cpu, &allowed))
            continue;
        /* Intel numbers its efficiency cores last; ARM states each core's capacity. */
        AUTO_FREE char *folder = alloc_format("%s/sys/devices/system/cpu/cpu%zu", root, cpu);
        double capacity = cpu >= first_efficient ? -2 : read_number(folder, "cpu_capacity");
        if (capacity > best) {
            best = capacity;
            count = 0;
        }
        if (capacity == best)
            fastest[count++] = (int)cpu;
    }
    return count ? fastest[draw % count] : 0;
}
