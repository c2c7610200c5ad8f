/* Notes each link that a traced build runs, with copies of the inputs that do not outlast it.
 *
 * The folder of records holds a command under the identity of each binary, and `kept`. */
#pragma once

#include "adapters/link/command.h"
#include "adapters/os/tracer.h"

struct link_recorder;

/* The build may remove any file under `root`, and any other that it has made. */
struct link_recorder *link_recorder_open(const char *records, const char *root);
struct trace_listener *link_recorder_listener(struct link_recorder *recorder);
/* Once the tracer has finished. Keeps the links that made something which is still under `root`,
 * and frees the recorder. */
void link_recorder_close(struct link_recorder *recorder);

/* False if no link made a binary of this identity. */
bool link_record_load(const char *records, const char *identity, struct link_command *command);
/* The file, or its copy if the build changed it; NULL if it is gone. The caller frees it. */
char *link_record_input(const char *records, const struct link_argument *argument);
