/* What lies in an image's constant data: jump tables, strings, and the rest. */
#pragma once

#include "adapters/code/image.h"

enum piece_kind {
    PIECE_FIXED,   /* may be reached in any way, so both sides must have it, in the same order */
    PIECE_ZEROS,   /* padding, unless something refers to it */
    PIECE_TEXT,    /* these two are only reached by what refers to their start */
    PIECE_LITERAL, /* a jump table, or a position in Rust source */
};

/* A variable, or what lies between one address that is referred to and the next. */
struct piece {
    uint32_t address;
    uint32_t size; /* less the zeros at its end, unless it is a variable */
    enum piece_kind kind;
    uint32_t ordinal; /* the fixed pieces before it */
};

struct pieces {
    struct piece *items;
    size_t count;
};

/* Turns the entries of jump tables into pointers, and zeroes the line numbers in Rust's panic
 * messages, which move as addresses do. The image must have been split into functions. */
void constants_set_apart(struct image *image);
/* Splits a constant section. The caller frees the items. */
struct pieces constants_split(const struct image *image, const struct section *section);
/* The last that starts at or before the address; there is one for any address in the section. */
struct piece *pieces_find(const struct pieces *pieces, uint32_t address);
