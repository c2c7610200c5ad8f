/* The cost centres of a Haskell program built with GHC's -prof. */
#include <stdio.h>
#include <string.h>

#include "adapters/formats/profiles/profile_format.h"
#include "adapters/os/copy.h"
#include "adapters/os/files.h"
#include "adapters/sampler/exact.h"

enum { MOST_BYTES = 1 << 30 };
enum { TOTAL_ALLOCATED, TOTAL_CALLS };

static bool takes_snapshot(const struct exact_sampler *sampler)
{
    return string_equal(sampler->event, GHC_HEAP);
}

static void list_heap_files(const struct exact_sampler *sampler, struct string_list *heap_files)
{
    AUTO(string_list) names = {0};
    folder_list(sampler->cwd, &names);
    FOR_EACH (name, names.items, names.count)
        if (string_ends_with(*name, ".hp"))
            string_list_add(heap_files, *name);
}

/* GHC 9.0 ignores -po for a heap profile, and writes PROGRAM.hp where it runs. One that the user
 * has there is put back afterwards. */
static bool keep_heap_files(const struct exact_sampler *sampler, struct error *err)
{
    AUTO(string_list) heap_files = {0};
    list_heap_files(sampler, &heap_files);
    AUTO_FREE char *kept = path_join(sampler->folder, "kept");
    return folder_make(kept, err) && tree_copy(sampler->cwd, &heap_files, kept, true, err);
}

/* The run's own has the run's flags in its first line, or is empty after a crash. */
static bool take_heap_file(const struct exact_sampler *sampler, struct text *content,
                           struct error *err)
{
    AUTO_FREE char *in_place = path_join(sampler->folder, "out.hp");
    if (file_exists(in_place))
        return file_read(in_place, MOST_BYTES, content, err);
    AUTO(string_list) names = {0};
    AUTO(string_list) overwritten = {0};
    AUTO_FREE char *kept = path_join(sampler->folder, "kept");
    list_heap_files(sampler, &names);
    FOR_EACH (name, names.items, names.count) {
        AUTO_FREE char *path = path_join(sampler->cwd, *name);
        AUTO_FREE char *original = path_join(kept, *name);
        AUTO(text) found = {0};
        if (!file_read(path, MOST_BYTES, &found, err) ||
            (found.length && !strstr(found.data, sampler->folder)))
            continue;
        remove(path);
        if (file_exists(original))
            string_list_add(&overwritten, *name);
        if (!content->length)
            text_append(content, text_string(&found));
    }
    return tree_copy(kept, &overwritten, sampler->cwd, true, err);
}

/* Through the environment, so that the program may be anywhere in a shell command. -P is -p with
 * the ticks and bytes in full; it, -po and -h need no -rtsopts. */
static bool prepare(struct exact_sampler *sampler, struct error *err)
{
    if (strpbrk(sampler->folder, " \t\n"))
        return error_set(err, "GHCRTS cannot hold a path with a space; set TMPDIR to another");
    const char *own = string_list_value(&sampler->env, "GHCRTS");
    AUTO(text) flags = {0};
    text_printf(&flags, "%s -P -po%s/out", own ? own : "", sampler->folder);
    if (takes_snapshot(sampler) && !(own && strstr(own, "-h")))
        text_append(&flags, " -hc");
    if (sampler->request.frequency_hz)
        text_printf(&flags, takes_snapshot(sampler) ? " -i%f" : " -V%f",
                    1.0 / sampler->request.frequency_hz);
    string_list_assign(&sampler->env, "GHCRTS", flags.data);
    return !takes_snapshot(sampler) || keep_heap_files(sampler, err);
}

static bool read_snapshot(struct exact_sampler *sampler, const struct text *content,
                          struct error *err)
{
    if (!content->length)
        return error_set(err, "no heap profile was found; this GHC writes it where the program "
                              "runs, so use the key `cwd` in place of cd");
    profile_release(&sampler->run);
    sampler->run.allocated_bytes = sampler->totals[TOTAL_ALLOCATED];
    return ghc_heap_format.read(content, NULL, &sampler->run, err) ||
           error_prefix(err, "in the program's heap profile");
}

static bool read_run(struct exact_sampler *sampler, struct error *err)
{
    AUTO(text) heap = {0};
    if (takes_snapshot(sampler) && !take_heap_file(sampler, &heap, err))
        return false;
    AUTO_FREE char *path = path_join(sampler->folder, "out.prof");
    if (!file_exists(path))
        return error_set(err, "the command wrote no profile: build it with ghc -prof -fprof-auto, "
                              "and without -rtsopts=none or ignore");
    AUTO(text) content = {0};
    if (!file_read(path, MOST_BYTES, &content, err))
        return false;
    if (!content.length)
        return error_set(err, "the program left its profile unwritten; it must end normally");
    if (!ghc_prof_format.read(&content, takes_snapshot(sampler) ? NULL : sampler->event,
                              &sampler->run, err))
        return error_prefix(err, "in the program's profile");
    sampler->totals[TOTAL_ALLOCATED] = sampler->run.allocated_bytes;
    FOR_EACH (node, sampler->run.nodes, sampler->run.node_count)
        sampler->totals[TOTAL_CALLS] += (double)node->calls;
    return !takes_snapshot(sampler) || read_snapshot(sampler, &heap, err);
}

/* The runtime says so too, and then buries it under its whole usage. */
static const char *advise(const struct child_outcome *outcome)
{
    if (!strstr(text_string(&outcome->err), "requires the program to be built with -prof"))
        return NULL;
    return "A Haskell program in it was not built for profiling: use ghc -prof -fprof-auto, and "
           "run the program itself, not through cabal or stack.";
}

static const struct exact_method method = {
    .size = sizeof(struct exact_sampler),
    .events = (const char *const[]){GHC_TIME, METRIC_ALLOCATED, METRIC_CALLS, GHC_HEAP, NULL},
    .has_clock = true,
    .metrics = {[TOTAL_ALLOCATED] = {METRIC_ALLOCATED, UNIT_BYTES},
                [TOTAL_CALLS] = {METRIC_CALLS, UNIT_COUNT}},
    .prepare = prepare,
    .read = read_run,
    .advise = advise,
};

const struct sampler_kind ghc_sampler = {METER_GHC, exact_check,    exact_open,
                                         &method,   method.metrics, NULL};
