#include "adapters/perf/event.h"
#include "tests/fuzz/fuzzer.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    static struct pmus pmus;
    if (!pmus.count) {
        pmus_init(&pmus, "root");
        setenv("PATH", "/nonexistent", true); /* or perf is asked about every name */
    }
    AUTO_FREE char *list = alloc_substring((const char *)bytes, length);
    AUTO(events) events = {0};
    struct error err;
    events_parse(&events, list, &pmus, &err);
    return 0;
}
