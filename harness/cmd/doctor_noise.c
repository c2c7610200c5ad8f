#include <math.h>

#include "harness/cli/adhoc.h"
#include "harness/doctor/checks.h"
#include "harness/report/render/number.h"

#define BUSY_LOOP "i=0; while [ $i -lt 50000 ]; do i=$((i + 1)); done"

static const double DEFAULT_BUDGET_S = 10;
/* A change is caught 19 times in 20 when it is about this many radii of the 95% interval:
 * (2.5 for the gate + 1.65 for the power) / 1.96. */
static const double RADII_TO_CATCH = 2.1;

static void describe_reach(const struct comparison *cpu, double seconds, struct findings *findings)
{
    static const double times_s[] = {5, 30, 300};
    const char *name = cpu->basis == BASIS_TANDEM ? "noise in tandem" : "noise taking turns";
    double radius = (cpu->high - cpu->low) / 2;
    if (!isfinite(radius)) {
        findings_add(findings, name, TONE_DOUBTFUL, "too few rounds to tell; raise --budget");
        return;
    }
    AUTO(text) reach = {0};
    FOR_EACH (time_s, times_s, COUNT_OF(times_s))
        text_printf(&reach, "%s%s in %s", reach.length ? ", " : "",
                    number_percent(RADII_TO_CATCH * radius * sqrt(seconds / *time_s)).text,
                    number_duration(*time_s).text);
    findings_add(findings, name, TONE_STRONG,
                 "can see a change in CPU time of about %s (from %zu rounds in %.0f s)", reach.data,
                 cpu->evidence, seconds);
}

static bool measure_in_mode(struct invocation *invocation, enum compare_mode mode,
                            struct findings *findings, bool *tandem, struct error *err)
{
    invocation->config.benchmarks[0].mode = mode;
    AUTO(result) result = {.kind = RESULT_COMPARE};
    if (!adhoc_measure(invocation, &invocation->config, &result, err))
        return false;
    const struct benchmark *benchmark = result_head(&result)->benchmarks;
    const struct comparison *cpu = comparisons_find(&result.comparisons, METRIC_CPU_TIME);
    *tandem = cpu && cpu->basis == BASIS_TANDEM;
    if (benchmark->failure || !cpu) {
        invocation->status = STATUS_FAILED;
        findings_add(findings, "noise", TONE_BAD, "not measured, because the command failed");
        return true;
    }
    describe_reach(cpu, benchmark->seconds, findings);
    if (mode == MODE_AUTO && !*tandem && benchmark->method)
        string_list_add(&findings->advice, benchmark->method);
    return true;
}

bool checkup_noise(struct invocation *invocation, struct findings *findings, struct error *err)
{
    struct command command = {0};
    if (invocation->options.operands.count)
        adhoc_command(&command, &invocation->options.operands);
    else
        command_init_string(&command, BUSY_LOOP);
    findings_add(findings, "noise command", TONE_PLAIN, "%s", command.text);
    struct benchmark_config *benchmark =
        adhoc_config(&invocation->config, "noise", "the command against itself", &command);
    benchmark->budget_s = DEFAULT_BUDGET_S;
    benchmark->meter = name_index(meter_names, METER_COUNT, METER_RUSAGE);
    /* A question that can never be settled uses all of the time. */
    thresholds_set(&benchmark->thresholds, THRESHOLD_PRIMARY, 0, false);
    if (!options_apply(&invocation->options, &invocation->config, err) ||
        !invocation_prepare_bench(invocation, err))
        return false;
    benchmark->budget_s /= 2;
    bool tandem = false;
    return measure_in_mode(invocation, MODE_AUTO, findings, &tandem, err) &&
           (!tandem || measure_in_mode(invocation, MODE_INTERLEAVED, findings, &tandem, err));
}
