#include "adapters/symbols/source_lines.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <stdlib.h>
#include <string.h>

#include "adapters/os/files.h"

struct unit_range {
    uint64_t start;
    uint64_t end;
    Dwarf_Die unit;
};

enum { DEEPEST_SCOPE = 256 };

/* The inlined calls that one unit makes from the program's own source, the outer ones first. */
struct unit_calls {
    Dwarf_Die unit;
    Dwarf_Files *files;
    struct inlined_call {
        uint64_t start;
        uint64_t end;
        const char *path;
        unsigned line;
    } * calls;
    size_t count;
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

static char *whole_path(Dwarf_Die *unit, const char *path)
{
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    return folder && *folder == '/' ? path_join(folder, path) : alloc_string(path);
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
    return whole_path(&range->unit, path);
}

static bool is_library_source(const char *path)
{
    static const char *const folders[] = {"/usr/include/", "/usr/lib/", "/usr/src/rustc", "/rustc/",
                                          "/rust/deps/"};
    FOR_EACH (folder, folders, COUNT_OF(folders))
        if (string_starts_with(path, *folder))
            return true;
    return strstr(path, "/include/c++/") || strstr(path, "/rustlib/src/");
}

static void add_call(struct unit_calls *unit, Dwarf_Die *call)
{
    Dwarf_Attribute attribute;
    Dwarf_Word file, line;
    if (dwarf_formudata(dwarf_attr(call, DW_AT_call_file, &attribute), &file) != 0 ||
        dwarf_formudata(dwarf_attr(call, DW_AT_call_line, &attribute), &line) != 0 || !line)
        return;
    const char *path = dwarf_filesrc(unit->files, (size_t)file, NULL, NULL);
    if (!path || is_library_source(path))
        return;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(call, next, &base, &start, &end)) > 0;)
        *ARRAY_PUSH(unit->calls, unit->count) =
            (struct inlined_call){start, end, path, (unsigned)line};
}

static void add_calls(struct unit_calls *unit, Dwarf_Die *scope, int depth)
{
    Dwarf_Die child;
    if (depth > DEEPEST_SCOPE || dwarf_child(scope, &child) != 0)
        return;
    do {
        if (dwarf_tag(&child) == DW_TAG_inlined_subroutine)
            add_call(unit, &child);
        add_calls(unit, &child, depth + 1);
    } while (dwarf_siblingof(&child, &child) == 0);
}

/* dwarf_getscopes() would walk the unit again for each address. */
static struct unit_calls *calls_of(struct source_lines *lines, Dwarf_Die *die)
{
    FOR_EACH (unit, lines->units, lines->unit_count)
        if (unit->unit.addr == die->addr)
            return unit;
    struct unit_calls *unit = ARRAY_PUSH(lines->units, lines->unit_count);
    unit->unit = *die;
    if (dwarf_getsrcfiles(die, &unit->files, NULL) == 0)
        add_calls(unit, die, 0);
    return unit;
}

void source_lines_leave_library(struct source_lines *lines, Dwfl_Module *file, uint64_t address,
                                char **path, unsigned *line)
{
    Dwarf_Addr bias;
    if (!*path || !is_library_source(*path) || !dwfl_module_getdwarf(file, &bias))
        return;
    address -= bias;
    struct unit_range *range =
        bsearch(&address, lines->ranges, lines->count, sizeof *range, compare_with_range);
    struct unit_calls *unit = range ? calls_of(lines, &range->unit) : NULL;
    for (size_t i = unit ? unit->count : 0; i-- > 0;) {
        if (address < unit->calls[i].start || address >= unit->calls[i].end)
            continue;
        alloc_replace(path, whole_path(&unit->unit, unit->calls[i].path));
        *line = unit->calls[i].line;
        return;
    }
}

void source_lines_release(struct source_lines *lines)
{
    FOR_EACH (unit, lines->units, lines->unit_count)
        free(unit->calls);
    free(lines->units);
    free(lines->ranges);
    *lines = (struct source_lines){0};
}
