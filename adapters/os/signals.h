/* SIGINT, SIGTERM and SIGHUP ask for an orderly stop. */
#pragma once

/* Also ignores SIGPIPE, so that a closed output is an error that can be reported. */
void signals_catch(void);
/* Asks for an orderly stop, as if this signal had come. */
void signals_stop_as(int number);
/* The first signal received, or 0. */
int signals_received(void);
int signals_count(void);
/* Counts those so far as one, for tidying up that impatience must not prevent. */
void signals_forget_repeats(void);
