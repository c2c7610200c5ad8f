/* The functions of one ELF file, sorted by address. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Stands for all the stubs through which a file calls other files. */
#define PLT_FUNCTION "[plt]"

struct Dwfl_Module;

struct symbol {
    uint64_t start;
    uint64_t end;
    const char *raw_name;
    char *name;      /* NULL until symbol_name() */
    size_t function; /* where the last profile that asked had it */
    bool sized;      /* else it ends where the next begins */
    bool local;
};

struct symbol_table {
    struct symbol *items;
    size_t count;
};

/* The file must outlive the table. */
void symbol_table_init(struct symbol_table *table, struct Dwfl_Module *file);
/* Other files' functions whose address a fixed-address program takes. That address is then, for the
 * whole process, the one of the program's stub. */
void symbol_table_init_stubs(struct symbol_table *table, struct Dwfl_Module *file);
struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address);
/* Demangled, and without a version. */
const char *symbol_name(struct symbol *symbol);
void symbol_table_release(struct symbol_table *table);
