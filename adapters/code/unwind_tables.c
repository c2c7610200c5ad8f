#include "adapters/code/unwind_tables.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "core/base/text.h"

enum { FORMAT_BITS = 0x0f, RELATION_BITS = 0x70, MOST_ACTIONS = 256 };

/* Once it has run off its section, it reads zeros. */
struct cursor {
    const struct section *section;
    uint64_t offset;
    bool failed;
};

static uint64_t take(struct cursor *cursor, size_t size)
{
    cursor->failed |=
        cursor->offset > cursor->section->size || size > cursor->section->size - cursor->offset;
    if (cursor->failed)
        return 0;
    cursor->offset += size;
    return bytes_number(cursor->section->bytes + cursor->offset - size, size);
}

static uint64_t sign_extended(uint64_t number, size_t bits)
{
    return bits < 64 && number >> (bits - 1) ? number | UINT64_MAX << bits : number;
}

static uint64_t take_leb128(struct cursor *cursor, bool is_signed)
{
    uint64_t number = 0;
    size_t bits = 0;
    for (uint64_t byte = 0x80; byte & 0x80; bits += 7) {
        byte = take(cursor, 1);
        number |= bits < 64 ? (byte & 0x7f) << bits : 0;
    }
    return is_signed ? sign_extended(number, bits) : number;
}

/* 0 if it varies. */
static size_t size_of(uint64_t encoding)
{
    static const size_t sizes[] = {8, 0, 2, 4, 8, 0, 0, 0};
    return sizes[encoding % COUNT_OF(sizes)];
}

static uint64_t take_encoded(struct cursor *cursor, uint64_t encoding)
{
    uint64_t address = cursor->section->address + cursor->offset;
    size_t size = size_of(encoding);
    bool is_signed = encoding & DW_EH_PE_signed;
    uint64_t number = size ? take(cursor, size) : take_leb128(cursor, is_signed);
    number = size && is_signed ? sign_extended(number, 8 * size) : number;
    cursor->failed |= (encoding & RELATION_BITS) > DW_EH_PE_pcrel;
    return number && (encoding & RELATION_BITS) == DW_EH_PE_pcrel ? number + address : number;
}

struct encodings {
    uint64_t address;
    uint64_t handlers;
};

static bool read_encodings(const struct section *section, const Dwarf_CIE *common,
                           struct encodings *encodings)
{
    *encodings = (struct encodings){DW_EH_PE_absptr, DW_EH_PE_omit};
    if (common->augmentation[0] != 'z')
        return !common->augmentation[0];
    struct cursor cursor = {section, (uint64_t)(common->augmentation_data - section->bytes), false};
    for (const char *letter = common->augmentation + 1; *letter; letter++) {
        if (*letter == 'R')
            encodings->address = take(&cursor, 1);
        else if (*letter == 'L')
            encodings->handlers = take(&cursor, 1);
        else if (*letter == 'P')
            take_encoded(&cursor, take(&cursor, 1));
    }
    return !cursor.failed;
}

static bool add_function(struct image *image, struct cursor cursor, struct encodings encodings)
{
    uint64_t address = take_encoded(&cursor, encodings.address);
    uint64_t size = take_encoded(&cursor, encodings.address & FORMAT_BITS);
    uint64_t handlers = encodings.handlers != DW_EH_PE_omit && take_leb128(&cursor, false)
                            ? take_encoded(&cursor, encodings.handlers)
                            : 0;
    if (size && size <= INT32_MAX && image_spans(image, address))
        *ARRAY_PUSH(image->declared.items, image->declared.count) =
            (struct extent){(uint32_t)address, (uint32_t)size, 0, (uint32_t)handlers};
    return !cursor.failed;
}

bool unwind_tables_read_functions(struct image *image, const unsigned char *elf_identity)
{
    const struct section *section = NULL;
    FOR_EACH (each, image->sections, image->section_count)
        section = each->bytes && string_equal(each->name, ".eh_frame") ? each : section;
    if (!section)
        return true;
    Elf_Data data = {.d_buf = section->bytes, .d_size = section->size};
    Dwarf_CFI_Entry entry;
    Dwarf_CFI_Entry common;
    Dwarf_Off next;
    Dwarf_Off ignored;
    int status;
    for (Dwarf_Off at = 0; !(status = dwarf_next_cfi(elf_identity, &data, true, at, &next, &entry));
         at = next) {
        if (dwarf_cfi_cie_p(&entry))
            continue;
        struct encodings encodings;
        struct cursor cursor = {section, (uint64_t)(entry.fde.start - section->bytes), false};
        if (entry.fde.CIE_pointer >= section->size ||
            dwarf_next_cfi(elf_identity, &data, true, entry.fde.CIE_pointer, &ignored, &common) ||
            !dwarf_cfi_cie_p(&common) || !read_encodings(section, &common.cie, &encodings) ||
            !add_function(image, cursor, encodings))
            return false;
    }
    return status > 0;
}

static void add_handler(struct function *function, uint64_t key, enum reference reference,
                        uint64_t target)
{
    items_add(
        &function->handlers,
        (struct item){.key = key, .target = (uint32_t)target, .reference = (uint8_t)reference});
}

/* Each action is a filter, and the distance to the next. A filter counts back from `types`. */
static bool read_actions(struct function *function, struct cursor action, uint64_t types,
                         uint64_t type_encoding)
{
    for (int count = 0; count < MOST_ACTIONS; count++) {
        uint64_t filter = take_leb128(&action, true);
        uint64_t here = action.offset;
        uint64_t distance = take_leb128(&action, true);
        struct cursor type = {action.section, types - filter * size_of(type_encoding), false};
        uint64_t caught = (int64_t)filter > 0 ? take_encoded(&type, type_encoding) : 0;
        add_handler(function, filter, caught ? REFERS_ADDRESS : REFERS_NOT, caught);
        if (!distance || action.failed || type.failed)
            return !action.failed && !type.failed;
        action.offset = here + distance;
    }
    return false;
}

bool unwind_tables_read_handlers(const struct image *image, struct function *function)
{
    const struct section *section = image_section_at(image, function->extent.handlers);
    if (!section || !section->bytes)
        return false;
    struct cursor cursor = {section, function->extent.handlers - section->address, false};
    uint64_t start = function->extent.address;
    uint64_t pad_encoding = take(&cursor, 1);
    uint64_t pads = pad_encoding == DW_EH_PE_omit ? start : take_encoded(&cursor, pad_encoding);
    uint64_t type_encoding = take(&cursor, 1);
    uint64_t types = type_encoding == DW_EH_PE_omit ? 0 : take_leb128(&cursor, false);
    types += cursor.offset;
    uint64_t encoding = take(&cursor, 1);
    uint64_t actions = take_leb128(&cursor, false);
    actions += cursor.offset;
    for (uint32_t left = function->extent.size; cursor.offset < actions && !cursor.failed; left--) {
        uint64_t from = take_encoded(&cursor, encoding);
        uint64_t length = take_encoded(&cursor, encoding);
        uint64_t pad = take_encoded(&cursor, encoding);
        uint64_t action = take_leb128(&cursor, false);
        add_handler(function, key_mix(length, !action), REFERS_ADDRESS, start + from);
        add_handler(function, 0, pad ? REFERS_BRANCH : REFERS_NOT, pads + pad);
        struct cursor first = {section, actions + action - 1, false};
        if (!left || (action && !read_actions(function, first, types, type_encoding)))
            return false;
    }
    return !cursor.failed;
}
