/* The counters of a program built with LLVM's coverage or PGO instrumentation. */
#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "adapters/formats/profiles/llvm_text.h"
#include "adapters/os/files.h"
#include "adapters/sampler/exact.h"
#include "adapters/sampler/llvm_profdata.h"

#define OUTPUT_VARIABLE "LLVM_PROFILE_FILE"

enum { MOST_TEXT_BYTES = 1 << 30 };
enum { TOTAL_BLOCKS, TOTAL_CALLS, TOTAL_UNREACHED };

struct llvm_sampler {
    struct exact_sampler exact;
    struct llvm_profdata tool;
};

static bool prepare(struct exact_sampler *sampler, struct error *err)
{
    if (strchr(sampler->folder, '%'))
        return error_set(err, "LLVM cannot write to a path with %% in it; set TMPDIR to another");
    /* One file for each program, to which its processes add under a lock. */
    AUTO_FREE char *pattern = path_join(sampler->folder, "%m.profraw");
    string_list_assign(&sampler->env, OUTPUT_VARIABLE, pattern);
    return true;
}

static bool list_raw_profiles(const char *folder, struct string_list *paths, struct error *err)
{
    AUTO(string_list) names = {0};
    folder_list(folder, &names);
    FOR_EACH (name, names.items, names.count) {
        string_list_add_owned(paths, path_join(folder, *name));
        struct stat status;
        if (stat(paths->items[paths->count - 1], &status) != 0 || !status.st_size)
            return error_set(err, "a program left its counts unwritten; it must return from main "
                                  "or call exit");
    }
    return paths->count ||
           error_set(err, "the command wrote no counts: build it with clang's "
                          "-fprofile-instr-generate or rustc's -Cinstrument-coverage, and let it "
                          "return from main or call exit");
}

static bool read_run(struct exact_sampler *sampler, struct error *err)
{
    AUTO(string_list) raw_paths = {0};
    AUTO_FREE char *path = path_join(sampler->folder, "merged.proftext");
    AUTO(text) content = {0};
    struct llvm_totals totals = {0};
    if (!list_raw_profiles(sampler->folder, &raw_paths, err) ||
        !llvm_profdata_merge(&((struct llvm_sampler *)sampler)->tool, &raw_paths, path,
                             &sampler->env, sampler->cwd, err) ||
        !file_read(path, MOST_TEXT_BYTES, &content, err))
        return false;
    if (!llvm_text_read(&content, string_equal(sampler->event, METRIC_BLOCKS), &sampler->run,
                        &totals, err))
        return error_prefix(err, "in what llvm-profdata wrote");
    sampler->totals[TOTAL_BLOCKS] = totals.blocks;
    sampler->totals[TOTAL_CALLS] = sampler->run.counts_calls ? totals.calls : NAN;
    sampler->totals[TOTAL_UNREACHED] = totals.unreached;
    return true;
}

static void release(struct exact_sampler *sampler)
{
    llvm_profdata_release(&((struct llvm_sampler *)sampler)->tool);
}

static const struct exact_method method = {
    .size = sizeof(struct llvm_sampler),
    .events = (const char *const[]){METRIC_CALLS, METRIC_BLOCKS, NULL},
    .metrics = {[TOTAL_BLOCKS] = {METRIC_BLOCKS, UNIT_COUNT},
                [TOTAL_CALLS] = {METRIC_CALLS, UNIT_COUNT},
                [TOTAL_UNREACHED] = {METRIC_UNREACHED, UNIT_COUNT}},
    .prepare = prepare,
    .read = read_run,
    .release = release,
};

const struct sampler_kind llvm_sampler = {METER_LLVM, exact_check,    exact_open,
                                          &method,    method.metrics, OUTPUT_VARIABLE};
