/* The instructions are those of DWARF 5, section 6.4.2, and the records those of the LSB's
 * "Exception Frames". */
#include "adapters/sampler/heap_preload/frame_rule.h"

#if HAS_FRAME_RULES

#include <dwarf.h>
#include <stdbool.h>
#include <string.h>

#include "adapters/symbols/registers.h"

struct unwind_bases {
    void *text;
    void *data;
    void *function;
};

/* libgcc has it, in no public header. */
const uint8_t *_Unwind_Find_FDE(void *address, struct unwind_bases *bases);

enum { MOST_REMEMBERED = 8, LOW_SIX_BITS = 0x3f };

/* In place of the offset at which a register was saved. */
enum { UNSAVED = 0, UNDEFINED = INT32_MAX, ELSEWHERE = INT32_MIN };

struct row {
    int64_t cfa_register;
    int64_t cfa_offset;
    int64_t return_offset;
    int64_t fp_offset;
};

struct reader {
    const uint8_t *at;
    const uint8_t *end;
    int64_t code_factor;
    int64_t data_factor;
    int64_t return_register;
    size_t address_size;
    int64_t distance; /* from the current row's first address to the wanted one */
    struct row row;
    struct row initial;
    struct row remembered[MOST_REMEMBERED];
    size_t remembered_count;
};

static int64_t read_fixed(struct reader *reader, size_t size)
{
    uint32_t value = 0;
    memcpy(&value, reader->at, size);
    reader->at += size;
    return value;
}

static int64_t read_leb128(struct reader *reader, bool is_signed)
{
    uint64_t value = 0;
    unsigned shift = 0;
    uint8_t byte;
    do {
        byte = *reader->at++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        shift += 7;
    } while (byte & 0x80 && shift < 64);
    return (int64_t)(is_signed && byte & 0x40 && shift < 64 ? value | UINT64_MAX << shift : value);
}

static void skip_block(struct reader *reader)
{
    int64_t length = read_leb128(reader, false);
    reader->at += length;
}

static size_t encoded_size(int64_t encoding)
{
    static const uint8_t sizes[8] = {[DW_EH_PE_absptr] = sizeof(void *),
                                     [DW_EH_PE_udata2] = 2,
                                     [DW_EH_PE_udata4] = 4,
                                     [DW_EH_PE_udata8] = 8};
    return sizes[encoding & 7];
}

/* Gives the record's identifier, which for an FDE is the distance back to its CIE. */
static int64_t open_record(struct reader *reader, const uint8_t *record)
{
    reader->at = record;
    int64_t length = read_fixed(reader, 4);
    reader->end = reader->at + length;
    return read_fixed(reader, 4);
}

static bool read_cie_header(struct reader *reader)
{
    int64_t version = read_fixed(reader, 1);
    const char *augmentation = (const char *)reader->at;
    reader->at += strlen(augmentation) + 1;
    if (version > 3 || *augmentation != 'z')
        return false;
    reader->code_factor = read_leb128(reader, false);
    reader->data_factor = read_leb128(reader, true);
    reader->return_register = version == 1 ? read_fixed(reader, 1) : read_leb128(reader, false);
    read_leb128(reader, false);
    reader->address_size = sizeof(void *);
    while (*++augmentation) {
        if (!strchr("RPL", *augmentation))
            return false;
        size_t size = encoded_size(read_fixed(reader, 1));
        if (!size && *augmentation != 'L')
            return false;
        reader->address_size = *augmentation == 'R' ? size : reader->address_size;
        reader->at += *augmentation == 'P' ? size : 0;
    }
    return true;
}

static void set_saved(struct reader *reader, int64_t number, int64_t offset)
{
    if (number == reader->return_register)
        reader->row.return_offset = offset;
    else if (number == REGISTER_FP)
        reader->row.fp_offset = offset;
    else if (number == REGISTER_SP)
        reader->row.cfa_register = NO_REGISTER;
}

static void restore(struct reader *reader, int64_t number)
{
    set_saved(reader, number,
              number == REGISTER_FP ? reader->initial.fp_offset : reader->initial.return_offset);
}

