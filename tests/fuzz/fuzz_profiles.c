#include "adapters/formats/profiles/profile_file.h"
#include "adapters/os/files.h"
#include "tests/fuzz/fuzzer.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    AUTO(text) content = {0};
    AUTO(profile) profile = {0};
    struct error err;
    text_append_bytes(&content, bytes, length);
    if (file_write("profile", &content, &err))
        profile_read_file("profile", &profile, &err);
    return 0;
}
