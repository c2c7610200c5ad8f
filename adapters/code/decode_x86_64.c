#include <Zydis/Decoder.h>
#include <string.h>

#include "adapters/code/decode.h"

/* Ubuntu 22.04 has Zydis 3. */
#if !__has_include(<Zydis/Disassembler.h>)
#define ZYDIS_STACK_WIDTH_64 ZYDIS_ADDRESS_WIDTH_64
#define ZydisDecoderDecodeInstruction(decoder, context, ...)                                       \
    ZydisDecoderDecodeBuffer(decoder, __VA_ARGS__)
#endif

static enum flow flow_of(const ZydisDecodedInstruction *decoded, const uint8_t *bytes)
{
    switch (decoded->mnemonic) {
    case ZYDIS_MNEMONIC_NOP:
    case ZYDIS_MNEMONIC_INT3:
        return FLOW_FILL;
    case ZYDIS_MNEMONIC_CALL:
        return FLOW_CALL;
    case ZYDIS_MNEMONIC_JMP:
        return decoded->raw.imm[0].is_relative ? FLOW_END : FLOW_COMPUTED;
    case ZYDIS_MNEMONIC_RET:
    case ZYDIS_MNEMONIC_UD2:
    case ZYDIS_MNEMONIC_HLT:
        return FLOW_END;
    default:
        return decoded->length == 2 && !bytes[0] && !bytes[1] ? FLOW_FILL : FLOW_ON;
    }
}

static bool may_be_address(const struct image *image, unsigned bits, uint64_t number)
{
    return image->is_fixed && bits >= 32 && number && image_spans(image, number);
}

static void add_instruction(const struct image *image, const ZydisDecodedInstruction *decoded,
                            const uint8_t *bytes, uint32_t address, struct items *items)
{
    const __typeof__(decoded->raw) *raw = &decoded->raw;
    uint32_t next = address + decoded->length;
    struct item item = {.address = address,
                        .partner = NO_INDEX,
                        .size = decoded->length,
                        .flow = (uint8_t)flow_of(decoded, bytes)};
    union {
        uint8_t bytes[16];
        uint64_t words[2];
    } masked = {.words = {0}};
    memcpy(masked.bytes, bytes, decoded->length);
    masked.bytes[15] = decoded->length;
    if (raw->imm[0].is_relative) {
        /* Whether a branch is short or long depends only on how far it goes. */
        memset(masked.bytes + raw->prefix_count, 0, sizeof masked - raw->prefix_count);
        item.key = decoded->mnemonic;
        item.reference = REFERS_BRANCH;
        item.target = next + (uint32_t)raw->imm[0].value.u;
    } else if (raw->disp.size == 32 && raw->modrm.mod == 0 && raw->modrm.rm == 5) {
        memset(masked.bytes + raw->disp.offset, 0, 4);
        item.reference = decoded->mnemonic == ZYDIS_MNEMONIC_LEA ? REFERS_ADDRESS : REFERS_LOAD;
        item.target = next + (uint32_t)raw->disp.value;
    } else if (may_be_address(image, raw->disp.size, (uint64_t)raw->disp.value)) {
        memset(masked.bytes + raw->disp.offset, 0, raw->disp.size / 8U);
        item.reference = REFERS_MAYBE;
        item.target = (uint32_t)raw->disp.value;
    }
    bool holds_number =
        !raw->imm[0].is_relative && may_be_address(image, raw->imm[0].size, raw->imm[0].value.u);
    if (holds_number)
        memset(masked.bytes + raw->imm[0].offset, 0, raw->imm[0].size / 8U);
    item.key = key_mix(key_mix(item.key, masked.words[0]), masked.words[1]);
    if (item.reference || !holds_number)
        items_add(items, item);
    item.key = key_mix(item.key, 1);
    item.reference = REFERS_MAYBE;
    item.target = (uint32_t)raw->imm[0].value.u;
    if (holds_number)
        items_add(items, item);
}

void decode_x86_64(const struct image *image, const uint8_t *bytes, uint32_t address, uint32_t size,
                   struct items *items)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);
    ZydisDecodedInstruction decoded;
    for (uint32_t at = 0; at < size; at += items->items[items->count - 1].size) {
        /* Linkers may pad with an odd number of zeros, up to an even address. */
        bool is_padding = !bytes[at] && (address + at) % 2 && at + 1 < size && !bytes[at + 1] &&
                          (!at || items->items[items->count - 1].flow >= FLOW_END);
        if (!is_padding && ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, bytes + at,
                                                                      size - at, &decoded)))
            add_instruction(image, &decoded, bytes + at, address + at, items);
        else
            items_add(items, (struct item){bytes[at], address + at, 0, NO_INDEX, 1, REFERS_NOT,
                                           bytes[at] ? FLOW_ON : FLOW_FILL});
    }
}
