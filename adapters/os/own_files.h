/* Files that each process makes for itself, such as Java's hsperfdata_USER/PID and npm's logs.
 * Their makers list the folder and clear out old ones, and are written to do so beside each other.
 */
#pragma once

#include <sys/types.h>

#include "adapters/os/footprint.h"

/* Whether the last part of `path` holds the number of a process in that thread's session, or the
 * present time to the millisecond. */
bool own_file_is_named(const char *path, pid_t thread);
/* Whether `written` is of a kind that both commands make for themselves, each under another name;
 * or is a folder for such files, which the first to run has made. */
bool own_files_excuse(const struct footprint *writer, const struct footprint *other,
                      const char *written);
