#include "adapters/os/mapping.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "adapters/os/files.h"

static bool map_descriptor(struct mapping *mapping, int fd)
{
    struct stat status;
    if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    size_t length = (size_t)status.st_size;
    void *bytes =
        length ? mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, fd, 0)
               : NULL;
    if (bytes == MAP_FAILED)
        return false;
    *mapping = (struct mapping){bytes, length};
    return (off_t)length == status.st_size;
}

bool mapping_init(struct mapping *mapping, const char *path)
{
    *mapping = (struct mapping){0};
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool mapped = fd >= 0 && map_descriptor(mapping, fd);
    descriptor_close(&fd);
    return mapped;
}

void mapping_release(struct mapping *mapping)
{
    if (mapping->bytes)
        munmap(mapping->bytes, mapping->length);
    *mapping = (struct mapping){0};
}
