#include "adapters/symbols/symbols.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "adapters/symbols/module.h"
#include "core/base/string_list.h"
#include "core/base/text.h"

#define CAVEAT_REBUILT "rebuilt"
#define ANONYMOUS_PATH "[anonymous]"
#define NOTABLE_SHARE 0.1

enum { MOST_KEPT_MODULES = 128 };

struct symbols {
    struct module **modules;
    size_t count;
};

struct mapping {
    uint64_t start;
    uint64_t end;
    uint64_t file_offset;
    struct module *module;
};

struct address_space {
    struct symbols *symbols;
    struct mapping *mappings;
    size_t count;
};

struct symbols *symbols_new(void)
{
    return alloc_zeroed(1, sizeof(struct symbols));
}

void symbols_note_newer(const struct symbols *symbols, int64_t unix_s, struct caveats *caveats)
{
    FOR_EACH (module, symbols->modules, symbols->count)
        if ((*module)->file && (*module)->status.st_mtime > unix_s)
            caveats_add(caveats, CAVEAT_REBUILT,
                        "%s is newer than the profile; if it was rebuilt, its names are wrong",
                        (*module)->path);
}

static void close_modules(struct symbols *symbols)
{
    while (symbols->count)
        module_free(symbols->modules[--symbols->count]);
}

void symbols_trim(struct symbols *symbols)
{
    if (symbols->count > MOST_KEPT_MODULES)
        close_modules(symbols);
}

void symbols_free(struct symbols *symbols)
{
    if (!symbols)
        return;
    close_modules(symbols);
    free(symbols->modules);
    free(symbols);
}

