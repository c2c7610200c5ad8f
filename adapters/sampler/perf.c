/* Samples all of a command's threads and children through perf_event_open. */
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "adapters/os/files.h"
#include "adapters/sampler/perf_plan.h"
#include "adapters/sampler/perf_records.h"
#include "adapters/sampler/sampler.h"

#define CAVEAT_OTHER_EVENT "other-event"

enum { GATHER_INTERVAL_MS = 25, RING_SPAN_MS = 30, CHAIN_SAMPLE_BYTES = 1024 };
enum { SMALLEST_RING = 128 << 10, LARGEST_RING = 16 << 20, ALL_RINGS = 256 << 20 };
enum { NOTABLE_NS = 50 * 1000 * 1000 };

struct perf_sampler {
    struct sampler sampler;
    struct perf_plan plan;
    struct perf_digest digest;
    struct child_usage usage;

    /* An event that children inherit can have a ring only if it is tied to one CPU. */
    int *fds;
    struct perf_event_mmap_page **rings;
    size_t ring_count;
    size_t ring_bytes;
    struct ring_reader *reader;
};

static size_t mapping_bytes(const struct perf_sampler *perf)
{
    return (size_t)getpagesize() + perf->ring_bytes;
}

static void close_rings(struct perf_sampler *perf)
{
    for (size_t i = 0; i < perf->ring_count; i++) {
        munmap(perf->rings[i], mapping_bytes(perf));
        close(perf->fds[i]);
    }
    perf->ring_count = 0;
}

static size_t cpu_count(void)
{
    /* The list may have gaps, so the last number in it counts. */
    AUTO_FREE char *possible = file_read_value("/sys/devices/system/cpu/possible");
    long last = sysconf(_SC_NPROCESSORS_CONF) - 1;
    for (char *at = possible; at && *at; at += *at != '\0')
        last = strtol(at, &at, 10);
    return (size_t)last + 1;
}

enum opening { OPENED, NO_MEMORY, REFUSED };

