/* A linked ELF file, as far as it decides what a program does, with its addresses set apart. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/base/alloc.h"

enum { MOST_CODE_MIB = 32 };
#define NO_INDEX UINT32_MAX

enum reference {
    REFERS_NOT,
    REFERS_BRANCH,
    REFERS_ADDRESS,
    REFERS_LOAD,  /* it reads or writes there */
    REFERS_MAYBE, /* a number that could be an address, in a program that is loaded at a fixed one
                   */
};

enum flow {
    FLOW_ON,
    FLOW_FILL, /* does nothing, and so may be padding */
    FLOW_CALL,
    FLOW_END,
    FLOW_COMPUTED, /* a jump through a register or memory, which also ends it */
};

/* An instruction, a pointer in data, or a fact for the loader. An instruction that holds two
 * addresses is two items at one address. */
struct item {
    uint64_t key; /* a hash of all but the address that it holds */
    uint32_t address;
    uint32_t target;
    uint32_t partner; /* the same instruction in the other image, or NO_INDEX */
    uint8_t size;
    uint8_t reference;
    uint8_t flow;
};

struct items {
    struct item *items;
    size_t count;
};

enum section_kind {
    SECTION_CODE,
    SECTION_STUBS,    /* the PLT */
    SECTION_OFFSETS,  /* the GOT */
    SECTION_CONSTANT, /* at least once it has been relocated */
    SECTION_VARIABLE,
    SECTION_TABLE, /* for the loader or the unwinder; what matters in it is read into items */
};

struct section {
    char *name;
    enum section_kind kind;
    uint32_t address;
    uint32_t size;
    uint64_t offset;
    uint64_t alignment;
    uint8_t *bytes; /* in the file, whose pointers have been zeroed; NULL for .bss */
};

/* What a symbol or the unwind table says is one function or one variable. */
struct extent {
    uint32_t address;
    uint32_t size;
    uint64_t name;     /* a hash, or 0 */
    uint32_t handlers; /* the address of a function's exception table, or 0 */
};

struct extents {
    struct extent *items;
    size_t count;
};

struct function {
    struct extent extent;
    bool declared;       /* else it is what lies between two functions */
    bool jumps_by_table; /* or at least through a register */
    uint32_t first;      /* of the image's instructions */
    uint32_t count;
    uint64_t hash;
    uint32_t partner;
    struct items handlers;
};

struct image {
    uint16_t machine;
    bool is_fixed;     /* not position-independent */
    bool is_program;   /* not a library */
    bool names_locals; /* its symbol table lists static variables too */
    uint32_t start;
    uint32_t end;
    struct section *sections; /* by address */
    size_t section_count;
    struct items facts;    /* such as the entry point and the needed libraries */
    struct items exports;  /* by key */
    struct items pointers; /* by address */
    struct extents variables;
    struct extents declared;
    /* Filled by functions_split(): */
    struct items instructions; /* by address, without the padding that nothing runs into */
    struct function *functions;
    size_t function_count;
};

/* Returns NULL, or a phrase that says why it cannot be read. The image borrows `bytes`, and changes
 * them. Release it whatever the outcome. */
const char *image_read(struct image *image, uint8_t *bytes, size_t length);
void image_release(struct image *image);

/* These give NULL or NO_INDEX if there is none. */
const struct section *image_section_at(const struct image *image, uint32_t address);
const struct function *image_function_at(const struct image *image, uint32_t address);
uint32_t image_instruction_at(const struct image *image, uint32_t address);
/* The first at or after the address, or else their count. */
size_t items_from(const struct items *items, uint32_t address);
void items_sort(struct items *items);
void extents_sort(struct extents *extents);

static inline bool image_spans(const struct image *image, uint64_t number)
{
    return number >= image->start && number <= image->end;
}

static inline struct item *items_add(struct items *items, struct item item)
{
    struct item *added = ARRAY_PUSH(items->items, items->count);
    *added = item;
    return added;
}

static inline uint64_t key_mix(uint64_t key, uint64_t more)
{
    key = (key * 0x9e3779b97f4a7c15 + 1) ^ more;
    key = (key ^ key >> 32) * 0xd6e8feb86659fd93;
    return key ^ key >> 29;
}

/* Little-endian, as both machines are. */
static inline uint64_t bytes_number(const uint8_t *bytes, size_t size)
{
    uint64_t number = 0;
    while (size--)
        number = number << 8 | bytes[size];
    return number;
}
