#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "adapters/sampler/script_preload/script_preload.h"

static char folder[PATH_MAX - sizeof "/" SCRIPT_LIBRARY_NAME];
static char records_path[PATH_MAX];

/* The first call comes before the program has threads, or can have changed its environment. */
const char *script_folder(void)
{
    const char *given = *folder ? NULL : getenv(SCRIPT_FOLDER_VARIABLE);
    if (given && strlen(given) < sizeof folder) {
        memcpy(folder, given, strlen(given) + 1);
        snprintf(records_path, sizeof records_path, "%s/" SCRIPT_RECORDS_NAME, folder);
    }
    return *folder ? folder : NULL;
}

static void append(struct record_writer *writer, const void *bytes, size_t size, uint32_t entries)
{
    if (!writer->failed && writer->size + size > writer->capacity) {
        writer->capacity = 2 * (writer->size + size);
        char *grown = realloc(writer->bytes, writer->capacity);
        if (grown)
            writer->bytes = grown;
        else
            writer->failed = true;
    }
    if (writer->failed || !size)
        return;
    memcpy(writer->bytes + writer->size, bytes, size);
    writer->size += size;
    struct script_record record; /* where it lies, it is not aligned */
    memcpy(&record, writer->bytes + writer->record_start, sizeof record);
    record.size = (uint32_t)(writer->size - writer->record_start);
    record.entry_count += entries;
    memcpy(writer->bytes + writer->record_start, &record, sizeof record);
}

void record_begin(struct record_writer *writer, struct script_record record)
{
    record.pid = (uint32_t)getpid();
    writer->record_start = writer->size;
    append(writer, &record, sizeof record, 0);
}

void record_add_entry(struct record_writer *writer, struct script_entry entry)
{
    append(writer, &entry, sizeof entry, 1);
}

void record_add_string(struct record_writer *writer, const char *string, bool ends)
{
    append(writer, string, strlen(string) + ends, 0);
}

/* No descriptor is kept: a daemon closes all of them, and its next file would get our records. */
bool records_send(struct record_writer *writer)
{
    int errno_before = errno;
    int fd =
        writer->failed || !writer->size ? -1 : open(records_path, O_WRONLY | O_APPEND | O_CLOEXEC);
    bool sent = fd >= 0 && write(fd, writer->bytes, writer->size) == (ssize_t)writer->size;
    if (fd >= 0)
        close(fd);
    free(writer->bytes);
    *writer = (struct record_writer){0};
    errno = errno_before;
    return sent;
}

bool record_send_alone(struct script_record record)
{
    struct record_writer writer = {0};
    record_begin(&writer, record);
    return records_send(&writer);
}
