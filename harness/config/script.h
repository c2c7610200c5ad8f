/* Makes a shell script fail when any of its commands does. */
#pragma once

/* The script with checks put in, on the same lines, for any POSIX shell. One that needs none comes
 * back as it is. `expected` is the status that counts as success. The caller frees the result. */
char *script_with_checks(const char *script, int expected);
