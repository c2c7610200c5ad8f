/* A board's heat, power and clock. `root` is "", or a folder that stands in for / in tests. */
#pragma once

#include "core/base/error.h"
#include "core/base/string_list.h"
#include "core/base/text.h"

/* The bits of the Raspberry Pi firmware's get_throttled. */
enum board_limit {
    BOARD_UNDER_VOLTAGE = 1 << 0,
    BOARD_CAPPED = 1 << 1,
    BOARD_THROTTLED = 1 << 2,
    BOARD_SOFT_HEAT_LIMIT = 1 << 3,
};

struct board {
    const char *root;
    char *model; /* from the device tree, or NULL */
    bool is_pi;
    char *vcgencmd;         /* NULL if it is absent, or does not work */
    char *vcgencmd_problem; /* why not, on a Pi */
    struct string_list env;
};

/* A number that cannot be read is NaN. */
struct board_state {
    bool limits_known;
    unsigned limits;            /* in force now */
    unsigned limits_since_boot; /* the firmware's sticky bits */
    double celsius;
    double mhz;
    double ceiling_mhz; /* the most that the kernel allows just now */
};

/* `env` is for vcgencmd, which is sought on its PATH. */
void board_init(struct board *board, const char *root, const struct string_list *env);
struct board_state board_read(const struct board *board);
void board_release(struct board *board);

/* Such as "under-voltage, throttled". */
void board_describe_limits(unsigned limits, struct text *out);
/* Such as "81.3 C, 1000 MHz", of what is known. */
void board_describe_state(const struct board_state *state, struct text *out);
