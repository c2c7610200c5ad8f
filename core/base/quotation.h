/* What a command printed may hold secrets, so it is for the terminal or the job's log alone. A
 * message that quotes it passes through here before it is stored or sent. */
#pragma once

/* Starts each quoted line. */
#define QUOTATION_MARK "\n  | "

/* A copy without the quoted lines, or NULL of NULL. The caller frees it. */
char *quotation_removed(const char *message);
/* The same, for a message that an older release may have written. Those also quoted within a line,
 * where results or a metric could not be read. */
char *quotation_removed_from_stored(const char *message);
