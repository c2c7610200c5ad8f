#include "adapters/symbols/debug_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include "adapters/os/files.h"

#define DEBUG_ROOT "/usr/lib/debug"

/* In hexadecimal; NULL if it has none. */
static char *build_id_of(Elf *elf)
{
    const void *bytes;
    ssize_t length = dwelf_elf_gnu_build_id(elf, &bytes);
    struct text digits = {0};
    for (ssize_t i = 0; i < length; i++)
        text_printf(&digits, "%02x", ((const unsigned char *)bytes)[i]);
    return digits.data;
}

static bool belongs(int fd, const char *build_id, GElf_Word checksum)
{
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    if (!elf)
        return false;
    bool same;
    if (build_id) {
        AUTO_FREE char *its_id = build_id_of(elf);
        same = string_equal(build_id, its_id);
    } else {
        size_t size;
        const char *bytes = elf_rawfile(elf, &size);
        same = bytes && crc32_z(0, (const Bytef *)bytes, size) == checksum;
    }
    elf_end(elf);
    return same;
}

int debug_file_open(Elf *stripped, const char *path, char **found)
{
    AUTO(string_list) candidates = {0};
    AUTO_FREE char *build_id = build_id_of(stripped);
    if (build_id)
        string_list_printf(&candidates, DEBUG_ROOT "/.build-id/%.2s/%s.debug", build_id,
                           build_id + 2);
    GElf_Word checksum = 0;
    const char *link = dwelf_elf_gnu_debuglink(stripped, &checksum);
    AUTO_FREE char *folder = path_parent(path);
    if (link) {
        string_list_printf(&candidates, "%s/%s", folder, link);
        string_list_printf(&candidates, "%s/.debug/%s", folder, link);
        string_list_printf(&candidates, DEBUG_ROOT "%s/%s", folder, link);
    } else if (build_id) {
        string_list_printf(&candidates, "%s.debug", path);
    }
    FOR_EACH (candidate, candidates.items, candidates.count) {
        if (string_equal(*candidate, path))
            continue;
        int fd = open(*candidate, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        if (fd >= 0 && belongs(fd, build_id, checksum)) {
            *found = alloc_string(*candidate);
            return fd;
        }
        descriptor_close(&fd);
    }
    return -1;
}
