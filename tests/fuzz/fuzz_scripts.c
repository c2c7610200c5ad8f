#include <stdlib.h>

#include "core/base/alloc.h"
#include "harness/config/script.h"
#include "tests/fuzz/fuzzer.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    AUTO_FREE char *script = alloc_substring((const char *)bytes, length);
    free(script_with_checks(script, (int)(length % 2)));
    return 0;
}
