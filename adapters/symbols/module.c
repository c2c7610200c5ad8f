#include "adapters/symbols/module.h"

#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "adapters/os/files.h"
#include "adapters/symbols/debug_file.h"

enum { MOST_COPIED_BYTES = 32 << 20 };

struct module *module_new(const char *path, const struct stat *status)
{
    struct module *module = alloc_zeroed(1, sizeof *module);
    module->path = alloc_string(path);
    module->name = basename(module->path);
    module->status = *status;
    return module;
}

static int find_debug_file(Dwfl_Module *file, void **data, const char *name, Dwarf_Addr base,
                           const char *path, const char *link, GElf_Word checksum, char **found)
{
    (void)file, (void)name, (void)base, (void)path;
    Elf *elf = *data;
    /* Any other link is to a file that dwz made, which libdw then finds by itself. */
    if (!elf || !string_equal(link, dwelf_elf_gnu_debuglink(elf, &checksum)))
        return -1;
    return debug_file_open(elf, path, found);
}

/* The kernel gives every process of our word size the same one. */
static int open_our_vdso(void)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
    if (!header)
        return -1;
    size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
    int fd = memfd_create("vdso", MFD_CLOEXEC);
    if (fd >= 0 && write(fd, header, size) != (ssize_t)size)
        descriptor_close(&fd);
    return fd;
}

/* libdw maps the file, and we would get SIGBUS if the command then copied another over it. So we
 * work from a copy of any that is the user's own, unless that would take long. */
static int open_steady(const char *path, off_t size)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0 || size > MOST_COPIED_BYTES || string_starts_with(path, "/usr/"))
        return fd;
    int copy = memfd_create("module", MFD_CLOEXEC);
    if (copy < 0)
        return fd;
    if (sendfile(copy, fd, NULL, (size_t)size) != size)
        descriptor_close(&copy);
    close(fd);
    return copy;
}

static void read_segments(struct module *module, Elf *elf)
{
    GElf_Ehdr header;
    size_t file_size;
    if (!gelf_getehdr(elf, &header) ||
        !(module->image = (const unsigned char *)elf_rawfile(elf, &file_size)))
        return;
    module->entry = header.e_entry;
    GElf_Phdr part;
    for (int i = 0; i < header.e_phnum && gelf_getphdr(elf, i, &part); i++) {
        if (part.p_offset > file_size || part.p_filesz > file_size - part.p_offset)
            continue;
        struct segment segment = {part.p_vaddr, part.p_offset, part.p_filesz};
        if (part.p_type == PT_LOAD)
            *ARRAY_PUSH(module->segments, module->segment_count) = segment;
        else if (part.p_type == PT_ARM_EXIDX && header.e_machine == EM_ARM)
            module->arm_index = segment;
    }
}

static void open_file(struct module *module)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_debug_file,
                                             .section_address = dwfl_offline_section_address};
    module->opened = true;
    int fd = -1;
    if (string_equal(module->path, VDSO_PATH))
        fd = open_our_vdso();
    else if (S_ISREG(module->status.st_mode))
        fd = open_steady(module->path, module->status.st_size);
    if (fd < 0)
        return;
    if (!(module->session = dwfl_begin(&callbacks)))
        alloc_failed();
    module->file = dwfl_report_elf(module->session, module->name, module->path, fd, 0, true);
    dwfl_report_end(module->session, NULL, NULL);
    if (!module->file) {
        close(fd); /* else libdw has taken it */
        return;
    }
    module->frames = frame_table_new(module->file, fd);

    Dwarf_Addr bias;
    Elf *elf = dwfl_module_getelf(module->file, &bias);
    void **data;
    dwfl_module_info(module->file, &data, NULL, NULL, NULL, NULL, NULL, NULL);
    *data = elf;
    read_segments(module, elf);
    symbol_table_init(&module->symbols, module->file);
    GElf_Ehdr header;
    if (gelf_getehdr(elf, &header) && header.e_type == ET_EXEC)
        symbol_table_init_stubs(&module->stubs, module->file);
}

uint64_t module_address(struct module *module, uint64_t file_offset)
{
    if (!module->opened)
        open_file(module);
    FOR_EACH (segment, module->segments, module->segment_count)
        if (file_offset - segment->offset < segment->size)
            return segment->address + (file_offset - segment->offset);
    return file_offset;
}

uint32_t module_word(const struct module *module, uint64_t address)
{
    uint32_t word = 0;
    FOR_EACH (segment, module->segments, module->segment_count) {
        uint64_t into = address - segment->address;
        if (into < segment->size && sizeof word <= segment->size - into)
            memcpy(&word, module->image + segment->offset + into, sizeof word);
    }
    return word;
}

void module_free(struct module *module)
{
    frame_table_free(module->frames);
    source_lines_release(&module->lines);
    symbol_table_release(&module->symbols);
    symbol_table_release(&module->stubs);
    dwfl_end(module->session);
    free(module->segments);
    free(module->path);
    free(module);
}
