/* Samples on SIGPROF, from a preloaded library, and so needs nothing of perf_event_open. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "adapters/os/files.h"
#include "adapters/os/host.h"
#include "adapters/sampler/preload.h"
#include "adapters/sampler/recording.h"
#include "adapters/sampler/ring_reader.h"
#include "adapters/sampler/sampler.h"
#include "adapters/sampler/timer_preload/sample_buffer.h"
#include "adapters/symbols/linkage.h"

extern const char embedded_timer_preload_so[];
extern const size_t embedded_timer_preload_so_size;

#define EVENT_NAME "cpu-clock"
#define WHAT_ESCAPES                                                                               \
    "programs that are static, setuid or for another architecture, that clear their environment "  \
    "or block SIGPROF, and threads that last only a few milliseconds"

enum { GATHER_INTERVAL_MS = 10, SPARE_SLOTS = 48, SLOTS_PER_CPU = 16 };

struct timer_sampler {
    struct sampler sampler;
    struct recording recording;
    char *library_path;
    char *buffer_path;
    struct sample_buffer *buffer;
    uint32_t slot_count; /* the program could overwrite the sample buffer's own */
    uint64_t period_ns;
    bool frequency_chosen;

    /* Of the current run. */
    char *program;
    bool preloaded;
    struct error preload_failure;
    struct ring_reader *reader;
    int64_t cpu_ns;
};

static size_t buffer_bytes(const struct timer_sampler *timer)
{
    return sizeof(struct sample_buffer) + timer->slot_count * sizeof(struct slot);
}

