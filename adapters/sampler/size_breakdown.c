#include "adapters/sampler/size_breakdown.h"

#include <fnmatch.h>
#include <gelf.h>
#include <limits.h>
#include <string.h>
#include <sys/param.h>

#include "adapters/os/files.h"
#include "adapters/symbols/debug_file.h"
#include "adapters/symbols/symbols.h"
#include "core/profile/function_name.h"
#include "core/profile/size_profile.h"
#include "core/run/metric.h"

#define HEADERS "[headers]"
enum { WIDEST_ALIGNMENT = 64 }; /* of functions */

/* A section, or a table of headers. */
struct region {
    const char *name;
    size_t index;
    GElf_Shdr header;
};

/* The bytes of one symbol. */
struct extent {
    size_t section;
    uint64_t offset; /* in that */
    uint64_t size;
    const char *name;
    bool local;
};

struct breakdown {
    struct profile *profile;
    Elf *elf;
    Elf *debug; /* its separate debug file, or NULL */
    GElf_Ehdr head;
    bool stripped;
    struct region *regions;
    size_t region_count;
    struct extent *extents;
    size_t extent_count;
};

static void breakdown_release(struct breakdown *breakdown)
{
    elf_end(breakdown->elf);
    elf_end(breakdown->debug);
    FREE_EACH(breakdown->regions, breakdown->extents);
}

/* With no `part`, they are the section's own. */
static void charge(struct profile *profile, const char *section, const char *part, uint64_t bytes)
{
    if (!bytes)
        return;
    size_t thread = profile_thread(profile, "", 0, 0);
    size_t node =
        profile_node(profile, thread, PROFILE_ROOT, profile_function(profile, section, section));
    if (part)
        node = profile_node(profile, thread, node, profile_function(profile, part, section));
    profile->nodes[node].self += (double)bytes;
}

/* Less its version, and the numbers that tell one compilation's namesakes apart, as in table.3. */
static char *name_of_symbol(const char *raw)
{
    static const char switch_table[] = "switch.table.";
    raw += string_starts_with(raw, switch_table) ? strlen(switch_table) : 0;
    AUTO_FREE char *bare = alloc_substring(raw, strcspn(raw, "@"));
    if (strchr(bare, '.'))
        alloc_replace(&bare, function_name_stable(bare));
    for (char *dot; (dot = strrchr(bare, '.')) && dot > bare && dot[1] &&
                    !dot[1 + strspn(dot + 1, "0123456789")];)
        *dot = '\0';
    return symbol_demangle(bare);
}

/* An object may have a section for each function, which the linker joins. */
static const char *name_of_section(const struct breakdown *breakdown, const char *name)
{
    static const char *const joined[] = {
        ".text",      ".rodata",    ".data.rel.ro", ".data", ".tdata",   ".gcc_except_table",
        ".ARM.exidx", ".ARM.extab", ".rela",        ".rel",  ".gnu.lto_"};
    FOR_EACH (start, joined, breakdown->head.e_type == ET_REL ? COUNT_OF(joined) : 0)
        if (string_starts_with(name, *start) &&
            (name[strlen(*start)] == '.' || string_ends_with(*start, "_")))
            return *start;
    return *name ? name : "[unnamed section]";
}

static bool holds_code_or_data(const struct region *region)
{
    static const char tables[] = "@(.eh_frame*|.gcc_except_table|.ARM.extab|.sframe|.gopclntab)";
    return region->header.sh_type == SHT_PROGBITS && region->header.sh_flags & SHF_ALLOC &&
           fnmatch(tables, region->name, FNM_EXTMATCH) != 0;
}

static Elf_Scn *find_section(Elf *elf, GElf_Word type, GElf_Shdr *header)
{
    Elf_Scn *section = NULL;
    while ((section = elf_nextscn(elf, section)) &&
           !(gelf_getshdr(section, header) && header->sh_type == type))
        continue;
    return section;
}

static uint64_t start_of_thread_locals(Elf *elf)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_TLS)
            return segment.p_vaddr;
    return 0;
}

/* Rust's anon.HASH.N is a constant that has no name in the source. */
static bool is_named(const char *name)
{
    return name && *name && *name != '$' && !string_starts_with(name, ".L") &&
           !string_starts_with(name, "anon.");
}

