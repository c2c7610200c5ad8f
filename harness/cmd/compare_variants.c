#include "harness/cmd/compare_variants.h"

#include <string.h>

#include "harness/cli/config_file.h"
#include "harness/history/acceptances.h"
#include "harness/judge/gate.h"
#include "harness/revisions/revisions.h"

struct variant_configs {
    struct config items[MOST_SIDES];
};

static void variant_configs_release(struct variant_configs *configs)
{
    FOR_EACH (config, configs->items, MOST_SIDES)
        config_release(config);
}

bool compare_variants_list(const struct invocation *invocation, struct string_list *names,
                           struct error *err)
{
    const struct config *config = &invocation->config;
    if (config->variants.count < 2)
        return error_set(err, "--variants needs two or more under 'variants' in %s",
                         invocation->config_path);
    AUTO_FREE char *asked = string_list_join(options_values(&invocation->options, "variants"), ",");
    if (string_equal(asked, ALL_VARIANTS)) {
        FOR_EACH (variant, config->variants.items, config->variants.count)
            string_list_add(names, variant->name);
    } else {
        for (char *rest = asked, *name; (name = strsep(&rest, ", "));) {
            if (!*name)
                continue;
            if (!config_require_variant(config, name, err))
                return error_prefix(err, "--variants");
            if (string_list_contains(names, name))
                return error_set(err, "--variants names %s twice; name each once", name);
            string_list_add(names, name);
        }
    }
    return (names->count >= 2 && names->count <= MOST_SIDES) ||
           error_set(err,
                     "from 2 to %d variants can be compared; name them, as in --variants=%s,%s",
                     MOST_SIDES, config->variants.items[0].name, config->variants.items[1].name);
}

/* The first variant is no older than the others, so its failure is not one that they repair. */
static void judge_against_first(const struct config *config, struct runs *runs, struct run *head,
                                struct comparisons *comparisons)
{
    const struct run *first = runs->items;
    AUTO(comparisons) all = {0};
    sitting_judge(config, first, head, runs->count - 1, &all);
    size_t hint = 0;
    FOR_EACH (each, all.items, all.count) {
        const struct benchmark *base = run_benchmark(first, each->benchmark, hint);
        hint = base ? (size_t)(base - first->benchmarks) : hint;
        if (base && base->failure && each->verdict != VERDICT_FAILED)
            continue;
        *ARRAY_PUSH(comparisons->items, comparisons->count) = *each;
        *each = (struct comparison){0};
    }
    FOR_EACH (base, first->benchmarks, first->benchmark_count) {
        const struct benchmark *own =
            run_benchmark(head, base->name, (size_t)(base - first->benchmarks));
        if (!base->failure || !own || own->failure)
            continue;
        struct comparison *row = gate_declare_whole(base, VERDICT_FAILED, comparisons);
        row->side = alloc_string(head->side);
        alloc_replace(&row->note,
                      alloc_format("in the first variant, %s: %s", first->side, base->failure));
    }
}

bool compare_variants(struct invocation *invocation, const struct revision *revision,
                      struct result *result, struct error *err)
{
    const struct options *options = &invocation->options;
    AUTO(string_list) names = {0};
    if (!config_file_load(invocation, NULL, err) || !compare_variants_list(invocation, &names, err))
        return false;
    AUTO(variant_configs) configs = {0};
    struct revision_request request = {
        &invocation->config, invocation->repository, .side_count = names.count,
        .rebuild = options_has(options, "rebuild"), .variants = configs.items};
    for (size_t i = 0; i < names.count; i++) {
        if (!config_file_parse_variant(invocation, names.items[i], &configs.items[i], err) ||
            !options_apply(options, &configs.items[i], err))
            return false;
        request.sides[i] = (struct revision_side){revision, names.items[i]};
    }
    AUTO(built_sides) built = {0};
    bool measured = invocation_prepare_measuring(invocation, err) &&
                    invocation_open_store(invocation, STORE_WRITE, err) &&
                    config_file_remember(invocation, err) &&
                    revisions_build(&invocation->context, &request, &built, err) &&
                    sitting_measure(&invocation->context, &built.sitting, &result->runs, err);
    /* What was accepted of a commit says nothing of its variants. */
    struct acceptance_sources flags_only = {.flags = options_values(options, "accept"),
                                            .observer = invocation_observer(invocation)};
    for (size_t i = 1; i < result->runs.count; i++) {
        struct run *head = &result->runs.items[i];
        struct comparisons own = {0};
        judge_against_first(&invocation->config, &result->runs, head, &own);
        measured = measured && acceptances_apply(&flags_only, NULL, head, &own, err);
        comparisons_take(&result->comparisons, &own);
    }
    if (measured)
        explain_sitting(&invocation->context, &built.sitting, &invocation->explain, result);
    return measured;
}
