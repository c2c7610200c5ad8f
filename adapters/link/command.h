/* One run of a linker: its command line, taken apart, and the files that it reads. */
#pragma once

#include "adapters/link/input_file.h"

enum linker { LINKER_NONE, LINKER_BFD, LINKER_GOLD, LINKER_LLD, LINKER_MOLD, LINKER_GO };

enum argument_kind {
    ARGUMENT_OTHER,
    ARGUMENT_OPERAND,     /* an input, or the value of an option that needs no care */
    ARGUMENT_LIBRARY,     /* -l */
    ARGUMENT_SEARCH_PATH, /* -L */
    ARGUMENT_SCRIPT,      /* an option that names a file to read */
    ARGUMENT_RUN_PATH,
    ARGUMENT_PLUGIN,
    ARGUMENT_EXTRACTION, /* decides which members of archives are linked */
    ARGUMENT_STATIC,
    ARGUMENT_DYNAMIC,
    ARGUMENT_PUSH_STATE,
    ARGUMENT_POP_STATE,
    ARGUMENT_IMPORT, /* a line of Go's -importcfg */
    /* These are not kept: */
    ARGUMENT_OUTPUT,
    ARGUMENT_REPORT, /* asks for another file, or for printing */
    ARGUMENT_PARTIAL,
    ARGUMENT_IMPORT_LIST,
};

struct link_argument {
    enum argument_kind kind;
    char *option; /* the word before the value, or "" */
    char *prefix; /* what precedes the value in its own word */
    char *value;
    char *path;  /* of the file that it stands for, or "" */
    char *stamp; /* of that file, when it was linked */
    enum input_type type;
};

struct link_command {
    enum linker linker;
    char *program;
    char *cwd;
    char *output; /* absolute */
    bool partial; /* it makes an object, as with -r */
    double took_s;
    struct string_list env;
    struct link_argument *arguments;
    size_t argument_count;
};

enum linker linker_at(const char *program);
/* As GNU tools read a response file. */
void link_words_split(const char *quoted, struct string_list *words);
/* For a command whose linker and cwd are set. `words` follow the program's name. Response files
 * are read, and no other. */
void link_command_parse(struct link_command *command, const struct string_list *words);
/* Finds the file behind each argument, as the linker would. */
void link_command_find_inputs(struct link_command *command);
/* Takes those of the variables that bear on a link. */
void link_command_take_environment(struct link_command *command, const struct string_list *env);
#define GCC_PLUGIN "liblto_plugin"
bool link_command_has_plugin(const struct link_command *command, const char *name);
/* Adds its words, with another value. */
void link_argument_spell(const struct link_argument *argument, const char *value,
                         struct string_list *words);
bool link_command_save(const struct link_command *command, const char *path, struct error *err);
bool link_command_load(struct link_command *command, const char *path);
void link_command_release(struct link_command *command);
