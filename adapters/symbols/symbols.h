/* Turns the addresses of one process into functions of a profile, through its ELF files. */
#pragma once

#include "core/profile/profile.h"

/* Files that have been opened and indexed, shared by any number of address spaces. */
struct symbols;
struct address_space;

struct symbols *symbols_new(void);
/* Adds a caveat for each file in use that was written after that time. */
void symbols_note_newer(const struct symbols *symbols, int64_t unix_s, struct caveats *caveats);
/* Closes the files if there are many, as each holds a descriptor. No address space may be left. */
void symbols_trim(struct symbols *symbols);
void symbols_free(struct symbols *symbols);

struct address_space *address_space_new(struct symbols *symbols);
/* As fork makes one. */
struct address_space *address_space_copy(const struct address_space *space);
/* An executable mapping. It replaces whatever it overlaps. */
void address_space_map(struct address_space *space, uint64_t start, uint64_t end,
                       uint64_t file_offset, const char *path);
/* Maps each executable line of a text in the form of /proc/PID/maps. */
void address_space_map_listed(struct address_space *space, const char *maps);
bool address_space_holds(struct address_space *space, uint64_t address);
/* The function's position in the profile. For a return address, pass one less. */
size_t address_space_function(struct address_space *space, uint64_t address,
                              struct profile *profile);
/* The same for a pointer to a function, which may lead to a stub that stands for it. */
size_t address_space_pointee(struct address_space *space, uint64_t pointer,
                             struct profile *profile);
/* Adds `cost` to the address cost at that address, with its source line where that is known, and
 * gives its position. */
size_t address_space_charge_address(struct address_space *space, uint64_t address, double cost,
                                    struct profile *profile);
/* The same, with the line of the call; if that was inlined from a standard library, the line that
 * led there. */
void address_space_charge_call(struct address_space *space, uint64_t return_address, double cost,
                               struct profile *profile);
void address_space_free(struct address_space *space);

/* Adds a caveat for each file in which a tenth of the profile's cost has no function's name. */
void symbols_note_unnamed(struct profile *profile);

/* C++, Rust or D; any other name is copied. The caller frees it. */
char *symbol_demangle(const char *name);
