#include "adapters/formats/json_splitter.h"

#include <fcntl.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "adapters/os/signals.h"

enum { BUFFER_SIZE = 1 << 16 };

void json_cutter_init(struct json_cutter *cutter, const char *bytes, size_t length)
{
    *cutter = (struct json_cutter){.at = bytes, .end = bytes + length, .line = 1};
}

bool json_cutter_open(struct json_cutter *cutter, const char *path, struct error *err)
{
    json_cutter_init(cutter, "", 0);
    int fd = string_equal(path, "-") ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                     : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return error_set_errno(err, "cannot read it");
    cutter->file = gzdopen(fd, "r");
    if (!cutter->file)
        alloc_failed();
    cutter->buffer = alloc_zeroed(BUFFER_SIZE, 1);
    return true;
}

static bool has_more(struct json_cutter *cutter)
{
    if (cutter->at < cutter->end)
        return true;
    if (!cutter->file || signals_received())
        return false;
    int got = gzread(cutter->file, cutter->buffer, BUFFER_SIZE);
    cutter->at = cutter->buffer;
    cutter->end = cutter->buffer + (got > 0 ? got : 0);
    return got > 0;
}

static bool check_reading(const struct json_cutter *cutter, struct error *err)
{
    int code = Z_OK;
    const char *message = cutter->file ? gzerror(cutter->file, &code) : "";
    const char *cause = strstr(message, ": "); /* after zlib's name for the descriptor */
    return code == Z_OK || error_set(err, "cannot read it: %s", cause ? cause + 2 : message);
}

static bool refuse_the_end(const struct json_cutter *cutter, struct error *err)
{
    return check_reading(cutter, err) &&
           error_set(err, "it ends early, on line %zu; was it cut short?", cutter->line);
}

static bool starts_with(const struct json_cutter *cutter, const char *bytes, size_t length)
{
    return (size_t)(cutter->end - cutter->at) >= length && memcmp(cutter->at, bytes, length) == 0;
}

bool json_cutter_start(struct json_cutter *cutter, struct error *err)
{
    if (has_more(cutter) && starts_with(cutter, "\xef\xbb\xbf", 3))
        cutter->at += 3;
    if (starts_with(cutter, "\xff\xfe", 2) || starts_with(cutter, "\xfe\xff", 2))
        return error_set(err, "it is UTF-16; convert it with `iconv -f UTF-16 -t UTF-8`");
    if (starts_with(cutter, GZIP_MAGIC, 2))
        return error_set(err, "it is compressed; unpack it with gunzip");
    if (starts_with(cutter, "PK\3\4", 4))
        return error_set(err, "it is a zip archive; unpack it, and name what was in it");
    if (starts_with(cutter, "SQLite format 3", 16))
        return error_set(err,
                         "it is a database, which `benchreg merge` reads only as a plain file");
    return json_cutter_peek(cutter) >= 0 ||
           (check_reading(cutter, err) && error_set(err, "it is empty"));
}

static bool is_space(char byte)
{
    return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
}

int json_cutter_peek(struct json_cutter *cutter)
{
    for (; has_more(cutter); cutter->line += *cutter->at++ == '\n')
        if (!is_space(*cutter->at))
            return (unsigned char)*cutter->at;
    return -1;
}

bool json_cutter_take(struct json_cutter *cutter, char punctuation)
{
    bool found = json_cutter_peek(cutter) == punctuation;
    cutter->at += found;
    return found;
}

bool json_cutter_expect(struct json_cutter *cutter, char punctuation, struct error *err)
{
    if (json_cutter_peek(cutter) < 0)
        return refuse_the_end(cutter, err);
    return json_cutter_take(cutter, punctuation) ||
           error_set(err, "line %zu: '%c' was expected", cutter->line, punctuation);
}

struct scan {
    size_t depth;
    bool in_string;
    bool escaped;
};

/* Moves on through what is in hand. True if the value has ended. */
static bool scan_on(struct json_cutter *cutter, struct scan *scan)
{
    for (; cutter->at < cutter->end; cutter->at++) {
        char byte = *cutter->at;
        bool closes = byte == '}' || byte == ']';
        if (scan->in_string) {
            scan->in_string = scan->escaped || byte != '"';
            scan->escaped = !scan->escaped && byte == '\\';
        } else if (!scan->depth && (closes || byte == ',' || byte == ':' || is_space(byte))) {
            return true;
        } else {
            scan->in_string = byte == '"';
            scan->depth += byte == '{' || byte == '[';
            scan->depth -= closes;
        }
        cutter->line += byte == '\n';
    }
    return false;
}

json_t *json_cutter_value(struct json_cutter *cutter, struct error *err)
{
    json_cutter_peek(cutter);
    size_t first_line = cutter->line;
    text_truncate(&cutter->piece, 0);
    struct scan scan = {0};
    bool ended = false;
    while (!ended && has_more(cutter)) {
        const char *from = cutter->at;
        ended = scan_on(cutter, &scan);
        size_t length = (size_t)(cutter->at - from);
        if (cutter->piece.length + length > (size_t)JSON_PIECE_LIMIT_MIB << 20) {
            error_set(err, "line %zu: one value is over the limit of %d MiB", first_line,
                      JSON_PIECE_LIMIT_MIB);
            return NULL;
        }
        text_append_bytes(&cutter->piece, from, length);
    }
    if (!ended) {
        refuse_the_end(cutter, err);
        return NULL;
    }
    json_error_t problem;
    json_t *value = json_loadb(text_string(&cutter->piece), cutter->piece.length,
                               JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, &problem);
    if (!value)
        error_set(err, "line %zu: it is not valid JSON: %s",
                  first_line + (size_t)(problem.line > 1 ? problem.line - 1 : 0), problem.text);
    return value;
}

bool json_cutter_finish(struct json_cutter *cutter, struct error *err)
{
    if (json_cutter_peek(cutter) >= 0)
        return error_set(err, "line %zu: more follows the document; give each a file of its own",
                         cutter->line);
    return check_reading(cutter, err);
}

void json_cutter_release(struct json_cutter *cutter)
{
    if (cutter->file)
        gzclose(cutter->file);
    free(cutter->buffer);
    text_release(&cutter->piece);
    *cutter = (struct json_cutter){0};
}
