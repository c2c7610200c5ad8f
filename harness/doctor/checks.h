/* Examines the machine for `doctor`. */
#pragma once

#include "core/verdict/result.h"
#include "harness/report/doctor_page.h"

/* `system_root` is "", or a folder that stands in for / in tests. */
void doctor_check_machine(const char *system_root, const char *machine_name,
                          struct doctor_report *report);
/* The part of that which is about boards, with the time now. */
void doctor_check_board(const char *system_root, int64_t unix_s, struct doctor_report *report);
/* What size of change can be seen, by the CPU time of a command that was held against itself. */
void doctor_check_noise(const struct comparison *cpu, double seconds, struct doctor_report *report);
