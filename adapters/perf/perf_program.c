#include "adapters/perf/perf_program.h"

#include <ctype.h>
#include <string.h>

#include "adapters/os/files.h"
#include "adapters/os/launcher.h"
#include "adapters/perf/perf_output.h"

enum { TIMEOUT_S = 60, MOST_OUTPUT_BYTES = 16 << 20, LONGEST_COMPLAINT = 200 };

char *perf_program_find(void)
{
    return path_find_program("perf", getenv("PATH"), NULL);
}

bool perf_program_run(const struct string_list *argv, struct child_outcome *outcome,
                      struct error *err)
{
    AUTO(string_list) env = {0};
    environment_inherit(&env);
    string_list_assign(&env, "LC_ALL", "C");
    /* It picks perf's tables, and so must be as in the measured runs, which inherit it. */
    const char *cpu = getenv("PERF_CPUID");
    if (cpu)
        string_list_assign(&env, "PERF_CPUID", cpu);
    struct child_spec spec = {argv, &env, .capture_limit = MOST_OUTPUT_BYTES,
                              .timeout_s = TIMEOUT_S};
    if (!child_run(&spec, outcome, err))
        return false;
    if (child_exited_with(outcome, 0))
        return true;
    AUTO_FREE char *end = child_describe_end(&spec, outcome);
    const char *complaint = text_string(&outcome->err);
    if (string_starts_with(complaint, "Error:"))
        complaint += strlen("Error:");
    complaint += strspn(complaint, " \n");
    int length = 0;
    while (length < LONGEST_COMPLAINT && isprint((unsigned char)complaint[length]))
        length++;
    return error_set(err, "`perf %s` %s%s%.*s", argv->items[1], end, length ? ": " : "", length,
                     complaint);
}

bool perf_program_encode(struct event *event, const char *name, const struct pmus *pmus)
{
    AUTO_FREE char *perf = pmus->core_type_count ? perf_program_find() : NULL;
    if (!perf || !isalnum((unsigned char)*name) || strstr(name, "::"))
        return false;
    AUTO_FREE char *spelling = alloc_string(name);
    for (char *at = spelling; *at; at++) {
        if (*at == ':') /* libpfm4's EVENT:UMASK */
            *at = '.';
        if (!isalnum((unsigned char)*at) && !strchr("_.-", *at))
            return false;
    }
    AUTO(string_list) argv = {0};
    const char *const words[] = {perf, "stat", "-vv", "-e", spelling, "--", "true"};
    FOR_EACH (word, words, COUNT_OF(words))
        string_list_add(&argv, *word);
    /* It shows the code before it tries it. Whether this user may count that is found out later. */
    AUTO(child_outcome) outcome = {0};
    struct error ignored;
    perf_program_run(&argv, &outcome, &ignored);
    for (size_t i = 0; i < pmus->core_type_count; i++)
        if (perf_output_code(text_string(&outcome.err), pmus->items[i].type, &event->codes[i]))
            event->core_types |= 1u << i;
    event->on_cpu_pmu = event->core_types;
    return event->on_cpu_pmu;
}
