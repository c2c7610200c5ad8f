#include "adapters/os/board.h"

#include <glob.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "adapters/os/files.h"
#include "adapters/os/launcher.h"

enum { LIMIT_BITS = 0xf, STICKY_SHIFT = 16 };

static const char *const limit_names[] = {"under-voltage", "frequency capped", "throttled",
                                          "soft temperature limit"};

/* Answers look like `throttled=0x50005`, `temp=48.3'C` and `frequency(48)=1500345728`. */
static double ask_firmware(const struct board *board, const char *question, struct error *err)
{
    AUTO(string_list) argv = {0};
    string_list_add(&argv, board->vcgencmd);
    string_list_split(&argv, question, strlen(question), ' ');
    AUTO(text) answer = {0};
    struct child_spec spec = {.argv = &argv, .env = &board->env, .timeout_s = 10};
    if (!child_run_checked(&spec, &answer, err))
        return NAN;
    text_trim_end(&answer);
    const char *equals = strchr(text_string(&answer), '=');
    char *end = NULL;
    double value = equals ? strtod(equals + 1, &end) : 0;
    if (equals && end > equals + 1 && value >= 0 && !string_starts_with(answer.data, "error"))
        return value;
    error_set(err, "vcgencmd answered '%.80s'", text_string(&answer));
    return NAN;
}

void board_init(struct board *board, const char *root, const struct string_list *env)
{
    *board = (struct board){
        .root = root,
        .model = file_read_value("%s/sys/firmware/devicetree/base/model", root),
    };
    board->is_pi = board->model && string_starts_with(board->model, "Raspberry Pi");
    if (!board->is_pi)
        return;
    string_list_extend(&board->env, env);
    board->vcgencmd = path_find_program("vcgencmd", string_list_value(env, "PATH"), NULL);
    struct error problem;
    error_set(&problem, "vcgencmd is not installed");
    if (board->vcgencmd && !isnan(ask_firmware(board, "get_throttled", &problem)))
        return;
    alloc_replace(&board->vcgencmd, NULL);
    board->vcgencmd_problem = alloc_substring(problem.message, strcspn(problem.message, "\n"));
}

/* The largest number in the files that match, or NaN. */
static double largest_in(const struct board *board, const char *pattern, int base)
{
    AUTO_FREE char *full = alloc_format("%s%s", board->root, pattern);
    glob_t found = {0};
    glob(full, 0, NULL, &found);
    double largest = NAN;
    FOR_EACH (path, found.gl_pathv, found.gl_pathc) {
        AUTO_FREE char *content = file_read_value("%s", *path);
        char *end = content;
        double value = content ? (double)strtoll(content, &end, base) : 0;
        if (end != content)
            largest = fmax(largest, value);
    }
    globfree(&found);
    return largest;
}

static void add_limits(struct board_state *state, double word)
{
    if (!(word >= 0 && word <= UINT32_MAX))
        return;
    state->limits_known = true;
    state->limits |= (unsigned)word & LIMIT_BITS;
    state->limits_since_boot |= (unsigned)word >> STICKY_SHIFT & LIMIT_BITS;
}

struct board_state board_read(const struct board *board)
{
    struct board_state state = {
        .celsius = largest_in(board, "/sys/class/thermal/thermal_zone*/temp", 10) / 1e3,
        .mhz = largest_in(board, "/sys/devices/system/cpu/cpufreq/policy*/scaling_cur_freq", 10),
        .ceiling_mhz =
            largest_in(board, "/sys/devices/system/cpu/cpufreq/policy*/scaling_max_freq", 10) / 1e3,
    };
    state.mhz /= 1e3;
    if (!board->is_pi)
        return state;
    if (largest_in(board, "/sys/class/hwmon/hwmon*/in0_lcrit_alarm", 10) > 0)
        state.limits |= BOARD_UNDER_VOLTAGE;
    if (!board->vcgencmd) {
        /* The last resort: it is stale, has read 0 on a throttled board, and logs a warning. */
        add_limits(&state,
                   largest_in(board, "/sys/devices/platform/soc*/*firmware/get_throttled", 16));
        return state;
    }
    struct error ignored; /* it shows as limits that are not known, or as the kernel's figure */
    add_limits(&state, ask_firmware(board, "get_throttled", &ignored));
    state.celsius = fmax(state.celsius, ask_firmware(board, "measure_temp", &ignored));
    /* The kernel knows only what it asked for. */
    double hertz = ask_firmware(board, "measure_clock arm", &ignored);
    state.mhz = hertz > 0 ? hertz / 1e6 : state.mhz;
    return state;
}

void board_release(struct board *board)
{
    free(board->model);
    free(board->vcgencmd);
    free(board->vcgencmd_problem);
    string_list_release(&board->env);
    *board = (struct board){0};
}

void board_describe_limits(unsigned limits, struct text *out)
{
    for (size_t bit = 0; bit < COUNT_OF(limit_names); bit++)
        if (limits >> bit & 1)
            text_append_item(out, ", ", limit_names[bit]);
}

void board_describe_state(const struct board_state *state, struct text *out)
{
    if (!isnan(state->celsius))
        text_printf(out, "%s%.1f C", out->length ? ", " : "", state->celsius);
    if (!isnan(state->mhz))
        text_printf(out, "%s%.0f MHz", out->length ? ", " : "", state->mhz);
}
