/* Reads the source lines and the instructions that a profile points to. */
#pragma once

#include "adapters/formats/input.h"
#include "harness/report/profile/annotation.h"

/* The file that was asked for last. Zeroed, it is empty. */
struct source_file {
    char *path;
    struct input input;
};

/* "" if it cannot be read. It holds until another path is asked for. */
const char *source_file_text(struct source_file *source, const char *path);
/* The start of the line, less its indentation, for the caller to free; NULL if there is none. */
char *source_file_line(struct source_file *source, const char *path, unsigned number);
void source_file_release(struct source_file *source);

/* Gives what --annotate shows its text and its instructions, or says why not. */
void source_lines_add(struct annotation *annotation, struct caveats *caveats);
