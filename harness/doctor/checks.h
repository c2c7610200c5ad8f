/* Examines the machine for `doctor`. */
#pragma once

#include "core/verdict/result.h"
#include "harness/report/doctor_page.h"

/* `system_root` is "", or a folder that stands in for / in tests. */
void checkup_machine(const char *system_root, const char *machine_name, struct findings *findings);
/* The part of that which is about boards, with the time now. */
void checkup_board(const char *system_root, int64_t unix_s, struct findings *findings);
/* What size of change can be seen, by the CPU time of a command that was held against itself. */
void checkup_noise(const struct comparison *cpu, double seconds, struct findings *findings);
