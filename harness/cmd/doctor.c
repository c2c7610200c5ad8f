#include "adapters/os/host.h"
#include "harness/cli/output.h"
#include "harness/cli/subcommand.h"
#include "harness/doctor/checks.h"

enum { FLAG_NOISE = FLAG_OWN };
OWN_FLAGS(own_flags) = {
    [FLAG_NOISE -
     FLAG_OWN] = {"noise", .help = "measure a command against itself, to see the machine's noise"},
};

static bool doctor(struct invocation *invocation, struct error *err)
{
    const struct options *options = &invocation->options;
    bool json = string_equal(invocation->format->name, "json");
    if (options->operands.count && !options_has(options, FLAG_NOISE))
        return error_set(err, "doctor takes a command only with --noise");
    AUTO(findings) findings = {0};
    checkup_machine(host_root(), options_value(options, FLAG_MACHINE), &findings);
    if (options_has(options, FLAG_NOISE) && !checkup_noise(invocation, &findings, err))
        return false;
    AUTO(text) out = {0};
    struct page page = output_page(invocation, &out);
    if (json)
        findings_json(&findings, &out);
    else
        findings_page(&page, &findings);
    return output_write(invocation, &out, err);
}

const struct subcommand doctor_subcommand = {
    .syntax = {"doctor", FLAGS_DOCTOR | FLAGS_PLAIN_REPORT, .wraps_command = true,
               .own_flags = own_flags},
    .operands = "[--noise [-- CMD...]]",
    .most_operands = ANY_OPERANDS,
    .summary = "Say what this machine can measure, and how to get more",
    .details =
        "With --noise it spends 10 s on a command, or on a loop of its own, and says what size\n"
        "of change can be seen here in what time.\n",
    .examples = "  benchreg doctor\n"
                "  benchreg doctor --noise --budget 30s -- ./parser big.json\n",
    .run = doctor,
};
