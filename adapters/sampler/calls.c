/* Every call of a program built with -finstrument-functions, by path and thread. */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "adapters/os/files.h"
#include "adapters/sampler/call_table_reader.h"
#include "adapters/sampler/exact.h"
#include "adapters/sampler/preload.h"

extern const char embedded_libbenchreg_calls_so[];
extern const size_t embedded_libbenchreg_calls_so_size;

struct calls_sampler {
    struct exact_sampler exact;
    struct symbols *symbols;
};

static char *call_table_path(const struct exact_sampler *sampler)
{
    return path_join(sampler->folder, "calls");
}

static bool prepare(struct exact_sampler *sampler, struct error *err)
{
    AUTO_FREE char *path = call_table_path(sampler);
    if (!file_write(path, &(struct text){0}, err))
        return false;
    if (truncate(path, sizeof(struct call_table)) != 0)
        return error_set_errno(err, "cannot write %s", path);
    string_list_assign(&sampler->env, CALL_TABLE_VARIABLE, path);
    AUTO_FREE char *library = path_join(sampler->folder, "libbenchreg-calls.so");
    return preload_add(library, embedded_libbenchreg_calls_so, embedded_libbenchreg_calls_so_size,
                       &sampler->env, err);
}

static bool read_run(struct exact_sampler *sampler, struct error *err)
{
    struct calls_sampler *calls = (struct calls_sampler *)sampler;
    AUTO_FREE char *path = call_table_path(sampler);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    struct call_table *table = MAP_FAILED;
    if (fd >= 0 && fstat(fd, &status) == 0 && status.st_size == sizeof *table)
        table = mmap(NULL, sizeof *table, PROT_READ, MAP_SHARED, fd, 0);
    if (fd >= 0)
        close(fd);
    if (table == MAP_FAILED)
        return error_set(err, "the command removed or changed %s, where its calls are counted",
                         path);
    if (!calls->symbols)
        calls->symbols = symbols_new();
    bool ok = call_table_read(table, calls->symbols, string_equal(sampler->event, "time"),
                              &sampler->run, err);
    munmap(table, sizeof *table);
    symbols_trim(calls->symbols);
    symbols_note_unnamed(&sampler->run);
    FOR_EACH (node, sampler->run.nodes, sampler->run.node_count)
        sampler->totals[0] += (double)node->calls;
    return ok;
}

static void release(struct exact_sampler *sampler)
{
    symbols_free(((struct calls_sampler *)sampler)->symbols);
}

static const struct exact_method method = {
    .size = sizeof(struct calls_sampler),
    .events = (const char *const[]){"time", METRIC_CALLS, NULL},
    .metrics = {{METRIC_CALLS, UNIT_COUNT}},
    .prepare = prepare,
    .read = read_run,
    .release = release,
};

const struct sampler_kind calls_sampler = {METER_CALLS, exact_check,    exact_open,
                                           &method,     method.metrics, NULL};
