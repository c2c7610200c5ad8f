#include "adapters/perf/topdown_model.h"

#include <ctype.h>
#include <math.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

#include "adapters/os/files.h"
#include "adapters/os/host.h"

/* A number from one processor's block of /proc/cpuinfo, or -1. */
static long cpuinfo_number(const struct string_list *block, const char *key)
{
    const char *value = string_list_value(block, key);
    return value ? strtol(value, NULL, 0) : -1;
}

static void read_cpuinfo_block(const char *system_root, long cpu, struct string_list *block)
{
    AUTO(string_list) fields = {0};
    host_read_fields(system_root, "cpuinfo", &fields);
    long current = cpu;
    FOR_EACH (field, fields.items, fields.count) {
        if (string_starts_with(*field, "processor="))
            current = strtol(*field + strlen("processor="), NULL, 10);
        if (current == cpu)
            string_list_add(block, *field);
    }
}

char *cpu_identity(const char *system_root, const struct pmu *pmu)
{
    AUTO(string_list) block = {0};
    read_cpuinfo_block(system_root, pmu->cpus ? strtol(pmu->cpus, NULL, 10) : 0, &block);
    if (string_list_value(&block, "CPU part"))
        return alloc_format("arm-%lx-%lx-r%ldp%ld", cpuinfo_number(&block, "CPU implementer"),
                            cpuinfo_number(&block, "CPU part"),
                            cpuinfo_number(&block, "CPU variant"),
                            cpuinfo_number(&block, "CPU revision"));
    const char *vendor = string_list_value(&block, "vendor_id");
    if (!vendor)
        return alloc_string("unknown");
    /* A hybrid CPU's small cores report the same model as its large ones. */
    bool small = string_starts_with(pmu->name, "cpu_") && !string_equal(pmu->name, "cpu_core");
    AUTO_FREE char *smt = file_read_value("%s/sys/devices/system/cpu/smt/active", system_root);
    return alloc_format("%s-%ld-%02lX%s", vendor, cpuinfo_number(&block, "cpu family"),
                        cpuinfo_number(&block, "model"),
                        small                    ? "-atom"
                        : string_equal(smt, "1") ? "-smt"
                                                 : "");
}

static bool matches_whole(const char *expression, const char *string)
{
    AUTO_FREE char *anchored = alloc_format("^(%s)$", expression);
    regex_t compiled;
    if (regcomp(&compiled, anchored, REG_EXTENDED | REG_NOSUB) != 0)
        return false;
    bool matches = regexec(&compiled, string, 0, NULL, 0) == 0;
    regfree(&compiled);
    return matches;
}

const struct topdown_model *topdown_model_find(const char *identity, const struct pmu *pmu)
{
    FOR_EACH (model, topdown_models, topdown_model_count)
        if (matches_whole(model->cpus, identity) &&
            (!model->sysfs_event || pmu_has_event(pmu, model->sysfs_event)))
            return model;
    return NULL;
}

static const struct topdown_term *find_term(const struct topdown_model *model, const char *name,
                                            size_t length)
{
    for (const struct topdown_term *const *table = model->tables; *table; table++)
        for (const struct topdown_term *term = *table; term->name; term++)
            if (strncmp(term->name, name, length) == 0 && !term->name[length])
                return term;
    return NULL;
}

const struct topdown_term *topdown_term_find(const struct topdown_model *model, const char *name)
{
    return find_term(model, name, strlen(name));
}

struct evaluation {
    const struct topdown_model *model;
    topdown_rate_fn *rate_of;
    void *context;
    bool incomplete;
};

static double evaluate_sum(struct evaluation *evaluation, const char **at);

static bool take(const char **at, char symbol)
{
    *at += strspn(*at, " ");
    bool found = **at == symbol;
    *at += found;
    return found;
}

static bool is_node(const struct topdown_term *term)
{
    FOR_EACH (node, topdown_nodes, topdown_node_count)
        if (string_equal(node->name + strlen(TOPDOWN_PREFIX), term->name))
            return true;
    return false;
}

static double evaluate_term(struct evaluation *evaluation, const struct topdown_term *term)
{
    if (!term) {
        evaluation->incomplete = true;
        return NAN;
    }
    if (!term->formula)
        return evaluation->rate_of(term, evaluation->context);
    const char *at = term->formula;
    double value = evaluate_sum(evaluation, &at);
    evaluation->incomplete |= *at != '\0';
    if (!isfinite(value))
        return NAN;
    /* The formulas are estimates, and can stray a little past either end. */
    return is_node(term) ? fmin(fmax(value, 0), 1) : value;
}

static double evaluate_factor(struct evaluation *evaluation, const char **at)
{
    if (take(at, '(')) {
        double value = evaluate_sum(evaluation, at);
        evaluation->incomplete |= !take(at, ')');
        return value;
    }
    const char *start = *at;
    while (isalnum((unsigned char)**at) || **at == '_' || **at == '.')
        ++*at;
    if (isdigit((unsigned char)*start))
        return strtod(start, NULL);
    return evaluate_term(evaluation, find_term(evaluation->model, start, (size_t)(*at - start)));
}

static double evaluate_product(struct evaluation *evaluation, const char **at)
{
    double value = evaluate_factor(evaluation, at);
    for (;;) {
        if (take(at, '*'))
            value *= evaluate_factor(evaluation, at);
        else if (take(at, '/'))
            value /= evaluate_factor(evaluation, at);
        else
            return value;
    }
}

static double evaluate_sum(struct evaluation *evaluation, const char **at)
{
    double value = evaluate_product(evaluation, at);
    for (;;) {
        if (take(at, '+'))
            value += evaluate_product(evaluation, at);
        else if (take(at, '-'))
            value -= evaluate_product(evaluation, at);
        else
            return value;
    }
}

bool topdown_evaluate(const struct topdown_model *model, const struct topdown_node *node,
                      topdown_rate_fn *rate_of, void *context, double *fraction)
{
    struct evaluation evaluation = {model, rate_of, context, false};
    *fraction =
        evaluate_term(&evaluation, topdown_term_find(model, node->name + strlen(TOPDOWN_PREFIX)));
    return !evaluation.incomplete;
}
