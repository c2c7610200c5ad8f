#include "adapters/os/host.h"
#include "harness/cli/adhoc.h"
#include "harness/cli/subcommand.h"
#include "harness/doctor/checks.h"

static const struct flag flags[] = {
    {"noise", .help = "measure a command against itself, to see the machine's noise"},
    SHARED_FLAGS("budget", "machine", PLAIN_REPORT_FLAGS),
};

#define BUSY_LOOP "i=0; while [ $i -lt 50000 ]; do i=$((i + 1)); done"

static const double DEFAULT_BUDGET_S = 10;

static bool measure_in_mode(struct invocation *invocation, enum compare_mode mode,
                            struct doctor_report *report, bool *tandem, struct error *err)
{
    invocation->config.benchmarks[0].mode = mode;
    AUTO(result) result = {.kind = RESULT_COMPARE};
    const struct config *twice[] = {&invocation->config, &invocation->config};
    if (!adhoc_measure(invocation, twice, COUNT_OF(twice), &result, err))
        return false;
    const struct benchmark *benchmark = result_head(&result)->benchmarks;
    const struct comparison *cpu = comparisons_find(&result.comparisons, METRIC_CPU_TIME);
    *tandem = cpu && cpu->basis == BASIS_TANDEM;
    if (benchmark->failure || !cpu) {
        invocation->status = STATUS_FAILED;
        doctor_report_add(report, "noise", TONE_BAD, "not measured, because the command failed");
        return true;
    }
    doctor_check_noise(cpu, benchmark->seconds, report);
    if (mode == MODE_AUTO && !*tandem && benchmark->method)
        string_list_add(&report->advice, benchmark->method);
    return true;
}

static bool measure_noise(struct invocation *invocation, struct doctor_report *report,
                          struct error *err)
{
    struct command command = {0};
    if (invocation->options.operands.count)
        adhoc_command(&command, &invocation->options.operands);
    else
        command_init_string(&command, BUSY_LOOP);
    doctor_report_add(report, "noise command", TONE_PLAIN, "%s", command.text);
    struct benchmark_config *benchmark =
        adhoc_config(&invocation->config, "noise", "the command against itself", &command);
    benchmark->budget_s = DEFAULT_BUDGET_S;
    benchmark->meter = name_index(meter_names, METER_COUNT, METER_RUSAGE);
    /* A question that can never be settled uses all of the time. */
    thresholds_set(&benchmark->thresholds, THRESHOLD_PRIMARY, 0, false);
    if (!options_apply(&invocation->options, &invocation->config, err) ||
        !invocation_prepare_measuring(invocation, err))
        return false;
    benchmark->budget_s /= 2;
    bool tandem = false;
    return measure_in_mode(invocation, MODE_AUTO, report, &tandem, err) &&
           (!tandem || measure_in_mode(invocation, MODE_INTERLEAVED, report, &tandem, err));
}

static bool doctor(struct invocation *invocation, struct error *err)
{
    const struct options *options = &invocation->options;
    if (options->operands.count && !options_has(options, "noise"))
        return error_set(err, "doctor takes a command only with --noise");
    AUTO(doctor_report) report = {0};
    doctor_check_machine(host_root(), options_value(options, "machine"), &report);
    if (options_has(options, "noise") && !measure_noise(invocation, &report, err))
        return false;
    AUTO(text) out = {0};
    struct page page = output_page(invocation, &out);
    if (output_is(invocation, "json"))
        doctor_json(&report, &out);
    else
        doctor_page(&page, &report);
    return output_write(invocation, &out, err);
}

const struct subcommand doctor_subcommand = {
    .syntax = {"doctor", .flags = flags, .wraps_command = true},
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
