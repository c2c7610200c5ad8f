#include "harness/doctor/checks.h"

#include <math.h>

#include "adapters/meter/meter.h"
#include "adapters/os/clock.h"
#include "adapters/os/files.h"
#include "adapters/os/host.h"
#include "adapters/os/tracer.h"
#include "adapters/perf/counter_survey.h"
#include "harness/report/render/number.h"

/* A change is caught 19 times in 20 when it is about this many radii of the 95% interval:
 * (2.5 for the gate + 1.65 for the power) / 1.96. */
static const double RADII_TO_CATCH = 2.1;

static void advise_sysctl(struct doctor_report *report, const char *gain, const char *setting)
{
    string_list_printf(&report->advice,
                       "%s, put this line in /etc/sysctl.d/60-benchreg.conf and run `sudo sysctl "
                       "--system` (for a container, on its host):\n  kernel.%s",
                       gain, setting);
}

static void check_counters(const char *root, struct doctor_report *report)
{
    AUTO(counter_access) access = {0};
    counter_access_init(&access, root, NULL);
    AUTO_FREE char *pmus = string_list_join(&access.cpu_pmus, ", ");
    doctor_report_add(report, "PMU", access.hardware ? TONE_GOOD : TONE_DOUBTFUL, "%s",
                      access.cpu_pmus.count ? pmus : "none is exposed");
    doctor_report_add(report, "counters", access.hardware ? TONE_GOOD : TONE_DOUBTFUL, "%s%s",
                      access.hardware   ? "hardware and software events"
                      : access.software ? "software events only"
                                        : "none; times, memory and faults come from rusage",
                      access.software && !access.kernel ? ", outside the kernel" : "");
    string_list_extend(&report->advice, &access.advice);

    if (access.paranoid_known)
        doctor_report_add(report, "perf_event_paranoid",
                          access.paranoid > 2 ? TONE_DOUBTFUL : TONE_PLAIN, "%d", access.paranoid);
    else
        doctor_report_add(report, "perf_event_paranoid", TONE_PLAIN, "unreadable");
    if (access.paranoid_known && access.paranoid > 1 && access.kernel)
        advise_sysctl(report, "To let users other than root count work in the kernel too",
                      "perf_event_paranoid = 1");

    AUTO_FREE char *restriction = file_read_value("%s/proc/sys/kernel/kptr_restrict", root);
    doctor_report_add(report, "kptr_restrict", TONE_PLAIN, "%s",
                      restriction ? restriction : "unreadable");
    if (restriction && !string_equal(restriction, "0"))
        advise_sysctl(report, "Counting needs no kernel symbols. To show them to profilers",
                      "kptr_restrict = 0");
}

static void check_methods(struct doctor_report *report)
{
    bool traces = tracing_is_allowed();
    doctor_report_add(report, "tandem", traces ? TONE_GOOD : TONE_DOUBTFUL, "%s",
                      traces ? "chosen by itself where it is safe"
                             : "only with --mode tandem, because warm-ups cannot be traced here");
    struct error missing;
    bool installed = cachegrind_meter.check(&missing);
    doctor_report_add(report, "cachegrind", installed ? TONE_GOOD : TONE_PLAIN, "%s",
                      installed ? "--meter cachegrind counts instructions with no PMU"
                                : "install valgrind to count instructions with no PMU");
}

static void check_surroundings(const char *root, struct doctor_report *report)
{
    AUTO_FREE char *container = host_container(root);
    doctor_report_add(report, "container", TONE_PLAIN, "%s", container ? container : "none seen");

    AUTO_FREE char *governors = host_governors(root);
    bool scaling = governors && !string_equal(governors, "performance");
    doctor_report_add(report, "governor", scaling ? TONE_DOUBTFUL : TONE_PLAIN, "%s",
                      governors ? governors : "no frequency scaling is exposed");
    if (scaling)
        string_list_add(
            &report->advice,
            "The CPU's frequency follows its load, which adds noise to solo runs. To "
            "hold it steady, set `tune: true`, which needs leave to write to the files under "
            "/sys/devices/system/cpu/cpufreq, or run:\n  sudo cpupower frequency-set -g "
            "performance");

    double load = host_load(root);
    bool busy = load > 0.5 * host_cpu_count();
    if (load < 0)
        doctor_report_add(report, "load", TONE_PLAIN, "unreadable");
    else
        doctor_report_add(report, "load", busy ? TONE_DOUBTFUL : TONE_PLAIN, "%.2f on %d CPUs%s",
                          load, host_cpu_count(), busy ? "; verdicts will take longer" : "");
}

void doctor_check_machine(const char *system_root, const char *machine_name,
                          struct doctor_report *report)
{
    AUTO(machine) machine = {0};
    host_describe(system_root, machine_name, &machine);
    doctor_report_add(report, "machine", TONE_PLAIN, "%s (fingerprint %s)", machine.name,
                      machine.fingerprint);
    doctor_report_add(report, "CPU", TONE_PLAIN, "%s", machine.cpu);
    doctor_report_add(report, "system", TONE_PLAIN, "%s", machine.system);
    check_counters(system_root, report);
    check_methods(report);
    check_surroundings(system_root, report);
    doctor_check_board(system_root, clock_unix_s(), report);
}

void doctor_check_noise(const struct comparison *cpu, double seconds, struct doctor_report *report)
{
    static const double times_s[] = {5, 30, 300};
    const char *name = cpu->basis == BASIS_TANDEM ? "noise in tandem" : "noise taking turns";
    double radius = (cpu->high - cpu->low) / 2;
    if (!isfinite(radius)) {
        doctor_report_add(report, name, TONE_DOUBTFUL, "too few rounds to tell; raise --budget");
        return;
    }
    AUTO(text) reach = {0};
    FOR_EACH (time_s, times_s, COUNT_OF(times_s))
        text_printf(&reach, "%s%s in %s", reach.length ? ", " : "",
                    number_percent(RADII_TO_CATCH * radius * sqrt(seconds / *time_s)).text,
                    number_duration(*time_s).text);
    doctor_report_add(report, name, TONE_STRONG,
                      "can see a change in CPU time of about %s (from %zu rounds in %.0f s)",
                      reach.data, cpu->evidence, seconds);
}
