#include <gelf.h>
#include <limits.h>
#include <string.h>

#include "adapters/code/image.h"
#include "adapters/code/unwind_tables.h"
#include "core/base/text.h"

#ifndef SHT_RELR
#define SHT_RELR 19
#endif

enum { WORD = 8, MOST_SECTIONS = 4096 };
static const char MALFORMED[] = "it is no ELF file of a known kind";

struct reader {
    struct image *image;
    Elf *elf;
    uint8_t *bytes;
    size_t length;
    uint64_t *dynamic_names; /* a hash of each dynamic symbol's name and version */
    size_t dynamic_count;
    uint64_t *versions; /* the hashes of their names, by index */
};

static uint64_t hash_of(const char *name)
{
    uint64_t hash = 1;
    for (const char *at = string_or_empty(name); *at; at++)
        hash = key_mix(hash, (uint8_t)*at);
    return hash;
}

static void add_fact(struct image *image, uint64_t what, uint64_t value)
{
    items_add(&image->facts, (struct item){.key = key_mix(what, value)});
}

static void add_entry(struct image *image, uint64_t what, uint64_t address)
{
    items_add(&image->facts, (struct item){.key = what,
                                           .target = (uint32_t)address,
                                           .reference = address ? REFERS_ADDRESS : REFERS_NOT});
}

static enum section_kind kind_of(const GElf_Shdr *header, const char *name)
{
    static const char *const tables[] = {".eh_frame", ".eh_frame_hdr", ".gcc_except_table",
                                         ".sframe", ".relro_padding"};
    static const GElf_Word table_types[] = {
        SHT_NOTE, SHT_DYNSYM,  SHT_STRTAB,     SHT_HASH,        SHT_GNU_HASH,  SHT_RELA,
        SHT_RELR, SHT_DYNAMIC, SHT_GNU_versym, SHT_GNU_verneed, SHT_GNU_verdef};
    FOR_EACH (table, tables, COUNT_OF(tables))
        if (string_equal(name, *table))
            return SECTION_TABLE;
    FOR_EACH (type, table_types, COUNT_OF(table_types))
        if (header->sh_type == *type)
            return SECTION_TABLE;
    if (header->sh_type == SHT_NOBITS)
        return SECTION_VARIABLE;
    if (header->sh_flags & SHF_EXECINSTR)
        return string_starts_with(name, ".plt") || string_equal(name, ".iplt") ? SECTION_STUBS
                                                                               : SECTION_CODE;
    if (string_equal(name, ".got") || string_equal(name, ".got.plt"))
        return SECTION_OFFSETS;
    return header->sh_flags & SHF_WRITE && !string_equal(name, ".data.rel.ro") ? SECTION_VARIABLE
                                                                               : SECTION_CONSTANT;
}

static int by_address(const void *left, const void *right)
{
    return ORDER(((const struct section *)left)->address, ((const struct section *)right)->address);
}

static const char *add_section(struct reader *reader, const GElf_Shdr *header, const char *name)
{
    struct image *image = reader->image;
    bool in_file = header->sh_type != SHT_NOBITS;
    if (!in_file && header->sh_flags & SHF_TLS)
        return NULL; /* it takes no addresses, and its segment gives its size */
    if (header->sh_addr > INT32_MAX || header->sh_size > INT32_MAX - header->sh_addr)
        return "it takes more than 2 GiB of addresses";
    if (!name || image->section_count == MOST_SECTIONS ||
        (in_file && (header->sh_offset > reader->length ||
                     header->sh_size > reader->length - header->sh_offset)))
        return MALFORMED;
    *ARRAY_PUSH(image->sections, image->section_count) =
        (struct section){alloc_string(name),
                         kind_of(header, name),
                         (uint32_t)header->sh_addr,
                         (uint32_t)header->sh_size,
                         header->sh_offset,
                         header->sh_addralign,
                         in_file ? reader->bytes + header->sh_offset : NULL};
    return NULL;
}

