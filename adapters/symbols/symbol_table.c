#include "adapters/symbols/symbol_table.h"

#include <elfutils/libdwfl.h>
#include <stdlib.h>
#include <string.h>

#include "adapters/symbols/symbols.h"
#include "core/base/text.h"

static void add_symbol(struct symbol_table *table, Dwfl_Module *file, int index)
{
    GElf_Sym entry;
    GElf_Addr start;
    GElf_Word section_index;
    Elf *elf;
    Dwarf_Addr bias;
    const char *name =
        dwfl_module_getsym_info(file, index, &entry, &start, &section_index, &elf, &bias);
    /* $a, $d and the like mark the kinds of bytes in ARM code. */
    if (!name || !*name || *name == '$' || string_starts_with(name, ".L") ||
        section_index == SHN_UNDEF)
        return;
    int type = GELF_ST_TYPE(entry.st_info);
    bool is_function = type == STT_FUNC || type == STT_GNU_IFUNC;
    uint64_t end = start + entry.st_size;
    if (!is_function || !entry.st_size) {
        GElf_Shdr section;
        if (type == STT_SECTION || !gelf_getshdr(elf_getscn(elf, section_index), &section) ||
            !(section.sh_flags & SHF_EXECINSTR))
            return;
        if (!entry.st_size)
            end = section.sh_addr + bias + section.sh_size;
    }
    *ARRAY_PUSH(table->items, table->count) = (struct symbol){
        .start = start,
        .end = end,
        .raw_name = name,
        .sized = entry.st_size > 0,
        .local = GELF_ST_BIND(entry.st_info) == STB_LOCAL,
    };
}

static void add_plt_sections(struct symbol_table *table, Dwfl_Module *file)
{
    Dwarf_Addr bias;
    Elf *elf = dwfl_module_getelf(file, &bias);
    size_t names;
    if (!elf || elf_getshdrstrndx(elf, &names) != 0)
        return;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL;
         (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
        const char *name = elf_strptr(elf, names, header.sh_name);
        if (name && (string_starts_with(name, ".plt") || string_equal(name, ".iplt")))
            *ARRAY_PUSH(table->items, table->count) = (struct symbol){
                .start = header.sh_addr,
                .end = header.sh_addr + header.sh_size,
                .raw_name = PLT_FUNCTION,
                .sized = true,
            };
    }
}

/* Of several names for one address, the one that a programmer would write comes first. */
static int compare_symbols(const void *left, const void *right)
{
    const struct symbol *a = left;
    const struct symbol *b = right;
    if (a->start != b->start)
        return ORDER(a->start, b->start);
    const int preferences[] = {
        ORDER(b->sized, a->sized),
        ORDER(strspn(a->raw_name, "_"), strspn(b->raw_name, "_")),
        ORDER(a->local, b->local),
        ORDER(strcspn(a->raw_name, "@"), strcspn(b->raw_name, "@")),
    };
    FOR_EACH (order, preferences, COUNT_OF(preferences))
        if (*order != 0)
            return *order;
    return strcmp(a->raw_name, b->raw_name);
}

/* Drops aliases, and labels inside a function, so that no two symbols overlap. */
static void drop_overlaps(struct symbol_table *table)
{
    size_t kept = 0;
    FOR_EACH (symbol, table->items, table->count) {
        struct symbol *last = kept ? &table->items[kept - 1] : NULL;
        if (last && symbol->start < last->end) {
            bool inside = last->sized && (!symbol->sized || symbol->end <= last->end);
            if (inside || symbol->start == last->start)
                continue;
            last->end = symbol->start;
        }
        table->items[kept++] = *symbol;
    }
    table->count = kept;
}

static void put_in_order(struct symbol_table *table)
{
    SORT(table->items, table->count, compare_symbols);
    drop_overlaps(table);
}

void symbol_table_init(struct symbol_table *table, Dwfl_Module *file)
{
    *table = (struct symbol_table){0};
    int count = dwfl_module_getsymtab(file);
    for (int i = 1; i < count; i++)
        add_symbol(table, file, i);
    add_plt_sections(table, file);
    put_in_order(table);
}

void symbol_table_init_stubs(struct symbol_table *table, Dwfl_Module *file)
{
    *table = (struct symbol_table){0};
    for (int i = dwfl_module_getsymtab(file); --i > 0;) {
        GElf_Sym entry;
        GElf_Addr start;
        const char *name = dwfl_module_getsym_info(file, i, &entry, &start, NULL, NULL, NULL);
        if (name && entry.st_shndx == SHN_UNDEF && entry.st_value)
            *ARRAY_PUSH(table->items, table->count) =
                (struct symbol){.start = start, .end = start + 1, .raw_name = name};
    }
    put_in_order(table);
}

static int compare_with_symbol(const void *key, const void *element)
{
    uint64_t address = *(const uint64_t *)key;
    const struct symbol *symbol = element;
    return address < symbol->start ? -1 : address >= symbol->end;
}

struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address)
{
    if (!table->count)
        return NULL;
    return bsearch(&address, table->items, table->count, sizeof *table->items, compare_with_symbol);
}

const char *symbol_name(struct symbol *symbol)
{
    if (!symbol->name) {
        AUTO_FREE char *bare = alloc_substring(symbol->raw_name, strcspn(symbol->raw_name, "@"));
        symbol->name = symbol_demangle(bare);
    }
    return symbol->name;
}

void symbol_table_release(struct symbol_table *table)
{
    FOR_EACH (symbol, table->items, table->count)
        free(symbol->name);
    free(table->items);
    *table = (struct symbol_table){0};
}
