#include "adapters/formats/results/import_runs.h"
#include "adapters/formats/results/results.h"
#include "tests/fuzz/fuzzer.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    AUTO(distinct_names) other_files = {0};
    const struct sheet_options options = {.suite = "suite",
                                          .machine = "machine",
                                          .has_commit = true,
                                          .fallback_name = "name",
                                          .path = "a/name",
                                          .other_files = &other_files};
    AUTO(text) content = {0};
    AUTO(sheet) sheet = {.options = &options};
    struct error err;
    text_append_bytes(&content, bytes, length);
    if (!results_read(&content, &sheet, &err))
        return 0;
    AUTO(sheet_runs) runs = sheet_runs_of(&sheet, "meter", "undirected");
    for (bool more = true; more;) {
        AUTO(run) run = {0};
        more = sheet_runs_next(&runs, &run) != NULL;
    }
    return 0;
}
