/* A parsed command line, and what it does to a config. Flags go by their long names. */
#pragma once

#include "core/base/error.h"
#include "core/base/string_list.h"
#include "harness/cli/flags.h"
#include "harness/config/config.h"

struct syntax {
    const char *command;
    const struct flag *flags;
    bool wraps_command;    /* the first operand ends the flags, as the rest are that program's */
    bool wraps_subcommand; /* what follows -- is benchreg's own, so the flags go on */
};

struct options {
    const char *command;
    struct option {
        const struct flag *flag;
        struct string_list values; /* one for each time that it was given */
    } * items;                     /* one for each flag of the command, in their order */
    size_t count;
    struct string_list operands;
    size_t operands_after_dashes;
};

/* `argv` may be NULL. Secrets in it are blanked out. */
bool options_parse(struct options *options, const struct syntax *syntax, char **argv,
                   struct error *err);
/* NULL if the command takes no such flag. To the rest, that is one which was not given. */
struct option *options_find(const struct options *options, const char *name);
const struct string_list *options_values(const struct options *options, const char *name);
/* The last that was given, or NULL. */
const char *options_value(const struct options *options, const char *name);
bool options_has(const struct options *options, const char *name);
/* The first of NAMES(...) that was given, or NULL. */
const char *options_first(const struct options *options, const char *const *names);
/* These leave the number as it is if the flag was not given. A count is 0 or more. */
bool options_integer(const struct options *options, const char *name, int least, int most,
                     int *number, struct error *err);
bool options_count(const struct options *options, const char *name, size_t *count,
                   struct error *err);
/* Takes the first operand away. The caller frees it. */
char *options_shift(struct options *options);
/* As if it had been given. A NULL value adds nothing. */
void options_add(struct options *options, const char *name, const char *value);
/* Adds the flag to `argv` once for each time that it was given. */
void option_repeat(const struct option *option, struct string_list *argv);
/* Applies the overrides, the filters and --shard. */
bool options_apply(const struct options *options, struct config *config, struct error *err);
void options_release(struct options *options);
