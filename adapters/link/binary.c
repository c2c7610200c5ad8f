#include "adapters/link/binary.h"

#include <fnmatch.h>
#include <gelf.h>
#include <inttypes.h>
#include <string.h>
#include <zlib.h>

#include "adapters/link/input_file.h"
#include "adapters/os/digest.h"
#include "core/base/text.h"

struct reading {
    Elf *elf;
    struct binary *binary;
    struct string_list contents;
    struct string_list interface;
};

static void reading_release(struct reading *reading)
{
    elf_end(reading->elf);
    string_list_release(&reading->contents);
    string_list_release(&reading->interface);
}

/* What strip and its like remove or add. */
static bool is_for_tools(const char *name, const GElf_Shdr *header)
{
    static const char *const names[] = {".debug*",       ".zdebug*",         ".gnu_debug*",
                                        ".gdb_index",    ".comment",         ".stab*",
                                        ".gnu.warning*", ".gnu.lto_*",       ".gnu.debuglto_*",
                                        ".llvm*",        ".GCC.command.line"};
    if (header->sh_type == SHT_NOTE)
        return true;
    if (header->sh_flags & SHF_ALLOC)
        return false;
    FOR_EACH (glob, names, COUNT_OF(names))
        if (fnmatch(*glob, name, 0) == 0)
            return true;
    return header->sh_type != SHT_PROGBITS;
}

static void read_dynamic(struct reading *reading, Elf_Data *data, size_t strings)
{
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(data, i, &entry) && entry.d_tag != DT_NULL; i++) {
        bool is_path = entry.d_tag == DT_RPATH || entry.d_tag == DT_RUNPATH;
        if (!is_path && entry.d_tag != DT_NEEDED && entry.d_tag != DT_SONAME) {
            string_list_printf(&reading->contents, "%" PRId64 " %" PRIu64, entry.d_tag,
                               entry.d_un.d_val);
            continue;
        }
        const char *name =
            string_or_empty(elf_strptr(reading->elf, strings, (size_t)entry.d_un.d_val));
        if (is_path) {
            alloc_replace(&reading->binary->run_path, name[0] ? alloc_string(name) : NULL);
            reading->binary->old_run_path = entry.d_tag == DT_RPATH;
        } else {
            string_list_printf(&reading->interface, "library %d %s",
                               entry.d_tag == DT_NEEDED ? i : -1, name);
        }
    }
}

static void read_symbols(struct reading *reading, Elf_Data *data, size_t strings)
{
    GElf_Sym symbol;
    for (int i = 1; gelf_getsym(data, i, &symbol); i++)
        if (GELF_ST_BIND(symbol.st_info) != STB_LOCAL)
            string_list_printf(&reading->interface, "%s %s",
                               symbol.st_shndx == SHN_UNDEF ? "import" : "export",
                               string_or_empty(elf_strptr(reading->elf, strings, symbol.st_name)));
}

static void read_section(struct reading *reading, Elf_Scn *section, const GElf_Shdr *header,
                         const char *name)
{
    struct binary *binary = reading->binary;
    GElf_Word type = header->sh_type;
    binary->has_symbols |= type == SHT_SYMTAB;
    binary->has_debug_info |= string_ends_with(name, "debug_info");
    binary->has_d_runtime |= string_equal(name, "__minfo");
    binary->code_bytes += header->sh_flags & SHF_EXECINSTR ? header->sh_size : 0;
    if (is_for_tools(name, header))
        return;
    if (type == SHT_INIT_ARRAY || type == SHT_FINI_ARRAY)
        string_list_printf(&reading->interface, "%s %" PRIu64, name, header->sh_size);
    const Elf_Data *raw = NULL;
    /* strip renumbers the sections that symbols name. */
    if (type == SHT_DYNSYM)
        read_symbols(reading, elf_getdata(section, NULL), header->sh_link);
    else if (type == SHT_DYNAMIC)
        read_dynamic(reading, elf_getdata(section, NULL), header->sh_link);
    else if (type != SHT_STRTAB)
        raw = elf_rawdata(section, NULL);
    if (header->sh_size)
        string_list_printf(&reading->contents, "%s %" PRIx64 " %" PRIu64 " %lx", name,
                           header->sh_addr, header->sh_size,
                           raw && raw->d_buf ? crc32_z(0, raw->d_buf, raw->d_size) : 0);
}

static uint64_t later(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* Returns where the last segment ends in the file. */
static uint64_t read_segments(struct reading *reading)
{
    uint64_t end = 0;
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(reading->elf, i, &segment); i++) {
        end = later(end, segment.p_offset + segment.p_filesz);
        if (segment.p_type == PT_GNU_STACK)
            string_list_printf(&reading->interface, "stack %u", segment.p_flags);
    }
    return end;
}

bool binary_read(struct binary *binary, const char *path)
{
    AUTO(input_file) file = {0};
    if (input_type_of(path) != INPUT_LINKED || !input_file_open(&file, path))
        return false;
    elf_version(EV_CURRENT);
    AUTO(reading) reading = {.elf = elf_memory(file.bytes, file.size), .binary = binary};
    GElf_Ehdr head;
    size_t names = 0;
    if (!gelf_getehdr(reading.elf, &head))
        return false;
    elf_getshdrstrndx(reading.elf, &names);
    uint64_t end =
        later(read_segments(&reading), head.e_shoff + (uint64_t)head.e_shnum * head.e_shentsize);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL;
         (section = elf_nextscn(reading.elf, section)) && gelf_getshdr(section, &header);) {
        read_section(&reading, section, &header,
                     string_or_empty(elf_strptr(reading.elf, names, header.sh_name)));
        end = later(end, header.sh_type == SHT_NOBITS ? 0 : header.sh_offset + header.sh_size);
    }
    string_list_printf(&reading.contents, "entry %" PRIx64 ", %" PRIu64 " bytes appended",
                       head.e_entry, later(file.size, end) - end);
    string_list_sort_unique(&reading.interface);
    binary->interface = digest_strings(&reading.interface);
    string_list_add(&reading.contents, binary->interface);
    string_list_sort_unique(&reading.contents);
    binary->identity = digest_strings(&reading.contents);
    return true;
}

void binary_release(struct binary *binary)
{
    FREE_EACH(binary->identity, binary->interface, binary->run_path);
    *binary = (struct binary){0};
}
