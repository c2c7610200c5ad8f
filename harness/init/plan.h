/* How one folder could be built with one tool, and what could then be measured.
 *
 * It comes from the project's files alone. The tools are not asked: even a dry run of make runs
 * some of the project's commands, CMake must configure first, and Cargo and Go may fetch a
 * toolchain. */
#pragma once

#include "core/base/string_list.h"
#include "core/base/text.h"
#include "harness/config/blank.h"
#include "harness/init/pattern.h"

/* `run` builds in the user's checkout, whose own build folder and venv must stay as they are. */
#define BUILD_FOLDER ".benchreg-build"
/* It ignores itself, or a comparison with the working tree would copy it to a side. */
#define MAKE_BUILD_FOLDER "mkdir -p " BUILD_FOLDER " && echo '*' > " BUILD_FOLDER "/.gitignore"

/* Patterns for paths: what is there to be measured, and what is not the product itself. */
#define BENCHMARK_PATH "(?i)bench|(?<![a-z])perf(?:ormance)?(?![a-z])"
#define AUXILIARY_PATH                                                                             \
    "(?i)(?:^|/)(?<!com/|org/"                                                                     \
    ")(?:examples?|samples?|demos?|docs?|tools|scripts|hack|fuzz|xtask|buildSrc)/|"                \
    "(?<![a-z])(?:unit)?(?:tests?|testing|spec|(?:code)?gen|generator)(?![a-z])|\\.config\\.|(?:^" \
    "|/)setup\\.py$"

/* The plan owns all strings. Paths are from its folder; one of a folder is "" or ends in "/". */
struct candidate {
    const char *name;
    const char *source; /* the file that shows it; NULL for the stand-in of a library */
    const char *command;
    const char *cwd;
    struct string_list build; /* after the plan's */
    const char *harness;
    const char *results;
    const char *results_file;
    const char *advice; /* what to put in place of a CONFIG_BLANK in the command */
    bool is_default;    /* by the manifest's word */
    bool may_be_demo;   /* in a library, to try it out */
};

struct plan {
    const struct project_kind *kind;
    char *folder;             /* from the repository's root */
    char *path;               /* absolute */
    struct string_list files; /* sorted, and without those of other projects */
    const char *name;         /* the project's own, where it has one */

    struct string_list build;
    struct string_list env;
    const char *build_remark;
    struct candidate *candidates;
    size_t candidate_count;

    struct string_list packages; /* for CI: Debian's, which its usual images lack */
    const char *installer;       /* and a command that installs any other tool */
    struct string_list strings;
};

struct project_kind {
    const char *name;
    /* Patterns: */
    const char *manifest; /* a file's name; NULL if it needs none */
    const char *sources;  /* their paths */
    const char *input;    /* in a source: the program takes arguments or input, or never ends */
    const char *parent;   /* in a manifest: it has projects in its subfolders built with it */
    const char *image;    /* a container image that has the tool */
    void (*propose)(struct plan *plan);
};

extern const struct project_kind cargo_kind, go_kind, maven_kind, gradle_kind, javac_kind,
    cmake_kind, meson_kind, make_kind, python_kind, python_scripts_kind, node_kind,
    node_scripts_kind;

/* `paths` are from `root`, and sorted. */
void plan_init(struct plan *plan, const struct project_kind *kind, const char *root,
               const struct string_list *paths, const char *folder);
void plan_release(struct plan *plan);

/* These give strings that last as long as the plan. */
const char *plan_format(struct plan *plan, const char *format, ...) PRINTF_LIKE(2, 3);
const char *plan_replace(struct plan *plan, const char *text, const char *pattern,
                         const char *replacement);
/* The first group, or NULL. */
const char *plan_find(struct plan *plan, const char *text, const char *pattern_format, ...)
    PRINTF_LIKE(3, 4);
/* One word for a shell, which is no option. */
const char *plan_word(struct plan *plan, const char *format, ...) PRINTF_LIKE(2, 3);
/* With no byte order mark or carriage return; empty if it cannot be read. */
const char *plan_read(struct plan *plan, const char *file_format, ...) PRINTF_LIKE(2, 3);
const char *plan_folder_of(struct plan *plan, const char *file);
/* The last part of a folder's path; for "", the project's name. */
const char *plan_name_of(struct plan *plan, const char *folder);
/* The nearest folder above the file that has the manifest, or NULL. */
const char *plan_owner_of(struct plan *plan, const char *file, const char *manifest);

bool plan_has(const struct plan *plan, const char *file_format, ...) PRINTF_LIKE(2, 3);
/* Adds the files whose path matches the first pattern, and whose text the second. */
void plan_grep(const struct plan *plan, const char *paths, const char *text,
               struct string_list *found);
/* Whether the text of any of these files matches. */
bool plan_any_mentions(const struct plan *plan, const struct string_list *files, const char *text);

/* The pointer lasts until the next is added. A command that it has already gives that one. */
struct candidate *plan_add(struct plan *plan, const char *name, const char *source,
                           const char *command);
/* For when nothing is found to run. The command holds CONFIG_BLANK. */
struct candidate *plan_add_stand_in(struct plan *plan, const char *command, const char *advice);

/* Patterns for TOML: the body of a table, and the value of a key that is a string or an array. */
#define TOML_TABLE(header) "^\\h*+\\[" header "\\].*+\\n((?:(?!\\h*\\[).*+\\n)*+.*+)"
#define TOML_STRING(key) "^\\h*+" key "\\h*=\\h*[\"']([^\"'\\n]*)"
#define TOML_ITEMS "\\[((?:\"[^\"\\n]*+\"|'[^'\\n]*+'|#.*+|[^]\"'#])*+)\\]"
/* In such an array, each string. */
#define TOML_ITEM "#.*+(*SKIP)(*F)|(?|\"([^\"\\n]*)\"|'([^'\\n]*)')"