static const char *read_sections(struct reader *reader)
{
    struct image *image = reader->image;
    size_t names;
    GElf_Shdr header;
    if (elf_getshdrstrndx(reader->elf, &names) != 0)
        return MALFORMED;
    for (Elf_Scn *each = NULL; (each = elf_nextscn(reader->elf, each));) {
        if (!gelf_getshdr(each, &header) || !(header.sh_flags & SHF_ALLOC) || !header.sh_size)
            continue;
        const char *obstacle =
            add_section(reader, &header, elf_strptr(reader->elf, names, header.sh_name));
        if (obstacle)
            return obstacle;
    }
    if (!image->section_count)
        return "it has no table of sections";
    SORT(image->sections, image->section_count, by_address);
    uint64_t code_bytes = 0;
    uint64_t file_bytes = 0;
    image->start = image->sections->address;
    FOR_EACH (section, image->sections, image->section_count) {
        file_bytes += section->bytes ? section->size : 0;
        if (section->address < image->end || file_bytes > reader->length)
            return MALFORMED;
        image->end = section->address + section->size;
        code_bytes += section->kind == SECTION_CODE ? section->size : 0;
    }
    return code_bytes > (uint64_t)MOST_CODE_MIB << 20 ? "it has more than 32 MiB of code" : NULL;
}

static void read_segments(struct reader *reader)
{
    struct image *image = reader->image;
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(reader->elf, i, &segment); i++) {
        image->is_program |= segment.p_type == PT_INTERP;
        if (segment.p_type == PT_TLS || segment.p_type == PT_GNU_STACK)
            add_fact(image, segment.p_type, segment.p_memsz);
        if (segment.p_type == PT_TLS || segment.p_type == PT_GNU_STACK || segment.p_type == PT_LOAD)
            add_fact(image, segment.p_flags, segment.p_align);
    }
}

static void read_dynamic(struct reader *reader, Elf_Data *data, const GElf_Shdr *header)
{
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(data, i, &entry) && entry.d_tag != DT_NULL; i++) {
        uint64_t tag = (uint64_t)entry.d_tag;
        uint64_t value = entry.d_un.d_val;
        reader->image->is_program |= tag == DT_FLAGS_1 && value & DF_1_PIE;
        if (tag == DT_NEEDED || tag == DT_SONAME || tag == DT_RPATH || tag == DT_RUNPATH ||
            tag == DT_AUDIT || tag == DT_DEPAUDIT || tag == DT_FILTER || tag == DT_AUXILIARY)
            add_fact(reader->image, tag,
                     hash_of(elf_strptr(reader->elf, header->sh_link, (size_t)value)));
        else if (tag == DT_FLAGS || tag == DT_FLAGS_1 || tag == DT_BIND_NOW || tag == DT_SYMBOLIC)
            add_fact(reader->image, tag, value);
        else if (tag == DT_INIT || tag == DT_FINI)
            add_entry(reader->image, tag, value);
    }
}

static void read_needed_versions(struct reader *reader, Elf_Data *data, const GElf_Shdr *header)
{
    GElf_Verneed library;
    GElf_Vernaux version;
    size_t left = data->d_size / sizeof version;
    for (uint64_t at = 0; at < INT_MAX && gelf_getverneed(data, (int)at, &library);
         at += library.vn_next ? library.vn_next : INT_MAX)
        for (uint64_t inner = at + library.vn_aux;
             left && inner < INT_MAX && gelf_getvernaux(data, (int)inner, &version);
             inner += version.vna_next ? version.vna_next : INT_MAX, left--)
            reader->versions[version.vna_other] =
                hash_of(elf_strptr(reader->elf, header->sh_link, version.vna_name));
}

static void read_dynamic_symbols(struct reader *reader, Elf_Data *data, const GElf_Shdr *header)
{
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
        uint64_t name = hash_of(elf_strptr(reader->elf, header->sh_link, symbol.st_name));
        *ARRAY_PUSH(reader->dynamic_names, reader->dynamic_count) = name;
        if (symbol.st_shndx == SHN_UNDEF || GELF_ST_BIND(symbol.st_info) == STB_LOCAL)
            continue;
        struct item export = {.key = key_mix(key_mix(name, symbol.st_info), symbol.st_other),
                              .target = (uint32_t)symbol.st_value};
        if (GELF_ST_TYPE(symbol.st_info) == STT_TLS || symbol.st_shndx == SHN_ABS)
            export.key = key_mix(export.key, symbol.st_value);
        else
            export.reference = REFERS_ADDRESS;
        items_add(&reader->image->exports, export);
    }
}

