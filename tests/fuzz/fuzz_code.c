#include "adapters/code/code_diff.h"
#include "core/base/alloc.h"
#include "tests/fuzz/fuzzer.h"

/* The input is one binary, and then another of the same length. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    size_t half = length / 2;
    struct mapping files[] = {{alloc_copy(bytes, half, 1), half},
                              {alloc_copy(bytes + half, half, 1), half}};
    AUTO(code_diff) diff = {0};
    if (code_is_elf(&files[0]) && code_is_elf(&files[1])) {
        code_diff_init(&diff, &files[0], &files[1]);
        code_diff_search(&diff, &files[0], &files[1]);
    }
    for (int side = 0; side < 2; side++)
        FOR_EACH (trap, diff.traps[side].items, diff.traps[side].count)
            if (trap->offset >= half)
                abort();
    FREE_EACH(files[0].bytes, files[1].bytes);
    return 0;
}
