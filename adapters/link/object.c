#include "adapters/link/object.h"

#include <fcntl.h>
#include <gelf.h>
#include <string.h>

#include "adapters/os/files.h"

#ifndef SHF_GNU_RETAIN
#define SHF_GNU_RETAIN (1 << 21)
#endif
#define PROPERTIES ".note.gnu.property"
#define STACK_NOTE ".note.GNU-stack"

static const struct {
    const char *name;
    GElf_Word type;
    GElf_Xword flags;
} groups[GROUP_COUNT] = {
    [GROUP_UNLIKELY] = {".text.unlikely", SHT_PROGBITS, SHF_EXECINSTR},
    [GROUP_STARTUP] = {".text.startup", SHT_PROGBITS, SHF_EXECINSTR},
    [GROUP_HOT] = {".text.hot", SHT_PROGBITS, SHF_EXECINSTR},
    [GROUP_TEXT] = {".text", SHT_PROGBITS, SHF_EXECINSTR},
    [GROUP_RODATA] = {".rodata", SHT_PROGBITS, 0},
    [GROUP_DATA] = {".data", SHT_PROGBITS, SHF_WRITE},
    [GROUP_BSS] = {".bss", SHT_NOBITS, SHF_WRITE},
};

static enum section_group group_of(const char *name, const GElf_Shdr *header)
{
    if (!header->sh_size || header->sh_flags & SHF_MERGE ||
        string_starts_with(name, ".data.rel.ro"))
        return GROUP_COUNT;
    enum section_group group = 0;
    for (; group < GROUP_COUNT; group++) {
        size_t length = strlen(groups[group].name);
        if (strncmp(name, groups[group].name, length) == 0 && strchr(".", name[length]))
            break;
    }
    return group;
}

static char *source_name(Elf *elf, Elf_Scn *symbols, const GElf_Shdr *header)
{
    Elf_Data *data = elf_getdata(symbols, NULL);
    GElf_Sym symbol;
    for (int i = 1; (GElf_Word)i < header->sh_info && gelf_getsym(data, i, &symbol); i++)
        if (GELF_ST_TYPE(symbol.st_info) == STT_FILE)
            return alloc_string(
                basename(string_or_empty(elf_strptr(elf, header->sh_link, symbol.st_name))));
    return NULL;
}

static void take_bytes(Elf_Scn *section, struct text *bytes)
{
    const Elf_Data *data = elf_rawdata(section, NULL);
    if (data && data->d_buf)
        text_append_bytes(bytes, data->d_buf, data->d_size);
}

