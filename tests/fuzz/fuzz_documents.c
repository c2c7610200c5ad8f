/* A fork's result is untrusted, and so whatever can be read must also be safe to show. */
#include "adapters/formats/document/result_document.h"
#include "harness/report/format.h"
#include "tests/fuzz/fuzzer.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    AUTO(result_document) document = {0};
    struct error err;
    if (!result_document_parse("fuzz.json", (const char *)bytes, length, &document, &err) ||
        !document.result.comparisons.count)
        return 0;
    const struct format *format;
    for (size_t i = 0; (format = format_at(i)); i++) {
        AUTO(text) out = {0};
        format->write(&(struct page){.out = &out, .markdown = format->markdown}, &document.result);
    }
    return 0;
}