static bool same_version(const struct stat *a, const struct stat *b)
{
    return a->st_ino == b->st_ino && a->st_size == b->st_size &&
           a->st_mtim.tv_sec == b->st_mtim.tv_sec && a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

/* A file that has been rebuilt is another module. */
static struct module *module_at(struct symbols *symbols, const char *path)
{
    if (!*path || string_equal(path, "//anon"))
        path = ANONYMOUS_PATH;
    struct stat status;
    if (stat(path, &status) != 0)
        status = (struct stat){0};
    FOR_EACH (module, symbols->modules, symbols->count)
        if (same_version(&(*module)->status, &status) && string_equal((*module)->path, path))
            return *module;
    return *ARRAY_PUSH(symbols->modules, symbols->count) = module_new(path, &status);
}

struct address_space *address_space_new(struct symbols *symbols)
{
    return alloc_copy(&(struct address_space){.symbols = symbols}, 1, sizeof(struct address_space));
}

struct address_space *address_space_copy(const struct address_space *space)
{
    struct address_space *copy = address_space_new(space->symbols);
    FOR_EACH (mapping, space->mappings, space->count)
        *ARRAY_PUSH(copy->mappings, copy->count) = *mapping;
    return copy;
}

void address_space_map(struct address_space *space, uint64_t start, uint64_t end,
                       uint64_t file_offset, const char *path)
{
    /* A 32-bit process has another vDSO than ours. */
    if (sizeof(void *) == 8 && start <= UINT32_MAX && string_equal(path, VDSO_PATH))
        path = "[vdso32]";
    /* Later mappings are looked at first, so only those that are wholly hidden have to go. */
    size_t kept = 0;
    FOR_EACH (mapping, space->mappings, space->count)
        if (mapping->start < start || mapping->end > end)
            space->mappings[kept++] = *mapping;
    space->count = kept;
    *ARRAY_PUSH(space->mappings, space->count) =
        (struct mapping){start, end, file_offset, module_at(space->symbols, path)};
}

static char *skip_field(char *at)
{
    at += strcspn(at, " \t");
    return at + strspn(at, " \t");
}

/* START-END PERMISSIONS OFFSET DEVICE INODE PATH */
static void map_line(struct address_space *space, char *line)
{
    char *at;
    uint64_t start = strtoull(line, &at, 16);
    if (at == line || *at != '-')
        return;
    uint64_t end = strtoull(at + 1, &at, 16);
    char *permissions = skip_field(at);
    if (strcspn(permissions, " \t") != 4 || permissions[2] != 'x')
        return;
    char *offset = skip_field(permissions);
    char *path = skip_field(skip_field(skip_field(offset)));
    for (size_t length = strlen(path); length && isspace((unsigned char)path[length - 1]);)
        path[--length] = '\0';
    address_space_map(space, start, end, strtoull(offset, NULL, 16), path);
}

void address_space_map_listed(struct address_space *space, const char *maps)
{
    AUTO(string_list) lines = {0};
    string_list_split(&lines, maps, strlen(maps), '\n');
    FOR_EACH (line, lines.items, lines.count)
        map_line(space, *line);
}

struct place address_space_place(struct address_space *space, uint64_t address)
{
    for (size_t i = space->count; i-- > 0;) {
        const struct mapping *mapping = &space->mappings[i];
        if (address >= mapping->start && address < mapping->end) {
            uint64_t offset = address - mapping->start + mapping->file_offset;
            return (struct place){mapping->module, module_address(mapping->module, offset)};
        }
    }
    return (struct place){NULL, address};
}

bool address_space_holds(struct address_space *space, uint64_t address)
{
    return address_space_place(space, address).module != NULL;
}

static size_t function_at(struct place place, struct profile *profile)
{
    if (!place.module)
        return profile_function(profile, UNKNOWN_FUNCTION, "");
    const char *module = place.module->name;
    struct symbol *symbol = symbol_table_find(&place.module->symbols, place.address);
    if (!symbol)
        return profile_function(profile, UNKNOWN_FUNCTION, module);
    const char *name = symbol_name(symbol);
    bool still_there = symbol->function < profile->function_count &&
                       string_equal(profile->functions[symbol->function].name, name) &&
                       string_equal(profile->functions[symbol->function].module, module);
    if (!still_there)
        symbol->function = profile_function(profile, name, module);
    return symbol->function;
}

size_t address_space_function(struct address_space *space, uint64_t address,
                              struct profile *profile)
{
    return function_at(address_space_place(space, address), profile);
}

size_t address_space_pointee(struct address_space *space, uint64_t pointer, struct profile *profile)
{
    struct place place = address_space_place(space, pointer);
    struct symbol *stub =
        place.module ? symbol_table_find(&place.module->stubs, place.address) : NULL;
    return stub ? profile_function(profile, symbol_name(stub), place.module->name)
                : function_at(place, profile);
}

/* The function and the line are those of the place, or for a call, of the byte before it. */
static size_t charge(struct place place, bool is_call, double cost, struct profile *profile)
{
    uint64_t address = place.address;
    place.address -= is_call;
    size_t known = profile->address_cost_count;
    size_t position = profile_address_cost(profile, function_at(place, profile), address);
    struct address_cost *entry = &profile->address_costs[position];
    entry->self += cost;
    if (position != known || !place.module || !place.module->file)
        return position;
    entry->file =
        source_lines_find(&place.module->lines, place.module->file, place.address, &entry->line);
    if (is_call)
        source_lines_leave_library(&place.module->lines, place.module->file, place.address,
                                   &entry->file, &entry->line);
    if (S_ISREG(place.module->status.st_mode))
        alloc_replace(&profile->functions[entry->function].binary,
                      alloc_string(place.module->path));
    return position;
}

size_t address_space_charge_address(struct address_space *space, uint64_t address, double cost,
                                    struct profile *profile)
{
    return charge(address_space_place(space, address), false, cost, profile);
}

void address_space_charge_call(struct address_space *space, uint64_t return_address, double cost,
                               struct profile *profile)
{
    charge(address_space_place(space, return_address), true, cost, profile);
}

void address_space_free(struct address_space *space)
{
    if (space)
        free(space->mappings);
    free(space);
}

void symbols_note_unnamed(struct profile *profile)
{
    AUTO_FREE double *self = alloc_zeroed(profile->function_count + 1, sizeof *self);
    double total = 0;
    FOR_EACH (node, profile->nodes, profile->node_count) {
        self[node->function] += node->self;
        total += node->self;
    }
    for (size_t i = 0; i < profile->function_count; i++) {
        const struct profile_function *function = &profile->functions[i];
        if (self[i] <= NOTABLE_SHARE * total || !string_equal(function->name, UNKNOWN_FUNCTION))
            continue;
        if (*function->module && *function->module != '[')
            caveats_add(&profile->caveats, CAVEAT_NO_SYMBOLS,
                        "much of the cost is in code of %s that has no names: the file is stripped "
                        "or gone. Keep an unstripped build, or install its debug symbols",
                        function->module);
        else if (!string_equal(function->module, VDSO_PATH))
            caveats_add(&profile->caveats, CAVEAT_NO_SYMBOLS,
                        "much of the cost is in code from no known file, such as a JIT compiler's");
    }
}
