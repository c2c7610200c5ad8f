/* What a relocatable object holds, and objects of mere padding that can be linked before it. */
#pragma once

#include <stdint.h>

#include "core/base/error.h"
#include "core/base/text.h"

/* Linkers gather the sections of each group, from all objects, in the order of the objects. */
enum section_group {
    GROUP_UNLIKELY,
    GROUP_STARTUP,
    GROUP_HOT,
    GROUP_TEXT,
    GROUP_RODATA,
    GROUP_DATA,
    GROUP_BSS,
    GROUP_COUNT
};

struct object {
    char *source; /* the last part of the source file's name, or NULL */
    bool has_gcc_lto;
    uint64_t code_bytes;
    uint64_t alignments[GROUP_COUNT]; /* the largest; 0 if it has nothing in the group */
    /* What padding must share with it, so as not to change what the linker concludes: */
    unsigned char class;
    unsigned char byte_order;
    uint16_t machine;
    uint32_t flags;
    bool has_stack_note;
    struct text properties;
    struct text attributes;
    char *attributes_name;
};

/* It makes the next section of its group start at `size` modulo `alignment`. */
struct padding {
    uint64_t alignment; /* 0 for no padding */
    uint64_t size;      /* at least LEAST_PADDING */
};

enum { LEAST_PADDING = 4 };

bool object_read(struct object *object, char *bytes, size_t size);
/* `serial` differs between the padding objects of a link, so that none is folded into another. */
bool object_write_padding(const struct object *object, const struct padding paddings[GROUP_COUNT],
                          uint32_t serial, const char *path, struct error *err);
void object_release(struct object *object);
