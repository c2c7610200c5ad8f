/* Where the bytes of a file went: one under `sizes`, or one that a run has left. */
#include <sys/stat.h>

#include "adapters/sampler/exact.h"
#include "adapters/sampler/size_breakdown.h"

struct size_sampler {
    struct sampler sampler;
    char *path;
    const char *name; /* as the config has it */
};

static bool attach(struct meter *meter, size_t pass, pid_t child, struct error *err)
{
    (void)meter, (void)pass, (void)child, (void)err;
    return true;
}

static void collect(struct meter *meter, size_t pass, const struct child_outcome *outcome,
                    struct readings *readings)
{
    (void)meter, (void)pass, (void)outcome, (void)readings;
}

static bool take_profile(struct sampler *base, struct profile *profile, struct error *err)
{
    const struct size_sampler *sampler = (struct size_sampler *)base;
    AUTO(input_file) file = {0};
    struct stat status;
    if (stat(sampler->path, &status) != 0)
        return error_set_errno(err, "cannot read %s", sampler->name);
    if (!input_file_open(&file, sampler->path))
        error_set(err, status.st_size ? "it cannot be read" : "it is empty");
    else if (size_breakdown(&file, sampler->path, profile, err))
        return true;
    return error_prefix(err, "cannot tell what takes the room in %s", sampler->name);
}

static void close_sampler(struct meter *meter)
{
    struct size_sampler *sampler = (struct size_sampler *)meter;
    FREE_EACH(sampler->path, sampler);
}

/* Its event is the name of any `file_size` metric. */
static bool check(const struct sampler_kind *kind, const struct sampler_request *request,
                  struct error *err)
{
    return (!request->frequency_hz && request->call_graph == CALL_GRAPH_AUTO) ||
           error_set(err, "the %s sampler reads a file; leave out --freq and --call-graph",
                     kind->name);
}

static struct sampler *open_sampler(const struct sampler_kind *kind,
                                    const struct sampler_request *request, struct error *err)
{
    (void)kind, (void)err;
    static const struct meter_ops ops = {
        .attach = attach, .collect = collect, .close = close_sampler};
    struct size_sampler *sampler = alloc_zeroed(1, sizeof *sampler);
    sampler->sampler = (struct sampler){.meter = {&ops, 1}, .take_profile = take_profile};
    sampler->path = alloc_string(request->file);
    sampler->name = request->metrics->pattern;
    return &sampler->sampler;
}

static const struct exact_method method = {.events = (const char *const[]){METRIC_SIZE, NULL}};

const struct sampler_kind size_sampler = {METER_SIZE, check, open_sampler, .exact = &method};
