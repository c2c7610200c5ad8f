/* The files from which a run's script functions get their names: the records of the preloaded
 * library, and perf's maps. Both are read as they grow, since a JIT compiler reuses its memory. */
#pragma once

#include <time.h>

#include "adapters/sampler/script_names.h"
#include "adapters/symbols/perf_map.h"
#include "core/base/error.h"
#include "core/base/string_list.h"

struct script_files {
    char *folder; /* NULL: nothing is to be preloaded */
    int records_fd;
    struct error failure;       /* why the library is not preloaded; else its message is empty */
    struct string_list sources; /* in pairs: a file as a function gives it, and its path */

    /* Of the current run. */
    char *cwd;
    struct script_names names;
    uint64_t records_read; /* bytes */
    uint64_t sample;
    time_t began;
};

void script_files_init(struct script_files *files, const char *folder);
/* Has the library loaded into whatever gets this environment, if that can be done. */
void script_files_preload(struct script_files *files, const char *cwd, struct string_list *env);
/* Catches up with what the run has written. Earlier answers are void. */
void script_files_begin_sample(struct script_files *files);
const struct perf_map_entry *script_files_find_mapped(struct script_files *files,
                                                      struct script_process *process,
                                                      uint64_t address);
/* A function's file, as a path that opens if one can be found. */
const char *script_files_find_source(struct script_files *files, const char *file);
/* Also removes the maps that the run's processes left in /tmp. */
void script_files_forget_run(struct script_files *files);
void script_files_release(struct script_files *files);
