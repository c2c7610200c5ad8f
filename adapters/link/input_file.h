/* The files that a linker reads, and the members of archives. */
#pragma once

#include <stdint.h>

#include "core/base/error.h"
#include "core/base/string_list.h"

enum input_type {
    INPUT_OTHER,
    INPUT_OBJECT,
    INPUT_BITCODE, /* LLVM's */
    INPUT_ARCHIVE,
    INPUT_LINKED, /* an executable or a shared library */
};

enum input_type input_type_in(const char *bytes, size_t size);
enum input_type input_type_of(const char *path);
/* Changes when the file is written. NULL for what is no regular file. The caller frees it. */
char *input_stamp(const char *path);
/* Makes the folder too, and keeps the mode. `to` is whole or absent, whatever happens. */
bool input_copy(const char *from, const char *to, struct error *err);

struct archive_member {
    char *name;
    size_t header; /* its offset */
    size_t size;
};

/* A file in memory, with its members if it is an archive. Changes to `bytes` stay in memory. */
struct input_file {
    char *bytes;
    size_t size;
    bool thin; /* its members are files, named from its own folder */
    struct archive_member *members;
    size_t member_count;
};

bool input_file_open(struct input_file *file, const char *path);
void input_file_release(struct input_file *file);
/* Finds the members in `bytes`, as input_file_open() does. */
void archive_list_members(struct input_file *archive);
char *archive_member_bytes(const struct input_file *archive, const struct archive_member *member);
/* Renames each member that has an earlier one's name. Returns whether there was any. */
bool archive_rename_namesakes(struct input_file *archive);
/* Writes an archive that holds this member alone. */
bool archive_write_member(const struct input_file *archive, const struct archive_member *member,
                          const char *path, struct error *err);
