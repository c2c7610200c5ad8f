/* Turns the addresses of one process into functions of a profile, through its ELF files. */
#pragma once

#include "core/profile.h"

/* Files that have been opened and indexed, shared by any number of address spaces. */
struct symbols;
struct address_space;

struct symbols *symbols_new(void);
void symbols_free(struct symbols *symbols);

struct address_space *address_space_new(struct symbols *symbols);
/* An executable mapping. It replaces whatever it overlaps. */
void address_space_map(struct address_space *space, uint64_t start, uint64_t end,
                       uint64_t file_offset, const char *path);
/* Maps each executable line of a text in the form of /proc/PID/maps. */
void address_space_map_listed(struct address_space *space, const char *maps);
/* The function's position in the profile. For a return address, pass one less. */
size_t address_space_function(struct address_space *space, uint64_t address,
                              struct profile *profile);
/* Adds `cost` to the spot at that address, with its source line where that is known. */
void address_space_charge_spot(struct address_space *space, uint64_t address, double cost,
                               struct profile *profile);
void address_space_free(struct address_space *space);

/* C++, Rust or D; any other name is copied. The caller frees it. */
char *symbol_demangle(const char *name);
