#include "harness/config/config.h"
#include "tests/fuzz/fuzzer.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    AUTO(config) config = {0};
    struct error err;
    config_parse(&config, "fuzz.yaml", (const char *)bytes, length, &err);
    return 0;
}