/* Leaves the cause in errno. */
static enum opening open_rings(struct perf_sampler *perf, pid_t child, size_t cpus)
{
    perf->plan.attr.watermark = 1;
    perf->plan.attr.wakeup_watermark = (uint32_t)(perf->ring_bytes / 4);
    for (size_t cpu = 0; cpu < cpus; cpu++) {
        int fd = perf_plan_open(&perf->plan, child, (int)cpu);
        errno = fd < 0 ? -fd : 0;
        if (errno == ENODEV || errno == ENOENT) /* offline, or a type of core without the event */
            continue;
        if (fd < 0)
            return REFUSED;
        void *ring = mmap(NULL, mapping_bytes(perf), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
        if (ring == MAP_FAILED) {
            close(fd);
            return NO_MEMORY;
        }
        perf->fds[perf->ring_count] = fd;
        perf->rings[perf->ring_count++] = ring;
    }
    return perf->ring_count ? OPENED : REFUSED;
}

/* A user may lock only so much memory, so the rings are as large as will be granted. */
static bool open_largest_rings(struct perf_sampler *perf, pid_t child, size_t most_bytes,
                               struct error *err)
{
    const struct perf_event_attr *attr = &perf->plan.attr;
    uint64_t wanted =
        attr->sample_freq * (attr->sample_stack_user + CHAIN_SAMPLE_BYTES) * RING_SPAN_MS / 1000;
    size_t cpus = cpu_count();
    perf->fds = alloc_resize(perf->fds, cpus, sizeof *perf->fds);
    perf->rings = alloc_resize(perf->rings, cpus, sizeof *perf->rings);
    perf->ring_bytes = MIN((size_t)2 * SMALLEST_RING, most_bytes);
    while (perf->ring_bytes < wanted && perf->ring_bytes < most_bytes &&
           perf->ring_bytes < ALL_RINGS / cpus)
        perf->ring_bytes *= 2;
    for (; perf->ring_bytes >= SMALLEST_RING; perf->ring_bytes /= 2) {
        enum opening opening = open_rings(perf, child, cpus);
        if (opening == OPENED)
            return true;
        error_set_errno(err, "cannot sample %s", perf->plan.event);
        close_rings(perf);
        if (opening == REFUSED)
            return error_append(err, "; try --sampler timer");
    }
    return error_append(err, "; there is too little lockable memory for its buffers. Raise "
                             "`ulimit -l` or kernel.perf_event_mlock_kb, or use --sampler timer");
}

static void gather(void *context, struct ring_reader *reader)
{
    struct perf_sampler *perf = context;
    FOR_EACH (ring, perf->rings, perf->ring_count)
        perf_records_gather(*ring, perf->ring_bytes, reader);
}

static void digest(void *context, const void *record, size_t size)
{
    perf_records_digest(&((struct perf_sampler *)context)->digest, record, size);
}

static void stop(struct perf_sampler *perf)
{
    ring_reader_finish(perf->reader);
    perf->reader = NULL;
    /* A loss is recorded in the ring only once there is room again, so the last one never is. */
    uint64_t lost = 0;
    FOR_EACH (fd, perf->fds, perf->ring_count)
        lost += perf_plan_read_lost(&perf->plan, *fd);
    if (lost > perf->digest.lost)
        perf->digest.lost = lost;
    close_rings(perf);
}

static void adjust(struct meter *meter, struct child_spec *spec)
{
    recording_adjust(&((struct perf_sampler *)meter)->digest.recording, spec);
}

static bool attach(struct meter *meter, size_t pass, pid_t child, struct error *err)
{
    (void)pass;
    struct perf_sampler *perf = (struct perf_sampler *)meter;
    stop(perf);
    recording_forget_run(&perf->digest.recording);
    perf->digest.lost = 0;
    perf->digest.throttled = false;
    if (!open_largest_rings(perf, child, LARGEST_RING, err))
        return false;
    struct ring_source source = {perf,   perf->fds, perf->ring_count, GATHER_INTERVAL_MS,
                                 gather, digest};
    return (perf->reader = ring_reader_start(&source, err)) != NULL;
}

static void collect(struct meter *meter, size_t pass, const struct child_outcome *outcome,
                    struct readings *readings)
{
    (void)pass, (void)readings;
    struct perf_sampler *perf = (struct perf_sampler *)meter;
    stop(perf);
    perf->usage = outcome->report.usage;
}

/* Each new thread starts a whole period away from its first sample. */
static void note_missed_time(const struct perf_sampler *perf, struct caveats *caveats)
{
    const struct perf_event_attr *attr = &perf->plan.attr;
    uint64_t period_ns = 1000000000 / attr->sample_freq;
    int64_t used_ns = (attr->exclude_user ? 0 : perf->usage.user_ns) +
                      (attr->exclude_kernel ? 0 : perf->usage.sys_ns);
    if (perf->plan.follows_time && !perf->digest.lost && !perf->digest.throttled &&
        samples_miss_time((double)(perf->digest.recording.samples * period_ns), used_ns, period_ns))
        caveats_add(
            caveats, CAVEAT_UNSAMPLED,
            "over a quarter of the CPU time is missing. perf cannot see setuid programs, "
            "or threads and processes that end between two samples; for those, raise --freq");
}

static bool take_profile(struct sampler *sampler, struct profile *profile, struct error *err)
{
    (void)err;
    struct perf_sampler *perf = (struct perf_sampler *)sampler;
    const struct perf_plan *plan = &perf->plan;
    profile_describe(profile, perf_sampler.name, plan->event,
                     plan->is_clock ? UNIT_SECONDS : UNIT_COUNT);
    note_missed_time(perf, &profile->caveats);
    recording_take_profile(&perf->digest.recording, profile);
    profile->lost_samples += perf->digest.lost;
    perf->digest.lost = 0;
    if (plan->fallback)
        caveats_add(&profile->caveats, CAVEAT_OTHER_EVENT, "%s", plan->fallback);
    if (perf->digest.throttled)
        caveats_add(&profile->caveats, CAVEAT_RATE_LIMITED,
                    "the kernel paused sampling at times, as it came too often; lower --freq");
    if (plan->misses_kernel && perf->usage.sys_ns > NOTABLE_NS &&
        perf->usage.sys_ns > perf->usage.user_ns / 5)
        caveats_add(&profile->caveats, CAVEAT_UNSAMPLED,
                    "much of the time went to the kernel, which this user may not sample; set "
                    "kernel.perf_event_paranoid to 1, or use --sampler timer");
    return true;
}

static void close_sampler(struct meter *meter)
{
    struct perf_sampler *perf = (struct perf_sampler *)meter;
    stop(perf);
    recording_release(&perf->digest.recording);
    perf_plan_release(&perf->plan);
    free(perf->fds);
    free(perf->rings);
    free(perf);
}

static struct sampler *open_sampler(const struct sampler_kind *kind,
                                    const struct sampler_request *request, struct error *err)
{
    (void)kind;
    static const struct meter_ops ops = {
        .adjust = adjust, .attach = attach, .collect = collect, .close = close_sampler};
    struct perf_sampler *perf = alloc_zeroed(1, sizeof *perf);
    perf->sampler = (struct sampler){.meter = {&ops, 1}, .take_profile = take_profile};
    recording_init(&perf->digest.recording, request);
    if (!perf_plan_init(&perf->plan, request, err)) {
        close_sampler(&perf->sampler.meter);
        return NULL;
    }
    perf->digest.cost_per_event = perf->plan.is_clock ? 1e-9 : 1;
    return &perf->sampler;
}

/* The rings are tried too, because the user's other processes may hold all the lockable memory. */
static bool check(const struct sampler_kind *kind, const struct sampler_request *request,
                  struct error *err)
{
    struct perf_sampler *perf = (struct perf_sampler *)open_sampler(kind, request, err);
    if (!perf)
        return false;
    bool opened = open_largest_rings(perf, 0, SMALLEST_RING, err);
    close_sampler(&perf->sampler.meter);
    return opened;
}

const struct sampler_kind perf_sampler = {.name = "perf", .check = check, .open = open_sampler};
