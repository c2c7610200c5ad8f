#include "adapters/formats/input.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "adapters/os/signals.h"

enum { CHUNK_BYTES = 1 << 16 };

/* What people bring by mistake. */
static const struct {
    const char *magic;
    const char *advice;
} refused[] = {
    {"PK\3\4", "a workbook or a zip archive; save the sheet as CSV, or unpack it"},
    {"\xd0\xcf\x11\xe0", "a workbook; save the sheet as CSV"},
    {"\x1f\x8b", "compressed; run gunzip on it"},
    {"SQLite format 3", "a database; if it is benchreg's, give the plain file to `benchreg merge`"},
    {"PERFILE2", "a recording of `perf record`; `profile --from` takes what `perf script` prints, "
                 "and `import` what `perf stat` prints"},
    {"\177ELF", "a program; to profile it, put it after --"},
    {"\x81rforpl\xff", "a raw LLVM profile; run the program under --sampler llvm"},
    {"version https://git-lfs", "a Git LFS pointer; run `git lfs pull`"},
};

static bool append(struct input *input, const char *bytes, size_t length, struct error *err)
{
    text_append_bytes(input->converter ? &input->unconverted : &input->text, bytes, length);
    char *next = input->unconverted.data;
    size_t left = input->unconverted.length;
    for (int problem = E2BIG; input->converter && problem == E2BIG;) {
        char chunk[CHUNK_BYTES + MB_LEN_MAX];
        char *end = chunk;
        size_t room = CHUNK_BYTES;
        problem = iconv(input->converter, &next, &left, &end, &room) == (size_t)-1 ? errno : 0;
        /* EINVAL is a part of a character, whose rest may yet come. */
        if (problem == EILSEQ || (problem == EINVAL && !input->file))
            return error_set(err, "it is not valid %s; save it as UTF-8", input->encoding);
        if (!problem && !input->file) /* a last letter may be waiting for an accent */
            iconv(input->converter, NULL, NULL, &end, &(size_t){MB_LEN_MAX});
        text_append_bytes(&input->text, chunk, (size_t)(end - chunk));
    }
    text_keep_tail(&input->unconverted, left);
    return true;
}

bool input_decode(struct input *input, const char *encoding, struct error *err)
{
    if (!encoding || input->converter)
        return true;
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return error_set(err, "there is no encoding '%s'; see `iconv --list`", encoding);
    input->converter = converter;
    input->encoding = encoding;
    input->unconverted = input->text;
    input->text = (struct text){0};
    return append(input, "", 0, err);
}

static bool examine_start(struct input *input, struct error *err)
{
    const char *start = text_string(&input->text);
    FOR_EACH (kind, refused, COUNT_OF(refused))
        if (string_starts_with(start, kind->magic))
            return error_set(err, "it is %s", kind->advice);
    if (string_starts_with(start, "\xff\xfe") || string_starts_with(start, "\xfe\xff"))
        return input_decode(input, "UTF-16", err);
    if (string_starts_with(start, BYTE_ORDER_MARK))
        text_keep_tail(&input->text, input->text.length - strlen(BYTE_ORDER_MARK));
    return true;
}

bool input_read_more(struct input *input, struct error *err)
{
    if (signals_received())
        return error_set(err, "it was interrupted");
    char chunk[CHUNK_BYTES];
    int got = gzread(input->file, chunk, sizeof chunk);
    int code = Z_OK;
    const char *message = gzerror(input->file, &code);
    const char *cause = strstr(message, ": "); /* after zlib's name for the descriptor */
    if (code != Z_OK)
        return error_set(err, "cannot read it: %s", cause ? cause + 2 : message);
    if (got < CHUNK_BYTES) {
        gzclose(input->file);
        input->file = NULL;
    }
    return append(input, chunk, (size_t)got, err);
}

bool input_open(struct input *input, const char *path, struct error *err)
{
    bool standard = string_equal(path, "-");
    input->name = standard ? INPUT_STANDARD_NAME : path;
    int fd = standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0 || !(input->file = gzdopen(fd, "r")) || fstat(fd, &input->status) != 0)
        return error_set_errno(err, "cannot read it");
    return input_read_more(input, err) && examine_start(input, err);
}

bool input_of_bytes(struct input *input, const char *bytes, size_t length, struct error *err)
{
    return append(input, bytes, length, err) && examine_start(input, err);
}

bool input_read_all(struct input *input, size_t most_bytes, const char *advice, struct error *err)
{
    while (input->status.st_size <= (off_t)most_bytes && input->text.length <= most_bytes) {
        if (!S_ISREG(input->status.st_mode) && input->text.length > INPUT_MOST_PIPED_BYTES)
            return error_set(err, "it is past a pipe's limit of %d KiB; save it to a file",
                             INPUT_MOST_PIPED_BYTES >> 10);
        if (!input->file)
            return true;
        if (!input_read_more(input, err))
            return false;
    }
    return error_set(err, "it is past the limit of %zu MiB%s", most_bytes >> 20, advice);
}

void input_release(struct input *input)
{
    if (input->file)
        gzclose(input->file);
    if (input->converter)
        iconv_close(input->converter);
    text_release(&input->text);
    text_release(&input->unconverted);
    *input = (struct input){0};
}
