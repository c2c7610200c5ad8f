/* Files, folders and paths. Returned strings are the caller's to free. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "core/base/error.h"
#include "core/base/string_list.h"
#include "core/base/text.h"

/* Appends the file's bytes. A file of more than `limit` bytes is an error. */
bool file_read(const char *path, size_t limit, struct text *content, struct error *err);
/* The trimmed content of a small file, as in /sys and /proc; NULL if it cannot be read. */
char *file_read_value(const char *path_format, ...) PRINTF_LIKE(1, 2);
bool file_write(const char *path, const struct text *content, struct error *err);
/* Checks that file_write() could work, and changes nothing. */
bool file_check_writable(const char *path, struct error *err);
bool file_exists(const char *path);

bool folder_exists(const char *path);
/* Makes the missing parents too. */
bool folder_make(const char *path, struct error *err);
/* The same, and closes it to other users, also if it exists. It must be this user's. */
bool folder_make_private(const char *path, struct error *err);
/* As folder_make(), with a .gitignore in it that hides it from any repository around it. */
bool folder_make_ignored(const char *path, struct error *err);
/* Adds the names in a folder, sorted; none if it cannot be read. */
void folder_list(const char *path, struct string_list *names);
/* Removes a file, or a folder and all in it, following no link and entering no mount. What is not
 * there is no error. */
bool tree_remove(const char *path, struct error *err);
/* Removes root/path, unless the way there leads through a link, and so perhaps out of `root`. */
bool tree_remove_inside(const char *root, const char *path, struct error *err);
/* $TMPDIR, or /tmp; not the caller's to free. */
const char *path_of_temporaries(void);
/* Adds "PATH<tab>STAMP" for everything under root/path, with paths from `root`. A file's stamp
 * changes when it is written; a folder's is always TREE_FOLDER_STAMP. Leaves out .git. */
void tree_list_stamped(const char *root, const char *path, struct string_list *entries);
#define TREE_FOLDER_STAMP "folder"
/* The bytes that a file, or a folder and all in it, take on the disk. */
double tree_size(const char *path);

/* An absolute `path` ignores `folder`. */
char *path_join(const char *folder, const char *path);
/* $XDG_CACHE_HOME/benchreg, which may not exist yet. */
char *path_of_own_cache(struct error *err);
/* Whether both exist, and are the same file. */
bool paths_name_one_file(const char *a, const char *b);
bool path_is_link(const char *path);
bool path_is_executable(const char *path);
char *path_parent(const char *path);
/* The executable that `name` means on a search path whose relative entries start at `cwd` (NULL:
 * ours), or NULL. A name with a slash is returned as it is. */
char *path_find_program(const char *name, const char *search_path, const char *cwd);

/* Takes an exclusive lock that lasts until *fd is closed. If another holds it, *fd is -1. */
bool file_try_lock(const char *path, int *fd, struct error *err);

/* `AUTO_CLOSE int fd = open(...);` is closed when the scope ends, unless it is negative. */
#define AUTO_CLOSE __attribute__((cleanup(descriptor_close)))
/* Also sets it to -1. */
void descriptor_close(int *fd);
