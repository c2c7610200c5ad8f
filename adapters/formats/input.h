/* Opens a user's file for any reader: unpacks gzip, turns UTF-16 into UTF-8, drops a byte order
 * mark, and refuses by name what no reader takes. Errors call the file "it". */
#pragma once

#include <iconv.h>
#include <sys/stat.h>

#include "core/base/error.h"
#include "core/base/text.h"

#define INPUT_STANDARD_NAME "standard input"
/* Readers of lines pass over one on any line, because files get joined. */
#define BYTE_ORDER_MARK "\ufeff"

/* A pipe's size cannot be asked beforehand, so an endless one must be refused early. */
enum { INPUT_MOST_FILE_BYTES = 1 << 30, INPUT_MOST_PIPED_BYTES = 128 << 20 };

struct input {
    const char *name; /* for people */
    struct stat status;
    struct text text;      /* what has been read; a reader that streams empties it */
    struct gzFile_s *file; /* NULL once all has been read */
    iconv_t converter;     /* NULL unless there is an encoding to convert from */
    const char *encoding;
    struct text unconverted;
};

/* Reads the start of the file. "-" is standard input. Release the input whatever the outcome. */
bool input_open(struct input *input, const char *path, struct error *err);
/* The same for all of a file that is in memory, and not compressed. */
bool input_of_bytes(struct input *input, const char *bytes, size_t length, struct error *err);
/* Converts it from this encoding, if that is not NULL and no byte order mark has told another. */
bool input_decode(struct input *input, const char *encoding, struct error *err);
/* Adds to the text. There must be a `file`. */
bool input_read_more(struct input *input, struct error *err);
/* Past `most_bytes`, the error ends in `advice`. A pipe has its own limit. */
bool input_read_all(struct input *input, size_t most_bytes, const char *advice, struct error *err);
void input_release(struct input *input);