/* A separate debug file numbers the loaded sections as the stripped file does. */
static bool list_symbols(struct breakdown *breakdown, Elf *elf, GElf_Word type)
{
    GElf_Shdr table = {0};
    GElf_Shdr header;
    Elf_Data *symbols = elf_getdata(find_section(elf, type, &table), NULL);
    Elf_Data *indices = elf_getdata(find_section(elf, SHT_SYMTAB_SHNDX, &header), NULL);
    uint64_t thread_locals = start_of_thread_locals(breakdown->elf);
    GElf_Sym symbol;
    Elf32_Word index = 0;
    for (int i = 1; i < INT_MAX && gelf_getsymshndx(symbols, indices, i, &symbol, &index); i++) {
        size_t section = symbol.st_shndx == SHN_XINDEX     ? index
                         : symbol.st_shndx < SHN_LORESERVE ? symbol.st_shndx
                                                           : SHN_UNDEF;
        const char *name = elf_strptr(elf, table.sh_link, symbol.st_name);
        if (!symbol.st_size || !section || !is_named(name) ||
            !gelf_getshdr(elf_getscn(breakdown->elf, section), &header))
            continue;
        int kind = GELF_ST_TYPE(symbol.st_info);
        uint64_t offset = symbol.st_value;
        if (breakdown->head.e_machine == EM_ARM && kind == STT_FUNC)
            offset -= offset % 2; /* that bit marks Thumb code */
        if (breakdown->head.e_type != ET_REL)
            offset += (kind == STT_TLS ? thread_locals : 0) - header.sh_addr;
        if (offset < header.sh_size)
            *ARRAY_PUSH(breakdown->extents, breakdown->extent_count) =
                (struct extent){section, offset, MIN(symbol.st_size, header.sh_size - offset), name,
                                GELF_ST_BIND(symbol.st_info) == STB_LOCAL};
    }
    return symbols != NULL;
}

/* Of several names for the same bytes, the one that a programmer would write comes first. */
static int by_place(const void *left, const void *right)
{
    const struct extent *a = left;
    const struct extent *b = right;
    const int preferences[] = {
        ORDER(a->section, b->section), ORDER(a->offset, b->offset), ORDER(b->size, a->size),
        ORDER(strspn(a->name, "_"), strspn(b->name, "_")), ORDER(a->local, b->local)};
    FOR_EACH (order, preferences, COUNT_OF(preferences))
        if (*order != 0)
            return *order;
    return strcmp(a->name, b->name);
}

static void find_symbols(struct breakdown *breakdown, const char *path)
{
    if (!list_symbols(breakdown, breakdown->elf, SHT_SYMTAB)) {
        AUTO_FREE char *found = NULL;
        AUTO_CLOSE int fd = path ? debug_file_open(breakdown->elf, path, &found) : -1;
        breakdown->debug = fd < 0 ? NULL : elf_begin(fd, ELF_C_READ_MMAP, NULL);
        breakdown->stripped = !list_symbols(breakdown, breakdown->debug, SHT_SYMTAB);
    }
    if (breakdown->stripped)
        list_symbols(breakdown, breakdown->elf, SHT_DYNSYM);
    SORT(breakdown->extents, breakdown->extent_count, by_place);
}

static void charge_symbols(const struct breakdown *breakdown, const struct region *region)
{
    struct profile *profile = breakdown->profile;
    AUTO_FREE char *unnamed = alloc_format("[%s]", region->name);
    bool all_named = region->header.sh_flags & SHF_EXECINSTR && !breakdown->stripped;
    const struct extent *extents = breakdown->extents;
    size_t count = breakdown->extent_count;
    uint64_t done = 0;
    for (size_t i = PARTITION_POINT(at, count, extents[at].section < region->index);
         i < count && extents[i].section == region->index; i++) {
        uint64_t start = MAX(extents[i].offset, done);
        uint64_t end = extents[i].offset + extents[i].size;
        if (end <= start)
            continue;
        charge(profile, region->name,
               all_named && start - done < WIDEST_ALIGNMENT ? SIZE_PADDING : unnamed, start - done);
        AUTO_FREE char *name = name_of_symbol(extents[i].name);
        charge(profile, region->name, name, end - start);
        done = end;
    }
    charge(profile, region->name, unnamed, region->header.sh_size - done);
}

