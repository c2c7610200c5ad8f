#include "adapters/link/input_file.h"

#include <ar.h>
#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "adapters/os/files.h"
#include "core/base/intern.h"

#define THIN_MAGIC "!<thin>\n"
enum { MAGIC_BYTES = EI_NIDENT + 2 };

enum input_type input_type_in(const char *bytes, size_t size)
{
    if (size >= SARMAG && (!memcmp(bytes, ARMAG, SARMAG) || !memcmp(bytes, THIN_MAGIC, SARMAG)))
        return INPUT_ARCHIVE;
    if (size < MAGIC_BYTES)
        return INPUT_OTHER;
    if (!memcmp(bytes, "BC\xc0\xde", 4))
        return INPUT_BITCODE;
    if (memcmp(bytes, ELFMAG, SELFMAG) != 0)
        return INPUT_OTHER;
    char type = bytes[EI_NIDENT + (bytes[EI_DATA] == ELFDATA2MSB)];
    return type == ET_REL                      ? INPUT_OBJECT
           : type == ET_EXEC || type == ET_DYN ? INPUT_LINKED
                                               : INPUT_OTHER;
}

/* It does not wait, should the file be a pipe. */
static int open_input(const char *path)
{
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

enum input_type input_type_of(const char *path)
{
    char bytes[MAGIC_BYTES];
    AUTO_CLOSE int fd = open_input(path);
    ssize_t got = fd < 0 ? -1 : pread(fd, bytes, sizeof bytes, 0);
    return got < 0 ? INPUT_OTHER : input_type_in(bytes, (size_t)got);
}

char *input_stamp(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    return alloc_format("%lld %lld.%09ld", (long long)status.st_size,
                        (long long)status.st_mtim.tv_sec, (long)status.st_mtim.tv_nsec);
}

bool input_copy(const char *from, const char *to, struct error *err)
{
    AUTO_FREE char *folder = path_parent(to);
    AUTO_FREE char *draft = alloc_format("%s.part", to);
    AUTO_CLOSE int source = open_input(from);
    struct stat status;
    if (source < 0 || fstat(source, &status) != 0)
        return error_set_errno(err, "cannot read %s", from);
    if (!folder_make(folder, err))
        return false;
    AUTO_CLOSE int copy = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    ssize_t sent = -1;
    while (copy >= 0 && (sent = sendfile(copy, source, NULL, 1 << 30)) > 0)
        continue;
    if (sent == 0 && fchmod(copy, status.st_mode & 07777) == 0 && rename(draft, to) == 0)
        return true;
    error_set_errno(err, "cannot write %s", to);
    unlink(draft);
    return false;
}

static size_t number_in(const char *field, size_t length)
{
    AUTO_FREE char *digits = alloc_substring(field, length);
    return strtoul(digits, NULL, 10);
}

static char *member_name(const struct ar_hdr *header, const char *names, size_t names_size)
{
    const char *name = header->ar_name;
    size_t length = sizeof header->ar_name;
    if (name[0] == '/') {
        size_t offset = number_in(name + 1, length - 1);
        name = offset < names_size ? names + offset : "";
        const char *end = offset < names_size ? memchr(name, '\n', names_size - offset) : NULL;
        length = end ? (size_t)(end - name) : 0;
    }
    while (length && (name[length - 1] == ' ' || name[length - 1] == '/'))
        length--;
    return alloc_substring(name, length);
}

void archive_list_members(struct input_file *archive)
{
    if (input_type_in(archive->bytes, archive->size) != INPUT_ARCHIVE)
        return;
    archive->thin = !memcmp(archive->bytes, THIN_MAGIC, SARMAG);
    const char *names = NULL;
    size_t names_size = 0;
    for (size_t at = SARMAG; at + sizeof(struct ar_hdr) <= archive->size;) {
        const struct ar_hdr *header = (const struct ar_hdr *)(archive->bytes + at);
        size_t size = number_in(header->ar_size, sizeof header->ar_size);
        bool is_table =
            header->ar_name[0] == '/' && (header->ar_name[1] < '0' || header->ar_name[1] > '9');
        size_t stored = is_table || !archive->thin ? size : 0;
        if (stored > archive->size - at - sizeof *header)
            return;
        if (!is_table) {
            *ARRAY_PUSH(archive->members, archive->member_count) =
                (struct archive_member){member_name(header, names, names_size), at, stored};
        } else if (header->ar_name[1] == '/') {
            names = (const char *)(header + 1);
            names_size = size;
        }
        at += sizeof *header + stored + stored % 2;
    }
}

bool input_file_open(struct input_file *file, const char *path)
{
    AUTO_CLOSE int fd = open_input(path);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    void *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0);
    if (bytes == MAP_FAILED)
        return false;
    *file = (struct input_file){.bytes = bytes, .size = (size_t)status.st_size};
    archive_list_members(file);
    return true;
}

void input_file_release(struct input_file *file)
{
    if (file->bytes)
        munmap(file->bytes, file->size);
    FOR_EACH (member, file->members, file->member_count)
        free(member->name);
    free(file->members);
    *file = (struct input_file){0};
}

char *archive_member_bytes(const struct input_file *archive, const struct archive_member *member)
{
    return archive->bytes + member->header + sizeof(struct ar_hdr);
}

/* The new name fits in the header, so the offsets in the archive's index still hold. */
bool archive_rename_namesakes(struct input_file *archive)
{
    AUTO(intern_table) names = {0};
    size_t renamed = 0;
    FOR_EACH (member, archive->members, archive->thin ? 0 : archive->member_count) {
        size_t known = names.count;
        if (intern_add(&names, TUPLE(member->name)) == known)
            continue;
        struct ar_hdr *header = (struct ar_hdr *)(archive->bytes + member->header);
        AUTO_FREE char *field = alloc_format("again-%zu.o/%16s", ++renamed, "");
        memcpy(header->ar_name, field, sizeof header->ar_name);
    }
    return renamed;
}

static void append_entry(struct text *archive, const char *name, const char *bytes, size_t size)
{
    text_printf(archive, "%-16s%-12d%-6d%-6d%-8d%-10zu" ARFMAG, name, 0, 0, 0, 644, size);
    text_append_bytes(archive, bytes, size);
    text_repeat(archive, "\n", size % 2);
}

bool archive_write_member(const struct input_file *archive, const struct archive_member *member,
                          const char *path, struct error *err)
{
    AUTO(text) bytes = {0};
    AUTO_FREE char *names = alloc_format("%s/\n", member->name);
    text_append(&bytes, ARMAG);
    append_entry(&bytes, "//", names, strlen(names));
    append_entry(&bytes, "/0", archive_member_bytes(archive, member), member->size);
    return file_write(path, &bytes, err);
}
