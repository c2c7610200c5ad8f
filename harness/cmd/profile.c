#include <limits.h>

#include "harness/cmd/output.h"
#include "harness/cmd/profile_source.h"
#include "harness/cmd/sampling_flags.h"
#include "harness/cmd/subcommand.h"
#include "harness/report/profile_view.h"

enum { TABLE_ROWS = 25 };

static bool profile(struct invocation *invocation, struct error *err)
{
    const struct options *options = &invocation->options;
    const struct profile_writer *format =
        profile_writer_choose(options_value(options, FLAG_FORMAT), output_path(invocation), err);
    int limit = TABLE_ROWS;
    AUTO(profile) found = {0};
    AUTO_FREE char *title = NULL;
    if (!format || !flag_integer(options, FLAG_TOP, 0, INT_MAX, &limit, err) ||
        !profile_source_get(invocation, &found, &title, err))
        return false;
    if (invocation->status == STATUS_FAILED && !found.node_count)
        return true;
    AUTO(text) out = {0};
    struct page page = output_page(invocation, &out);
    page.markdown = format->markdown;
    format->write(&page, &(struct profile_view){&found, title, (size_t)limit, false});
    return output_write(invocation, &out, err);
}

const struct subcommand profile_subcommand = {
    .syntax = {"profile",
               .groups = FLAGS_CONFIG | FLAGS_HOOKS | FLAGS_REPORT | FLAGS_SAMPLE | FLAGS_PROFILE},
    .operands = "(BENCHMARK | -- CMD... | --from FILE)",
    .most_operands = ANY_OPERANDS,
    .summary = "Show where the time goes: hot functions and flame graphs",
    .details =
        "A benchmark is built and run in the working tree. The command runs once, unless -r\n"
        "or --budget says otherwise.\n",
    .examples = "  benchreg profile -- ./parser big.json\n",
    .own_formats = true,
    .run = profile,
};
