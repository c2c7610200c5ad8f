#include "adapters/symbols/frame_table.h"

#include <elfutils/libdwfl.h>
#include <link.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "core/base/alloc.h"

enum { CACHED_RULES = 8191 };

struct cached_rules {
    uint64_t address;
    Dwarf_Frame *frame;
};

struct frame_table {
    Dwfl_Module *file;
    void *image;
    size_t image_size;
    Elf *sectionless;
    Dwarf_CFI *indexed;
    struct cached_rules cache[CACHED_RULES];
};

/* Going by sections, libdw misses the index of .eh_frame if that comes second, as gold puts it, and
 * then parses every entry. Shown a file with no sections, it finds the index by its segment. */
static void open_index(struct frame_table *table, int fd)
{
    struct stat status;
    if (fstat(fd, &status) != 0 || status.st_size < (off_t)sizeof(ElfW(Ehdr)))
        return;
    ElfW(Ehdr) *header = mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_NORESERVE, fd, 0);
    if (header == MAP_FAILED)
        return;
    table->image = header;
    table->image_size = (size_t)status.st_size;
    if (header->e_ident[EI_CLASS] != (sizeof(void *) == 8 ? ELFCLASS64 : ELFCLASS32))
        return;
    header->e_shoff = 0;
    header->e_shnum = header->e_shstrndx = 0;
    table->sectionless = elf_memory(table->image, table->image_size);
    table->indexed = dwarf_getcfi_elf(table->sectionless);
}

struct frame_table *frame_table_new(Dwfl_Module *file, int fd)
{
    struct frame_table *table = alloc_zeroed(1, sizeof *table);
    table->file = file;
    open_index(table, fd);
    return table;
}

static Dwarf_Frame *look_up(const struct frame_table *table, uint64_t address)
{
    Dwarf_Frame *frame;
    Dwarf_Addr bias = 0;
    Dwarf_CFI *rules = table->indexed ? table->indexed : dwfl_module_eh_cfi(table->file, &bias);
    if (rules && dwarf_cfi_addrframe(rules, address - bias, &frame) == 0)
        return frame;
    /* .debug_frame comes second, because it means reading all the debug information. */
    rules = dwfl_module_dwarf_cfi(table->file, &bias);
    return rules && dwarf_cfi_addrframe(rules, address - bias, &frame) == 0 ? frame : NULL;
}

Dwarf_Frame *frame_table_find(struct frame_table *table, uint64_t address)
{
    if (!table)
        return NULL;
    struct cached_rules *cached = &table->cache[address % CACHED_RULES];
    if (cached->address != address) {
        free(cached->frame);
        *cached = (struct cached_rules){address, look_up(table, address)};
    }
    return cached->frame;
}

void frame_table_free(struct frame_table *table)
{
    if (!table)
        return;
    FOR_EACH (cached, &table->cache[0], CACHED_RULES)
        free(cached->frame);
    dwarf_cfi_end(table->indexed);
    elf_end(table->sectionless);
    if (table->image)
        munmap(table->image, table->image_size);
    free(table);
}
