/* Examines the machine for `doctor`. */
#pragma once

#include "harness/cli/invocation.h"
#include "harness/report/doctor_page.h"

/* `system_root` is "", or a folder that stands in for / in tests. */
void checkup_machine(const char *system_root, const char *machine_name, struct findings *findings);
/* The part of that which is about boards, with the time now. */
void checkup_board(const char *system_root, int64_t unix_s, struct findings *findings);
/* Measures the operands, or a command of its own, against itself. */
bool checkup_noise(struct invocation *invocation, struct findings *findings, struct error *err);
