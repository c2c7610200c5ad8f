#include "adapters/symbols/source_lines.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <stdlib.h>

#include "adapters/os/files.h"

struct unit_range {
    uint64_t start;
    uint64_t end;
    Dwarf_Die unit;
};

static int compare_ranges(const void *left, const void *right)
{
    const struct unit_range *a = left;
    const struct unit_range *b = right;
    return ORDER(a->start, b->start);
}

static int compare_with_range(const void *key, const void *element)
{
    uint64_t address = *(const uint64_t *)key;
    const struct unit_range *range = element;
    return address < range->start ? -1 : address >= range->end;
}

/* libdw's own lookup needs .debug_aranges, which LLVM's compilers do not write. */
static void index_units(struct source_lines *lines, Dwarf *dwarf)
{
    Dwarf_Die unit;
    for (Dwarf_CU *at = NULL; dwarf_get_units(dwarf, at, &at, NULL, NULL, &unit, NULL) == 0;) {
        Dwarf_Addr base, start, end;
        for (ptrdiff_t next = 0; (next = dwarf_ranges(&unit, next, &base, &start, &end)) > 0;)
            if (start && start < end) /* the linker moves what it discards to 0 */
                *ARRAY_PUSH(lines->ranges, lines->count) = (struct unit_range){start, end, unit};
    }
    SORT(lines->ranges, lines->count, compare_ranges);
}

char *source_lines_find(struct source_lines *lines, Dwfl_Module *file, uint64_t address,
                        unsigned *line)
{
    Dwarf_Addr bias;
    Dwarf *dwarf = dwfl_module_getdwarf(file, &bias);
    if (dwarf && !lines->indexed)
        index_units(lines, dwarf);
    lines->indexed = true;
    if (!lines->count)
        return NULL;
    address -= bias;
    struct unit_range *range =
        bsearch(&address, lines->ranges, lines->count, sizeof *range, compare_with_range);
    Dwarf_Line *row = range ? dwarf_getsrc_die(&range->unit, address) : NULL;
    const char *path = row ? dwarf_linesrc(row, NULL, NULL) : NULL;
    int number;
    if (!path || dwarf_lineno(row, &number) != 0 || number <= 0)
        return NULL;
    *line = (unsigned)number;
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(&range->unit, DW_AT_comp_dir, &attribute));
    return folder && *folder == '/' ? path_join(folder, path) : alloc_string(path);
}

void source_lines_release(struct source_lines *lines)
{
    free(lines->ranges);
    *lines = (struct source_lines){0};
}
