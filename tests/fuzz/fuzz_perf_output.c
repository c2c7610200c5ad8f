#include "adapters/perf/perf_output.h"
#include "tests/fuzz/fuzzer.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    AUTO_FREE char *output = alloc_substring((const char *)bytes, length);
    AUTO(string_list) members = {0};
    perf_output_groups(output, &members);
    struct perf_code code;
    perf_output_code(output, 4, &code);
    perf_output_coverage(output);
    perf_output_metric(output, "tma_retiring");
    return 0;
}
