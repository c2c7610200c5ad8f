/* Where people can see the CI job that benchreg is running in. */
#pragma once

/* NULL if there is none. It holds no password, and no character that is markup anywhere but `&`
 * and `_`. The caller frees it. */
char *ci_link(void);
