#include <stdlib.h>

#include "adapters/sampler/size_breakdown.h"
#include "tests/fuzz/fuzzer.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    AUTO_FREE char *copy = alloc_copy(bytes, length, 1);
    AUTO(input_file) file = {.bytes = copy, .size = length};
    archive_list_members(&file);
    AUTO(profile) profile = {0};
    struct error err;
    bool whole = size_breakdown(&file, NULL, &profile, &err);
    file.bytes = NULL; /* they are not mapped */
    double total = 0;
    FOR_EACH (node, profile.nodes, profile.node_count)
        total += node->self;
    if (whole && total != (double)length)
        abort();
    return 0;
}