static void read_symbol_versions(struct reader *reader, Elf_Data *data, const GElf_Shdr *header)
{
    (void)header;
    GElf_Versym version;
    for (size_t i = 0; i < reader->dynamic_count && gelf_getversym(data, (int)i, &version); i++)
        reader->dynamic_names[i] = key_mix(reader->dynamic_names[i], reader->versions[version]);
}

static void read_symbols(struct reader *reader, Elf_Data *data, const GElf_Shdr *header)
{
    struct image *image = reader->image;
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
        int type = GELF_ST_TYPE(symbol.st_info);
        if (symbol.st_shndx == SHN_UNDEF || !symbol.st_size || symbol.st_size > INT32_MAX ||
            !image_spans(image, symbol.st_value))
            continue;
        const char *name =
            string_or_empty(elf_strptr(reader->elf, header->sh_link, symbol.st_name));
        struct extent extent = {(uint32_t)symbol.st_value, (uint32_t)symbol.st_size, hash_of(name),
                                0};
        image->names_locals |= type == STT_OBJECT && GELF_ST_BIND(symbol.st_info) == STB_LOCAL;
        /* Literals seldom have a symbol, but gcc and rustc give some of them one. */
        bool is_literal = string_starts_with(name, "__func__.") ||
                          string_starts_with(name, "anon.") || strstr(name, "_FUNCTION__.");
        if (type == STT_FUNC || type == STT_GNU_IFUNC)
            *ARRAY_PUSH(image->declared.items, image->declared.count) = extent;
        else if (type == STT_OBJECT && !is_literal)
            *ARRAY_PUSH(image->variables.items, image->variables.count) = extent;
    }
}

static uint8_t *word_at(const struct image *image, uint64_t address)
{
    const struct section *section =
        image_spans(image, address) ? image_section_at(image, (uint32_t)address) : NULL;
    uint64_t offset = section ? address - section->address : 0;
    return section && section->bytes && section->size - offset >= WORD ? section->bytes + offset
                                                                       : NULL;
}

static void add_pointer(struct image *image, uint64_t address, uint64_t key,
                        enum reference reference, uint64_t target)
{
    /* Then it lies outside the image, and can only be compared as a number. */
    if (target > UINT32_MAX)
        key = key_mix(key, target);
    items_add(&image->pointers, (struct item){key, (uint32_t)address, (uint32_t)target, NO_INDEX,
                                              WORD, (uint8_t)reference, FLOW_ON});
}

static void read_relocations(struct reader *reader, Elf_Data *data, const GElf_Shdr *header)
{
    struct image *image = reader->image;
    bool x86 = image->machine == EM_X86_64;
    GElf_Rela entry;
    for (int i = 0; header->sh_flags & SHF_ALLOC && gelf_getrela(data, i, &entry); i++) {
        uint64_t type = GELF_R_TYPE(entry.r_info);
        uint64_t symbol = GELF_R_SYM(entry.r_info);
        uint64_t addend = (uint64_t)entry.r_addend;
        uint64_t name = symbol < reader->dynamic_count ? reader->dynamic_names[symbol] : 0;
        if (type == (x86 ? R_X86_64_RELATIVE : R_AARCH64_RELATIVE))
            add_pointer(image, entry.r_offset, 0, REFERS_ADDRESS, addend);
        else if (type == (x86 ? R_X86_64_IRELATIVE : R_AARCH64_IRELATIVE))
            add_pointer(image, entry.r_offset, type, REFERS_ADDRESS, addend);
        else if (type)
            add_pointer(image, entry.r_offset, key_mix(key_mix(type, name), addend), REFERS_NOT, 0);
    }
}

