#include "harness/cli/config_file.h"
#include "harness/cli/subcommand.h"
#include "harness/report/result/wording.h"

static bool check(struct invocation *invocation, struct error *err)
{
    if (!invocation_locate(invocation, err) ||
        !config_file_load(invocation, operand(invocation, 0), err))
        return false;
    if (!counter_plans_init(&invocation->plans, &invocation->config, err))
        return error_prefix(err, "%s", invocation->config_path);
    const struct config *config = &invocation->config;
    AUTO(text) out = {0};
    struct page page = output_page(invocation, &out);
    AUTO_FREE char *suite = suite_without_variant(config->name);
    alloc_replace(&suite, wording_suite(suite, page.project));
    page_heading(&page, TONE_GOOD, "%s is valid: the suite %s has %zu benchmark%s",
                 invocation->config_path, suite, config->benchmark_count,
                 config->benchmark_count == 1 ? "" : "s");
    FOR_EACH (benchmark, config->benchmarks, config->benchmark_count)
        page_item(&page, TONE_PLAIN, "%s: %s", benchmark->name, benchmark->command.text);
    if (config->variants.count)
        page_heading(&page, TONE_STRONG, "Its variants, of which the first is the default:");
    FOR_EACH (variant, config->variants.items, config->variants.count)
        page_item(&page, TONE_PLAIN, "%s", variant->name);
    return options_has(&invocation->options, "quiet") || output_print(&out, err);
}

static const struct flag flags[] = {SHARED_FLAGS("config", "variant", "filter", STORE_FLAGS)};

const struct subcommand check_subcommand = {
    .syntax = {"check", .flags = flags},
    .operands = "[CONFIG]",
    .most_operands = 1,
    .summary = "Validate a config, and list its benchmarks and variants",
    .details = "Nothing is built or run.\n",
    .examples = "  benchreg check\n"
                "  benchreg check configs/dmd.yaml\n",
    .run = check,
};
