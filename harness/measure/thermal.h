/* Watches a board around each round: waits for it to cool, and says when a round was throttled. */
#pragma once

#include "adapters/os/board.h"
#include "core/base/observer.h"
#include "harness/config/config.h"

struct thermal {
    bool watched; /* it is a Raspberry Pi, or the config sets a temperature */
    struct board board;
    struct observer *observer;
    double most_celsius;
    double usual_ceiling_mhz; /* the highest seen */
    struct board_state before;
};

void thermal_init(struct thermal *thermal, const char *system_root, const struct config *config,
                  const struct string_list *env, struct observer *observer);
/* Before a round. Waits while the board is hot, for at most *max_wait_s, which it uses up. False
 * only if a signal ends the wait. */
bool thermal_await(struct thermal *thermal, double *max_wait_s, struct error *err);
/* After it: what slowed the board, which the caller frees, or NULL. */
char *thermal_throttling(struct thermal *thermal);
void thermal_release(struct thermal *thermal);

/* Where a Pi's firmware starts to lower the clock. */
#define PI_THROTTLING_CELSIUS 80