/* An even word is an address. An odd one is a bitmap of the 63 words that follow the last. */
static void read_packed_relocations(struct reader *reader, Elf_Data *data, const GElf_Shdr *header)
{
    (void)header;
    uint64_t next = 0;
    for (size_t at = 0; data->d_buf && at + WORD <= data->d_size; at += WORD) {
        uint64_t entry = bytes_number((const uint8_t *)data->d_buf + at, WORD);
        uint64_t address = entry & 1 ? next : entry;
        next = address + (entry & 1 ? 63 * WORD : WORD);
        for (uint64_t bits = entry & 1 ? entry >> 1 : 1; bits; bits >>= 1, address += WORD) {
            const uint8_t *word = bits & 1 ? word_at(reader->image, address) : NULL;
            if (word)
                add_pointer(reader->image, address, 0, REFERS_ADDRESS, bytes_number(word, WORD));
        }
    }
}

static void read_tables(struct reader *reader)
{
    static const struct {
        GElf_Word type;
        void (*read)(struct reader *reader, Elf_Data *data, const GElf_Shdr *header);
    } tables[] = {{SHT_DYNAMIC, read_dynamic},        {SHT_GNU_verneed, read_needed_versions},
                  {SHT_DYNSYM, read_dynamic_symbols}, {SHT_GNU_versym, read_symbol_versions},
                  {SHT_SYMTAB, read_symbols},         {SHT_RELA, read_relocations},
                  {SHT_RELR, read_packed_relocations}};
    GElf_Shdr header;
    FOR_EACH (table, tables, COUNT_OF(tables)) {
        for (Elf_Scn *each = NULL; (each = elf_nextscn(reader->elf, each));) {
            bool wanted = gelf_getshdr(each, &header) && header.sh_type == table->type;
            Elf_Data *data = wanted ? elf_getdata(each, NULL) : NULL;
            if (data)
                table->read(reader, data, &header);
        }
    }
}

/* Zeroes each pointer, so that the rest of the data can be compared as bytes. */
static const char *set_pointers_apart(struct image *image)
{
    FOR_EACH (pointer, image->pointers.items, image->pointers.count) {
        const struct section *section = image_section_at(image, pointer->address);
        if (!section || section->kind == SECTION_CODE || section->kind == SECTION_STUBS)
            return "the loader changes its code";
        uint8_t *word = word_at(image, pointer->address);
        if (word)
            memset(word, 0, WORD);
    }
    FOR_EACH (section, image->sections, image->is_fixed ? image->section_count : 0) {
        if (section->kind < SECTION_OFFSETS || section->kind == SECTION_TABLE || !section->bytes)
            continue;
        for (uint32_t at = -section->address % WORD; at + WORD <= section->size; at += WORD) {
            uint64_t number = bytes_number(section->bytes + at, WORD);
            if (!number || !image_spans(image, number))
                continue;
            add_pointer(image, section->address + at, 0, REFERS_MAYBE, number);
            memset(section->bytes + at, 0, WORD);
        }
    }
    items_sort(&image->pointers);
    return NULL;
}

static const char *read_all(struct reader *reader)
{
    struct image *image = reader->image;
    GElf_Ehdr header;
    if (!gelf_getehdr(reader->elf, &header) ||
        (header.e_type != ET_EXEC && header.e_type != ET_DYN))
        return MALFORMED;
    image->machine = header.e_machine;
    image->is_program = image->is_fixed = header.e_type == ET_EXEC;
    if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != ELFDATA2LSB ||
        (image->machine != EM_X86_64 && image->machine != EM_AARCH64))
        return "only code for x86-64 and 64-bit ARM is compared";
    const char *obstacle = read_sections(reader);
    if (obstacle)
        return obstacle;
    add_fact(image, header.e_type, header.e_machine);
    add_entry(image, 0, header.e_entry);
    read_segments(reader);
    read_tables(reader);
    if (!unwind_tables_read_functions(image, header.e_ident))
        return "its unwind table is of an unknown kind";
    items_sort(&image->exports);
    extents_sort(&image->variables);
    extents_sort(&image->declared);
    return set_pointers_apart(image);
}

const char *image_read(struct image *image, uint8_t *bytes, size_t length)
{
    elf_version(EV_CURRENT);
    struct reader reader = {image, elf_memory((char *)bytes, length), bytes, length,
                            .versions = alloc_zeroed(UINT16_MAX + 1, sizeof *reader.versions)};
    const char *obstacle = read_all(&reader);
    elf_end(reader.elf);
    FREE_EACH(reader.dynamic_names, reader.versions);
    return obstacle;
}
