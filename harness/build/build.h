/* Runs the config's build in a folder. */
#pragma once

#include "core/base/observer.h"
#include "core/run/run.h"
#include "harness/config/config.h"
#include "harness/isolation/redirects.h"
#include "harness/isolation/write_guard.h"

/* A folder in which benchmarks can run, or why there is none. */
struct build {
    char *root;
    enum benchmark_status status;
    char *failure;
    /* The rest is for a tree in the cache. */
    struct string_list products; /* the files there that the build made or changed, sorted */
    struct redirects *redirects;
    struct child_filter *filter;      /* while it is being traced */
    const char *untraced;             /* why it was not, or NULL */
    bool traces_reads;                /* as it has given reason to */
    bool fails_when_moved;            /* with an output folder of its own */
    struct write_guard *guard;        /* NULL if it was built earlier */
    struct string_list outside_files; /* as in struct outside_writes */
};

/* A build that fails is recorded in `build`, and is not an error. `commit` is what the folder
 * holds; NULL if it holds changes too. */
bool build_run(const struct config *config, const char *commit, const struct string_list *inherited,
               struct observer *observer, struct build *build, struct error *err);
/* For messages: what is done to a revision, such as "building". */
const char *build_verb(const struct config *config);
void build_release(struct build *build);

/* What a child sees: what it inherits, or PATH and HOME alone, and then its own variables. */
void build_environment(const struct string_list *inherited, bool inherit_all,
                       const struct string_list *own, const char *cwd, struct string_list *env);
/* Adds the commands to what is hashed to tell one recipe or definition from another. */
void describe_commands(const char *role, const struct command *commands, size_t count,
                       struct string_list *description);