static void add_headers(struct breakdown *breakdown, uint64_t offset, uint64_t size)
{
    if (size)
        *ARRAY_PUSH(breakdown->regions, breakdown->region_count) =
            (struct region){HEADERS, .header = {.sh_offset = offset, .sh_size = size}};
}

static int by_offset(const void *left, const void *right)
{
    return ORDER(((const struct region *)left)->header.sh_offset,
                 ((const struct region *)right)->header.sh_offset);
}

static bool list_regions(struct breakdown *breakdown)
{
    Elf *elf = breakdown->elf;
    const GElf_Ehdr *head = &breakdown->head;
    size_t sections = 0;
    size_t names = 0;
    if (elf_getshdrnum(elf, &sections) != 0 || !sections || elf_getshdrstrndx(elf, &names) != 0)
        return false;
    add_headers(breakdown, 0, head->e_ehsize);
    add_headers(breakdown, head->e_phoff, (uint64_t)head->e_phnum * head->e_phentsize);
    add_headers(breakdown, head->e_shoff, (uint64_t)sections * head->e_shentsize);
    GElf_Shdr header;
    for (size_t i = 1; i < sections && gelf_getshdr(elf_getscn(elf, i), &header); i++) {
        const char *name = string_or_empty(elf_strptr(elf, names, header.sh_name));
        if (header.sh_type != SHT_NOBITS && header.sh_size)
            *ARRAY_PUSH(breakdown->regions, breakdown->region_count) =
                (struct region){name_of_section(breakdown, name), i, header};
    }
    SORT(breakdown->regions, breakdown->region_count, by_offset);
    return true;
}

static bool add_elf(char *bytes, size_t size, const char *path, struct profile *profile,
                    struct error *err)
{
    AUTO(breakdown) breakdown = {profile, .elf = elf_memory(bytes, size)};
    if (!gelf_getehdr(breakdown.elf, &breakdown.head) || !list_regions(&breakdown))
        return error_set(err, "it has no table of sections, as after packing, or is cut short");
    find_symbols(&breakdown, path);
    uint64_t done = 0;
    FOR_EACH (region, breakdown.regions, breakdown.region_count) {
        uint64_t start = region->header.sh_offset;
        if (start < done || start > size || region->header.sh_size > size - start)
            return error_set(err, "its sections overlap, or run past its end");
        charge(profile, SIZE_PADDING, NULL, start - done);
        done = start + region->header.sh_size;
        if (!holds_code_or_data(region)) {
            charge(profile, region->name, NULL, region->header.sh_size);
            continue;
        }
        charge_symbols(&breakdown, region);
        if (breakdown.stripped)
            caveats_add(&profile->caveats, CAVEAT_STRIPPED,
                        "the file is stripped, so benchreg cannot tell its symbols, but for those "
                        "that it exports; measure an unstripped copy too");
    }
    charge(profile, "[appended]", "[appended data]", size - done);
    return true;
}

static bool is_elf(const char *bytes, size_t size)
{
    return size >= SELFMAG && memcmp(bytes, ELFMAG, SELFMAG) == 0;
}

static bool add_archive(const struct input_file *archive, struct profile *profile,
                        struct error *err)
{
    if (archive->thin)
        return error_set(err, "it is a thin archive, which holds only the names of its members");
    size_t rest = archive->size;
    FOR_EACH (member, archive->members, archive->member_count) {
        /* Members lie at any even offset, and libelf reads its tables where they are. */
        AUTO_FREE char *bytes = alloc_copy(archive_member_bytes(archive, member), member->size, 1);
        AUTO_FREE char *name = alloc_format("[%s]", member->name);
        rest -= member->size;
        if (!is_elf(bytes, member->size))
            charge(profile, "[other members]", name, member->size);
        else if (!add_elf(bytes, member->size, NULL, profile, err))
            return error_prefix(err, "its member %s", member->name);
    }
    charge(profile, "[archive index]", NULL, rest);
    return true;
}

bool size_breakdown(const struct input_file *file, const char *path, struct profile *profile,
                    struct error *err)
{
    elf_version(EV_CURRENT);
    profile_describe(profile, METER_SIZE, UNIT_BYTES, UNIT_BYTES);
    if (input_type_in(file->bytes, file->size) == INPUT_ARCHIVE)
        return add_archive(file, profile, err);
    if (!is_elf(file->bytes, file->size))
        return error_set(err, "it is not an ELF file or an archive");
    return add_elf(file->bytes, file->size, path, profile, err);
}
