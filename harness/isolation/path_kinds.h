/* What a path is for, as far as its name and mode tell. Paths are absolute and canonical. */
#pragma once

#include <time.h>

#include "core/base/string_list.h"

/* The rest of `path` after `folder` and its slash, "" for the folder itself, or else NULL. */
const char *path_within(const char *path, const char *folder);
/* Whether a part of it between slashes matches one of the globs, which end in NULL. */
bool path_has_part(const char *path, const char *const *globs);

static const char *const build_records[] = {"CMakeCache.txt", "build.ninja"};

bool path_is_elf(const char *path);
/* A program, script or library. */
bool path_is_code(const char *path);
/* For these two, the folders that `checkout` lies in say nothing about what is inside it. */
/* In a download or compiler cache, whose entries are named by their content or version. */
bool path_is_cache(const char *path, const char *checkout, const struct string_list *env);
/* In a tool's or the system's own records, such as ~/.cargo or /var/lib. */
bool path_is_tool_state(const char *path, const char *checkout, const struct string_list *env);
/* Directly in a folder that PATH names. */
bool path_is_on_search_path(const char *path, const struct string_list *env);
/* In a folder that `make install` fills, such as bin or share. */
bool path_is_installed(const char *path);
/* What ties a build folder to the sources that it was configured for. */
bool path_is_build_record(const char *path);
bool path_is_log(const char *path);
/* In a virtual environment or node_modules under `root`: other people's code. */
bool path_is_dependency(const char *path, const char *root);

/* For a compiled Python module, which is read in its place, the source's path; else a copy. */
char *path_of_source(const char *path);

static inline bool time_is_later(struct timespec a, struct timespec b)
{
    return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

/* Whether both are missing, or both hold the same bytes. */
bool files_equal(const char *a, const char *b);

/* Finds a tree's files by their last name. Zeroed but for `root`, it reads the tree when asked. */
struct name_index {
    const char *root;
    struct string_list entries; /* NAME/PATH, sorted */
    bool filled;
};

/* Adds the paths, from the root, of the files that have the same last name as `path`. */
void name_index_find(struct name_index *index, const char *path, struct string_list *found);
void name_index_release(struct name_index *index);
