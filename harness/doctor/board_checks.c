/* What `doctor` knows of boards, and of the Raspberry Pi above all. */
#include <math.h>
#include <string.h>

#include "adapters/os/clock.h"
#include "adapters/os/files.h"
#include "adapters/os/launcher.h"
#include "harness/doctor/checks.h"
#include "harness/measure/thermal.h"

static void check_limits(const struct board *board, const struct board_state *state,
                         struct doctor_report *report)
{
    AUTO(text) now = {0};
    AUTO(text) earlier = {0};
    board_describe_limits(state->limits, &now);
    board_describe_limits(state->limits_since_boot, &earlier);
    if (now.length)
        doctor_report_add(report, "throttling", TONE_BAD, "now: %s", now.data);
    else if (earlier.length)
        doctor_report_add(report, "throttling", TONE_DOUBTFUL, "not now, but since boot: %s",
                          earlier.data);
    else
        doctor_report_add(report, "throttling", state->limits_known ? TONE_GOOD : TONE_DOUBTFUL,
                          state->limits_known ? "none since boot" : "unreadable");

    unsigned ever = state->limits | state->limits_since_boot;
    if (ever & BOARD_UNDER_VOLTAGE)
        string_list_add(&report->advice,
                        "The supply's voltage has dropped, which slows the board however cool it "
                        "is. Use the official supply and a short cable, and no unpowered hub.");
    if (ever & BOARD_SOFT_HEAT_LIMIT)
        string_list_add(&report->advice,
                        "A Pi 3B+ lowers its clock at 60 C. Add a fan, or put temp_soft_limit=70 "
                        "in config.txt.");
    if (earlier.length)
        string_list_add(&report->advice,
                        "The firmware's flags stay set until a reboot. Until then, throttling of "
                        "that kind which starts and ends within one round cannot be seen.");
    if (board->vcgencmd_problem)
        string_list_printf(&report->advice,
                           "%s. It is the surest source on throttling: install raspi-utils (or "
                           "libraspberrypi-bin), and let this user run it:\n"
                           "  sudo usermod -aG video \"$USER\"",
                           board->vcgencmd_problem);
}

static void check_heat(const struct board *board, const struct board_state *state,
                       struct doctor_report *report)
{
    bool hot = board->is_pi && state->celsius >= PI_THROTTLING_CELSIUS - 10;
    if (!isnan(state->celsius))
        doctor_report_add(report, "temperature", hot ? TONE_DOUBTFUL : TONE_PLAIN, "%.1f C",
                          state->celsius);
    if (hot)
        string_list_add(&report->advice,
                        "A Pi throttles from 80 C, which this one will reach under load. Add a "
                        "heat sink or a fan.");
    if (!isnan(state->mhz) && !isnan(state->ceiling_mhz))
        doctor_report_add(report, "frequency", TONE_PLAIN, "%.0f of %.0f MHz", state->mhz,
                          state->ceiling_mhz);
}

static void check_card(const char *root, struct doctor_report *report)
{
    AUTO_FREE char *mounts = file_read_value("%s/proc/mounts", root);
    if (mounts && strstr(mounts, "/dev/mmcblk"))
        string_list_add(&report->advice,
                        "An SD card can lose any file in a power cut, so let `watch` "
                        "publish a copy of the history elsewhere.");
}

void doctor_check_board(const char *system_root, int64_t unix_s, struct doctor_report *report)
{
    AUTO(string_list) env = {0};
    environment_inherit(&env);
    AUTO(board) board = {0};
    board_init(&board, system_root, &env);
    if (board.model)
        doctor_report_add(report, "board", TONE_PLAIN, "%s", board.model);
    struct board_state state = board_read(&board);
    if (board.is_pi) {
        check_limits(&board, &state, report);
        check_card(system_root, report);
    }
    check_heat(&board, &state, report);
    if (clock_is_plausible(unix_s))
        return;
    doctor_report_add(report, "clock", TONE_BAD, "not set");
    string_list_add(&report->advice,
                    "The clock is years behind. Verdicts go by ancestry and do not mind, but TLS "
                    "and signed webhooks fail until it is set:\n  sudo timedatectl set-ntp true");
}
