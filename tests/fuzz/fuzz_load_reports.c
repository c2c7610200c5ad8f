#include "adapters/formats/results/load_report.h"
#include "core/base/alloc.h"
#include "tests/fuzz/fuzzer.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    AUTO_FREE char *output = alloc_substring((const char *)bytes, length);
    load_report_read(output);
    return 0;
}