static bool open_buffer(struct timer_sampler *timer, struct error *err)
{
    timer->slot_count = (uint32_t)(SPARE_SLOTS + SLOTS_PER_CPU * host_cpu_count());
    AUTO_CLOSE int fd = open(timer->buffer_path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    void *mapped = MAP_FAILED;
    /* With holes in the file, a full disk would kill the program with SIGBUS. */
    if (fd >= 0 && (errno = posix_fallocate(fd, 0, (off_t)buffer_bytes(timer))) == 0)
        mapped = mmap(NULL, buffer_bytes(timer), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (mapped == MAP_FAILED)
        return error_set_errno(err, "cannot make %s, of %zu MiB; set TMPDIR to another folder",
                               timer->buffer_path, buffer_bytes(timer) >> 20);
    /* Reading ahead would bring in all of it, though few pages are ever used. */
    madvise(mapped, buffer_bytes(timer), MADV_RANDOM);
    timer->buffer = mapped;
    return true;
}

static void gather(void *context, struct ring_reader *reader)
{
    struct timer_sampler *timer = context;
    FOR_EACH (slot, &timer->buffer->slots[0], timer->slot_count) {
        if (__atomic_load_n(&slot->state, __ATOMIC_ACQUIRE) != SLOT_FULL)
            continue;
        struct tick tick = slot->tick;
        if (tick.stack_bytes <= SLOT_STACK_BYTES && tick.maps_bytes <= SLOT_MAPS_BYTES) {
            size_t size = tick.stack_bytes + tick.maps_bytes;
            char *copy = ring_reader_add(reader, tick.time_ns, sizeof tick + size + 1);
            memcpy(mempcpy(copy, &tick, sizeof tick), slot->bytes, size);
            copy[sizeof tick + size] = '\0';
        }
        __atomic_store_n(&slot->state, SLOT_FREE, __ATOMIC_RELEASE);
    }
}

static void digest(void *context, const void *record, size_t size)
{
    (void)size;
    struct recording *recording = &((struct timer_sampler *)context)->recording;
    const struct tick *tick = record;
    struct stack_copy stack = {tick->registers.values[REGISTER_SP], (const void *)(tick + 1),
                               tick->stack_bytes};
    if (tick->maps_bytes) {
        recording_replace_space(recording, tick->pid, NULL);
        address_space_map_listed(recording_space(recording, tick->pid),
                                 (const char *)stack.bytes + stack.size);
    }
    memcpy(recording_task(recording, tick->tid)->command, tick->command, COMMAND_BYTES - 1);
    struct sample sample = {tick->pid, tick->tid, tick->time_ns, (double)tick->cpu_ns / 1e9, false};
    recording_add_unwound(recording, &sample, &tick->registers, &stack);
}

static void stop(struct timer_sampler *timer)
{
    ring_reader_finish(timer->reader);
    timer->reader = NULL;
}

static void adjust(struct meter *meter, struct child_spec *spec)
{
    struct timer_sampler *timer = (struct timer_sampler *)meter;
    recording_adjust(&timer->recording, spec);
    string_list_assign(&timer->recording.env, SAMPLE_BUFFER_VARIABLE, timer->buffer_path);
    timer->preloaded =
        preload_add(timer->library_path, embedded_timer_preload_so, embedded_timer_preload_so_size,
                    &timer->recording.env, &timer->preload_failure);
    const char *name = spec->argv->items[0];
    AUTO_FREE char *found =
        path_find_program(name, string_list_value(spec->env, "PATH"), spec->cwd);
    alloc_replace(&timer->program, path_join(spec->cwd ? spec->cwd : ".", found ? found : name));
}

static bool attach(struct meter *meter, size_t pass, pid_t child, struct error *err)
{
    (void)pass, (void)child;
    struct timer_sampler *timer = (struct timer_sampler *)meter;
    if (!timer->preloaded)
        return error_set(err, "%s", timer->preload_failure.message);
    stop(timer);
    recording_forget_run(&timer->recording);
    *timer->buffer =
        (struct sample_buffer){.period_ns = timer->period_ns, .slot_count = timer->slot_count};
    FOR_EACH (slot, &timer->buffer->slots[0], timer->slot_count)
        slot->state = SLOT_FREE;
    struct ring_source source = {timer, NULL, 0, GATHER_INTERVAL_MS, gather, digest};
    return (timer->reader = ring_reader_start(&source, err)) != NULL;
}

static void collect(struct meter *meter, size_t pass, const struct child_outcome *outcome,
                    struct readings *readings)
{
    (void)pass, (void)readings;
    struct timer_sampler *timer = (struct timer_sampler *)meter;
    stop(timer);
    timer->cpu_ns = outcome->report.usage.user_ns + outcome->report.usage.sys_ns;
}

static void note_slow_ticks(const struct timer_sampler *timer, struct caveats *caveats)
{
    const struct recording *recording = &timer->recording;
    double due = recording->cost * 1e9 / (double)timer->period_ns;
    if (timer->frequency_chosen && (double)recording->samples < due / 2)
        caveats_add(caveats, CAVEAT_RATE_LIMITED,
                    "the timer took less than half the samples that --freq asks for, as it can "
                    "fire only on the kernel's tick");
}

static bool take_profile(struct sampler *sampler, struct profile *profile, struct error *err)
{
    struct timer_sampler *timer = (struct timer_sampler *)sampler;
    if (!timer->buffer->programs && program_is_static(timer->program))
        return error_set(err,
                         "%s is statically linked, so the timer's library cannot be loaded into "
                         "it; link it dynamically, or use --sampler perf",
                         strrchr(timer->program, '/') + 1);
    bool notable = !timer->buffer->lost &&
                   samples_miss_time(timer->recording.cost * 1e9, timer->cpu_ns, timer->period_ns);
    if (!timer->buffer->programs || (notable && !timer->recording.samples))
        return error_set(err, "the timer took no samples. It cannot see " WHAT_ESCAPES
                              "; use --sampler perf for those");
    profile_describe(profile, timer_sampler.name, EVENT_NAME, UNIT_SECONDS);
    note_slow_ticks(timer, &profile->caveats);
    recording_take_profile(&timer->recording, profile);
    profile->lost_samples += timer->buffer->lost;
    timer->buffer->lost = 0;
    timer->cpu_ns = 0;
    if (notable)
        caveats_add(
            &profile->caveats, CAVEAT_UNSAMPLED,
            "over a quarter of the CPU time is missing. The timer cannot see " WHAT_ESCAPES);
    return true;
}

static void close_sampler(struct meter *meter)
{
    struct timer_sampler *timer = (struct timer_sampler *)meter;
    stop(timer);
    if (timer->buffer)
        munmap(timer->buffer, buffer_bytes(timer));
    recording_release(&timer->recording);
    FREE_EACH(timer->library_path, timer->buffer_path, timer->program, timer);
}

static bool check(const struct sampler_kind *kind, const struct sampler_request *request,
                  struct error *err)
{
    (void)kind;
    if (!CAN_UNWIND)
        return error_set(err, "the timer works on x86-64 and ARM only; use --sampler perf");
    if (request->event && !string_equal(request->event, EVENT_NAME) &&
        !string_equal(request->event, "task-clock"))
        return error_set(err,
                         "the timer samples " EVENT_NAME " only, and not %s; leave out --event",
                         request->event);
    return true;
}

static struct sampler *open_sampler(const struct sampler_kind *kind,
                                    const struct sampler_request *request, struct error *err)
{
    static const struct meter_ops ops = {
        .adjust = adjust, .attach = attach, .collect = collect, .close = close_sampler};
    struct timer_sampler *timer = alloc_zeroed(1, sizeof *timer);
    timer->sampler = (struct sampler){.meter = {&ops, 1}, .take_profile = take_profile};
    timer->library_path = path_join(request->folder, "benchreg-timer.so");
    timer->buffer_path = path_join(request->folder, "samples");
    timer->period_ns = 1000000000u / (unsigned)(request->frequency_hz ? request->frequency_hz
                                                                      : DEFAULT_FREQUENCY_HZ);
    timer->frequency_chosen = request->frequency_hz != 0;
    recording_init(&timer->recording, request);
    if (check(kind, request, err) && open_buffer(timer, err))
        return &timer->sampler;
    close_sampler(&timer->sampler.meter);
    return NULL;
}

const struct sampler_kind timer_sampler = {.name = "timer", .check = check, .open = open_sampler};
