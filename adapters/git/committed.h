/* The files of a commit, without checking it out. Paths are from the repository's root. */
#pragma once

#include "adapters/git/git.h"

bool git_commit_has(const char *root, const char *commit, const char *path);
/* Appends the file that is at *path in HEAD as `commit` had it, and replaces *path if it had
 * another name then. False if the commit had no such file. */
bool git_read_committed(const char *root, const char *commit, char **path, struct text *content);
/* Adds the files in which git keeps HEAD and its log. */
bool git_list_head_files(const char *root, struct string_list *paths, struct error *err);
/* Adds the paths that are tracked, or else those that are neither tracked nor ignored. */
bool git_list_files(const char *root, bool tracked, struct string_list *paths, struct error *err);