bool object_read(struct object *object, char *bytes, size_t size)
{
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory(bytes, size);
    GElf_Ehdr head;
    size_t names;
    if (!gelf_getehdr(elf, &head) || head.e_type != ET_REL || elf_getshdrstrndx(elf, &names) != 0) {
        elf_end(elf);
        return false;
    }
    *object = (struct object){.class = head.e_ident[EI_CLASS],
                              .byte_order = head.e_ident[EI_DATA],
                              .machine = head.e_machine,
                              .flags = head.e_flags};
    GElf_Shdr header;
    for (Elf_Scn *section = NULL;
         (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
        const char *name = string_or_empty(elf_strptr(elf, names, header.sh_name));
        enum section_group group = group_of(name, &header);
        if (group < GROUP_COUNT && header.sh_addralign >= object->alignments[group])
            object->alignments[group] = header.sh_addralign ? header.sh_addralign : 1;
        object->code_bytes += group <= GROUP_TEXT ? header.sh_size : 0;
        object->has_gcc_lto |= string_starts_with(name, ".gnu.lto_");
        object->has_stack_note |= string_equal(name, STACK_NOTE);
        if (header.sh_type == SHT_SYMTAB)
            alloc_replace(&object->source, source_name(elf, section, &header));
        if (string_equal(name, PROPERTIES))
            take_bytes(section, &object->properties);
        if (header.sh_type == SHT_ARM_ATTRIBUTES && !object->attributes_name) {
            object->attributes_name = alloc_string(name);
            take_bytes(section, &object->attributes);
        }
    }
    elf_end(elf);
    return true;
}

/* libelf borrows the bytes until the file is written. */
struct writer {
    Elf *elf;
    struct text names;
    struct text fills[GROUP_COUNT];
};

static void writer_release(struct writer *writer)
{
    elf_end(writer->elf);
    text_release(&writer->names);
    FOR_EACH (fill, writer->fills, GROUP_COUNT)
        text_release(fill);
}

static size_t add_section(struct writer *writer, const char *name, GElf_Shdr header,
                          const struct text *content)
{
    header.sh_name = (GElf_Word)writer->names.length;
    text_append_bytes(&writer->names, name, strlen(name) + 1);
    Elf_Scn *section = elf_newscn(writer->elf);
    Elf_Data *data = elf_newdata(section);
    if (!data)
        alloc_failed();
    data->d_buf = content->data;
    data->d_size = content->length;
    data->d_align = header.sh_addralign ? (size_t)header.sh_addralign : 1;
    gelf_update_shdr(section, &header);
    return elf_ndxscn(section);
}

static void add_padding(struct writer *writer, enum section_group group, struct padding padding,
                        uint32_t serial)
{
    struct text *fill = &writer->fills[group];
    serial = serial * GROUP_COUNT + group;
    text_append_bytes(fill, &serial, sizeof serial);
    text_repeat(fill, "\xcc", (size_t)padding.size - sizeof serial);
    add_section(writer, groups[group].name,
                (GElf_Shdr){.sh_type = groups[group].type,
                            .sh_flags = groups[group].flags | SHF_ALLOC | SHF_GNU_RETAIN,
                            .sh_addralign = padding.alignment},
                fill);
}

bool object_write_padding(const struct object *object, const struct padding paddings[GROUP_COUNT],
                          uint32_t serial, const char *path, struct error *err)
{
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (fd < 0)
        return error_set_errno(err, "cannot write %s", path);
    AUTO(writer) writer = {.elf = elf_begin(fd, ELF_C_WRITE, NULL)};
    if (!gelf_newehdr(writer.elf, object->class))
        return error_set(err, "cannot write %s: %s", path, elf_errmsg(-1));
    text_append_char(&writer.names, '\0');
    for (enum section_group group = 0; group < GROUP_COUNT; group++)
        if (paddings[group].alignment)
            add_padding(&writer, group, paddings[group], serial);
    GElf_Xword word = gelf_fsize(writer.elf, ELF_T_ADDR, 1, EV_CURRENT);
    if (object->has_stack_note)
        add_section(&writer, STACK_NOTE, (GElf_Shdr){.sh_type = SHT_PROGBITS}, &(struct text){0});
    if (object->properties.length)
        add_section(&writer, PROPERTIES,
                    (GElf_Shdr){.sh_type = SHT_NOTE, .sh_flags = SHF_ALLOC, .sh_addralign = word},
                    &object->properties);
    if (object->attributes_name)
        add_section(&writer, object->attributes_name, (GElf_Shdr){.sh_type = SHT_ARM_ATTRIBUTES},
                    &object->attributes);
    size_t names =
        add_section(&writer, ".shstrtab", (GElf_Shdr){.sh_type = SHT_STRTAB}, &writer.names);
    /* GNU linkers honour SHF_GNU_RETAIN only in an object of their own ABI. */
    GElf_Ehdr head = {
        .e_ident = {[EI_CLASS] = object->class, object->byte_order, EV_CURRENT, ELFOSABI_GNU},
        .e_type = ET_REL,
        .e_machine = object->machine,
        .e_version = EV_CURRENT,
        .e_flags = object->flags,
        .e_shstrndx = (GElf_Half)names};
    return (gelf_update_ehdr(writer.elf, &head) && elf_update(writer.elf, ELF_C_WRITE) > 0) ||
           error_set_errno(err, "cannot write %s", path);
}

void object_release(struct object *object)
{
    FREE_EACH(object->source, object->attributes_name);
    text_release(&object->properties);
    text_release(&object->attributes);
    *object = (struct object){0};
}
