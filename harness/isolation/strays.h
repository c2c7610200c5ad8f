/* Finds what a side used of the user's checkout, and learns how to lead it to its own tree. */
#pragma once

#include "adapters/os/footprint.h"
#include "harness/config/config.h"
#include "harness/isolation/redirects.h"
#include "harness/isolation/write_guard.h"

/* A side's build, or its steps and command for one benchmark, as far as they have been tried. */
struct attempt {
    struct redirects *redirects;
    const char *user;              /* as redirect_environment() takes it */
    const struct string_list *env; /* before it is redirected */
    const char *cwd;
    struct command *commands; /* borrowed, but for the array */
    size_t command_count;
    bool failed;
};

void attempt_add_commands(struct attempt *attempt, const struct command *commands, size_t count);
void attempt_release(struct attempt *attempt);

/* For what was not traced: adds the programs, files and ports that its commands name. */
void attempt_guess(const struct attempt *attempt, struct footprint *footprint);
/* Moves the output folders that its commands are known to write to. */
void attempt_foresee(const struct attempt *attempt, bool installs_too);
/* From what this side or another was seen to do. Returns whether another attempt would differ. */
bool attempt_learn(const struct attempt *attempt, const struct footprint *footprint,
                   const struct outside_writes *writes);

/* The path from the checkout's root of a project's file that is there, and that `name` stands
 * for; else NULL. The caller frees it. */
char *stray_path(const struct redirects *redirects, const char *name);
/* Each refuses, naming the path and what to do. `what` is a step, such as "the build". */
bool stray_refuse_read(const char *what, const char *path, struct error *err);
bool stray_refuse_write(const char *what, const char *path, struct error *err);
