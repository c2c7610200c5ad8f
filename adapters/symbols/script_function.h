/* A function that is in no ELF file. */
#pragma once

#include <stdbool.h>

/* The strings belong to whatever holds it. */
struct script_function {
    const char *name;
    const char *file; /* "" if unknown */
    unsigned line;    /* its first; 0 if unknown */
    bool is_standard; /* of the language's own library */
};

/* The last part of its file's path, with the folder if that part is the same in every package. */
const char *script_function_module(const struct script_function *function);
bool python_file_is_standard(const char *path);
