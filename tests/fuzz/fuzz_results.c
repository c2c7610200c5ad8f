#include "adapters/formats/results/results.h"
#include "adapters/formats/results/table_runs.h"
#include "tests/fuzz/fuzzer.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    AUTO(distinct_names) other_files = {0};
    const struct import_options options = {.suite = "suite",
                                           .machine = "machine",
                                           .has_commit = true,
                                           .fallback_name = "name",
                                           .path = "a/name",
                                           .other_files = &other_files};
    AUTO(text) content = {0};
    AUTO(import_table) table = {.options = &options};
    struct error err;
    text_append_bytes(&content, bytes, length);
    if (!results_read(&content, &table, &err))
        return 0;
    AUTO(table_runs) runs = table_runs_of(&table, "meter", "undirected");
    for (bool more = true; more;) {
        AUTO(run) run = {0};
        more = table_runs_next(&runs, &run) != NULL;
    }
    return 0;
}