/* Those that start with a register's number. */
static bool run_on_register(struct reader *reader, unsigned code)
{
    int64_t number = read_leb128(reader, false);
    switch (code) {
    case DW_CFA_def_cfa:
        reader->row.cfa_offset = read_leb128(reader, false);
        __attribute__((fallthrough));
    case DW_CFA_def_cfa_register:
        reader->row.cfa_register = number;
        return true;
    case DW_CFA_offset_extended:
    case DW_CFA_offset_extended_sf:
        set_saved(reader, number,
                  read_leb128(reader, code == DW_CFA_offset_extended_sf) * reader->data_factor);
        return true;
    case DW_CFA_restore_extended:
        restore(reader, number);
        return true;
    case DW_CFA_undefined:
    case DW_CFA_same_value:
        set_saved(reader, number, code == DW_CFA_undefined ? UNDEFINED : UNSAVED);
        return true;
    case DW_CFA_register:
        read_leb128(reader, false);
        set_saved(reader, number, ELSEWHERE);
        return true;
    default:
        return false;
    }
}

static bool run_one(struct reader *reader)
{
    unsigned code = *reader->at++;
    switch (code > LOW_SIX_BITS ? code & ~(unsigned)LOW_SIX_BITS : code) {
    case DW_CFA_advance_loc:
        reader->distance -= (code & LOW_SIX_BITS) * reader->code_factor;
        return true;
    case DW_CFA_advance_loc1:
    case DW_CFA_advance_loc2:
    case DW_CFA_advance_loc4:
        reader->distance -=
            read_fixed(reader, (size_t)1 << (code - DW_CFA_advance_loc1)) * reader->code_factor;
        return true;
    case DW_CFA_offset:
        set_saved(reader, code & LOW_SIX_BITS, read_leb128(reader, false) * reader->data_factor);
        return true;
    case DW_CFA_restore:
        restore(reader, code & LOW_SIX_BITS);
        return true;
    case DW_CFA_def_cfa_offset:
        reader->row.cfa_offset = read_leb128(reader, false);
        return true;
    case DW_CFA_remember_state:
        if (reader->remembered_count == MOST_REMEMBERED)
            return false;
        reader->remembered[reader->remembered_count++] = reader->row;
        return true;
    case DW_CFA_restore_state:
        if (!reader->remembered_count)
            return false;
        reader->row = reader->remembered[--reader->remembered_count];
        return true;
    case DW_CFA_GNU_args_size:
        read_leb128(reader, false);
        return true;
    case DW_CFA_nop:
    case DW_CFA_GNU_window_save: /* on arm64, that return addresses are signed from here on */
        return true;
    default:
        return run_on_register(reader, code);
    }
}

static bool run(struct reader *reader)
{
    while (reader->at < reader->end && reader->distance >= 0)
        if (!run_one(reader))
            return false;
    return true;
}

static bool find_row(struct reader *reader, const uint8_t *fde)
{
    open_record(reader, fde + 4 - open_record(reader, fde));
    if (!read_cie_header(reader) || !run(reader))
        return false;
    reader->initial = reader->row;
    open_record(reader, fde);
    reader->at += 2 * reader->address_size;
    skip_block(reader);
    return run(reader);
}

static bool is_offset(int64_t offset)
{
    return offset > ELSEWHERE && offset < UNDEFINED;
}

static enum frame_kind kind_of(const struct row *row)
{
    if (row->return_offset == UNDEFINED)
        return FRAME_OUTERMOST;
    if (row->return_offset == UNSAVED || !is_offset(row->return_offset) ||
        !is_offset(row->fp_offset) || !is_offset(row->cfa_offset))
        return FRAME_INTRICATE;
    return row->cfa_register == REGISTER_SP   ? FRAME_FROM_SP
           : row->cfa_register == REGISTER_FP ? FRAME_FROM_FP
                                              : FRAME_INTRICATE;
}

struct frame_rule frame_rule_read(uintptr_t return_address)
{
    /* A call may be the last instruction of its function. */
    uintptr_t call = return_address - 1;
    struct unwind_bases bases;
    const uint8_t *fde =
        _Unwind_Find_FDE((void *)call, &bases); // NOLINT(performance-no-int-to-ptr)
    if (!fde)
        return (struct frame_rule){.kind = FRAME_UNKNOWN};
    struct reader reader = {.distance = (int64_t)(call - (uintptr_t)bases.function)};
    enum frame_kind kind = find_row(&reader, fde) ? kind_of(&reader.row) : FRAME_INTRICATE;
    return (struct frame_rule){kind, (int32_t)reader.row.cfa_offset,
                               (int32_t)reader.row.return_offset, (int32_t)reader.row.fp_offset,
                               (uintptr_t)bases.function};
}

#endif
