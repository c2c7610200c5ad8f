/* Guesses at what commands refer to, without running a shell. */
#pragma once

#include "harness/config/config.h"

#define VARIABLE_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

/* Adds the words, any of which may name a file, a program or a variable. */
void command_words(const char *text, struct string_list *words);
/* The same for a benchmark's command, `setup`, `prepare` and `stdin`. */
void benchmark_words(const struct benchmark_config *benchmark, struct string_list *words);
