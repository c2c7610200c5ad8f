#include "adapters/os/interpreter.h"

#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <string.h>
#include <unistd.h>

#include "adapters/os/files.h"

static char *loader_of(int fd, const ElfW(Ehdr) * header)
{
    ElfW(Phdr) segment;
    char name[PATH_MAX] = {0};
    for (size_t i = 0; header->e_phentsize == sizeof segment && i < header->e_phnum; i++) {
        off_t offset = (off_t)(header->e_phoff + i * sizeof segment);
        if (pread(fd, &segment, sizeof segment, offset) != sizeof segment)
            break;
        if (segment.p_type == PT_INTERP &&
            pread(fd, name, PATH_MAX - 1, (off_t)segment.p_offset) > 0)
            return alloc_string(name);
    }
    return NULL;
}

static char *interpreter_in(int fd)
{
    union {
        char line[257]; /* the kernel reads 256 bytes */
        ElfW(Ehdr) header;
    } start = {.line = {0}};
    if (pread(fd, start.line, sizeof start.line - 1, 0) <= 0)
        return NULL;
    if (string_starts_with(start.line, ELFMAG))
        return loader_of(fd, &start.header);
    if (!string_starts_with(start.line, "#!"))
        return NULL;
    const char *name = start.line + 2 + strspn(start.line + 2, " \t");
    return alloc_substring(name, strcspn(name, " \t\n"));
}

char *interpreter_of(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    char *interpreter = fd < 0 ? NULL : interpreter_in(fd);
    descriptor_close(&fd);
    return interpreter;
}
