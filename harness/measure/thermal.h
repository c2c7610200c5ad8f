/* Watches a board around each round: waits for it to cool, and says when a round was tainted. */
#pragma once

#include "adapters/os/board.h"
#include "core/base/observer.h"
#include "harness/config/config.h"

struct climate {
    bool watched; /* it is a Raspberry Pi, or the config sets a temperature */
    struct board board;
    struct observer *observer;
    double most_celsius;
    double usual_ceiling_mhz; /* the highest seen */
    struct board_state before;
};

void climate_init(struct climate *climate, const char *system_root, const struct config *config,
                  const struct string_list *env, struct observer *observer);
/* Before a round. Waits while the board is hot, for at most *patience_s, which it uses up. False
 * only if a signal ends the wait. */
bool climate_await(struct climate *climate, double *patience_s, struct error *err);
/* After it: what slowed the board, which the caller frees, or NULL. */
char *climate_taint(struct climate *climate);
void climate_release(struct climate *climate);

/* Where a Pi's firmware starts to lower the clock. */
#define PI_THROTTLING_CELSIUS 80
