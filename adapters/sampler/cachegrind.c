/* Exact instructions by function and line, from the very files that the cachegrind meter sums. */
#include <string.h>

#include "adapters/formats/input.h"
#include "adapters/formats/profiles/profile_format.h"
#include "adapters/meter/cachegrind.h"
#include "adapters/os/files.h"
#include "adapters/sampler/exact.h"

struct cachegrind_sampler {
    struct exact_sampler exact;
    struct string_list argv;
};

static bool check(const struct sampler_kind *kind, const struct sampler_request *request,
                  struct error *err)
{
    return exact_check(kind, request, err) && cachegrind_meter.check(err);
}

static void wrap(struct exact_sampler *sampler, struct child_spec *spec)
{
    cachegrind_wrap(sampler->folder, &((struct cachegrind_sampler *)sampler)->argv, spec);
}

static bool read_run(struct exact_sampler *sampler, struct error *err)
{
    AUTO(string_list) processes = {0};
    folder_list(sampler->folder, &processes);
    FOR_EACH (process, processes.items, processes.count) {
        AUTO_FREE char *path = path_join(sampler->folder, *process);
        AUTO(text) content = {0};
        if (!file_read(path, INPUT_MOST_FILE_BYTES, &content, err) ||
            !cachegrind_format.read(&content, NULL, &sampler->run, err))
            return error_prefix(err, "valgrind did not write a whole count");
    }
    return processes.count || error_set(err, "valgrind wrote no count; the command must end by "
                                             "itself, and not be killed");
}

static const char *advise(const struct child_outcome *outcome)
{
    const char *said = text_string(&outcome->err);
    return strstr(said, "valgrind: ") || strstr(said, "unhandled instruction")
               ? "If it runs well without valgrind, use a newer valgrind, or --sampler perf."
               : NULL;
}

static void release(struct exact_sampler *sampler)
{
    string_list_release(&((struct cachegrind_sampler *)sampler)->argv);
}

static const struct exact_method method = {
    .size = sizeof(struct cachegrind_sampler),
    .events = (const char *const[]){METRIC_INSTRUCTIONS, NULL},
    .wrap = wrap,
    .read = read_run,
    .advise = advise,
    .release = release,
};

const struct sampler_kind cachegrind_sampler = {METER_CACHEGRIND, check, exact_open,
                                                .exact = &method};
