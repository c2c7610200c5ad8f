/* The program that the kernel starts in order to run another, with no call that a tracer sees. */
#pragma once

/* What a script's #! line names, or an ELF program's loader; else NULL. The caller frees it. */
char *interpreter_of(const char *path);
