/* The time for which a command was held up off the CPU, by the function that waited.
 *
 * perf_event_open gives a stack at a context switch only to those who may profile the kernel, and
 * ptrace slows every system call. /proc shows a blocked descendant's stack to any user. */
#include <string.h>

#include "adapters/os/clock.h"
#include "adapters/os/files.h"
#include "adapters/sampler/wait_stack.h"
#include "core/profile/function_totals.h"

#define WAIT_EVENT "off-cpu"
#define HIDDEN_ADVICE                                                                              \
    "The kernel shows a thread's stack only to a user who may trace it: that takes "               \
    "kernel.yama.ptrace_scope at 0 or 1, or CAP_SYS_PTRACE, and a program that is not setuid, "    \
    "undumpable or for another architecture"

enum { MOST_FREQUENCY_HZ = 1000 };

struct wait_sampler {
    struct sampler sampler;
    int interval_ms;
    struct ring_reader *reader;
    struct wait_watch watch; /* the reader's one thread has this, and its other the rest */
    struct recording recording;
    struct found_stack {
        size_t thread;
        size_t wait;
        struct wait_stack stack;
    } * found;
    size_t found_count;
};

static void gather(void *context, struct ring_reader *reader)
{
    wait_watch_tick(&((struct wait_sampler *)context)->watch, reader);
}

static void digest(void *context, const void *bytes, size_t size)
{
    (void)size;
    struct wait_sampler *self = context;
    const struct wait_record *record = bytes;
    if (record->has_maps) {
        recording_replace_space(&self->recording, (uint32_t)record->process, NULL);
        address_space_map_listed(recording_space(&self->recording, (uint32_t)record->process),
                                 (const char *)record->bytes + record->stack_bytes);
    }
    *ARRAY_PUSH(self->found, self->found_count) = (struct found_stack){
        record->thread, record->wait, wait_stack_add(&self->recording, record)};
}

static void stop(struct wait_sampler *self)
{
    ring_reader_finish(self->reader);
    self->reader = NULL;
    wait_watch_finish(&self->watch);
}

static void forget_run(struct wait_sampler *self)
{
    stop(self);
    wait_watch_release(&self->watch);
    recording_forget_run(&self->recording);
    FOR_EACH (found, self->found, self->found_count)
        free(found->stack.waits_in);
    free(self->found);
    self->found = NULL;
    self->found_count = 0;
}

static void adjust(struct meter *meter, struct child_spec *spec)
{
    recording_adjust(&((struct wait_sampler *)meter)->recording, spec);
}

static bool attach(struct meter *meter, size_t pass, pid_t child, struct error *err)
{
    (void)pass;
    struct wait_sampler *self = (struct wait_sampler *)meter;
    forget_run(self);
    AUTO_FREE char *status = file_read_value("/proc/%d/status", child);
    const char *parent = status ? strstr(status, "\nPPid:") : NULL;
    if (!parent)
        return error_set(err, "cannot find the command in /proc, where its waits would show");
    self->watch = (struct wait_watch){(pid_t)strtol(parent + strlen("\nPPid:"), NULL, 10),
                                      self->interval_ms / 1e3, self->recording.window,
                                      .tick_began_s = clock_now_s()};
    struct ring_source source = {self, NULL, 0, self->interval_ms, gather, digest};
    return (self->reader = ring_reader_start(&source, err)) != NULL;
}

static void collect(struct meter *meter, size_t pass, const struct child_outcome *outcome,
                    struct readings *readings)
{
    (void)pass, (void)outcome, (void)readings;
    stop((struct wait_sampler *)meter);
}

static struct wait *wait_of(const struct wait_sampler *self, const struct found_stack *found)
{
    return &self->watch.history.threads[found->thread].waits[found->wait];
}

/* `all` has every stack that was seen, and `profile` gets only those that are to blame. */
static void add_wait(const struct profile *all, const struct wait_stack *stack,
                     const struct wait *wait, size_t max_stack, struct profile *profile)
{
    size_t path[DEEPEST_STACK];
    size_t depth = profile_path(all, stack->node, path, max_stack);
    const struct profile_thread *own = &all->threads[all->nodes[stack->node].thread];
    size_t thread = profile_thread(profile, own->command, own->pid, own->tid);
    size_t node = PROFILE_ROOT;
    size_t function = 0;
    while (depth--) {
        const struct profile_function *named = &all->functions[path[depth]];
        function = profile_function(profile, named->name, named->module);
        node = profile_node(profile, thread, node, function);
    }
    profile->nodes[node].self += wait->blamed_s;
    /* A brief wait is seen only by chance, which a difference must allow for. */
    profile->nodes[node].samples += wait->blamed_ticks;
    profile_add_waits_in(profile, function, stack->waits_in);
    if (stack->address == SIZE_MAX)
        return;
    const struct address_cost *call = &all->address_costs[stack->address];
    size_t position = profile_line_cost(profile, function, call->address, call->file, call->line);
    profile->address_costs[position].self += wait->blamed_s;
    alloc_replace(&profile->functions[function].binary,
                  alloc_string(all->functions[call->function].binary));
}

static bool take_profile(struct sampler *sampler, struct profile *profile, struct error *err)
{
    struct wait_sampler *self = (struct wait_sampler *)sampler;
    if (*self->watch.hidden && !self->found_count)
        return error_set(err, "cannot see where %s waits. " HIDDEN_ADVICE, self->watch.hidden);
    FOR_EACH (found, self->found, self->found_count) {
        wait_of(self, found)->stack = found->stack.node + 1;
        wait_of(self, found)->is_lock |= found->stack.is_lock;
    }
    if (self->recording.window)
        wait_history_blame_server(&self->watch.history);
    else
        wait_history_blame(&self->watch.history);
    profile_describe(profile, wait_sampler.name, WAIT_EVENT, UNIT_SECONDS);
    profile->is_of_waits = true;
    FOR_EACH (found, self->found, self->found_count)
        if (wait_of(self, found)->blamed_s > 0)
            add_wait(&self->recording.profile, &found->stack, wait_of(self, found),
                     self->recording.max_stack, profile);
    symbols_note_unnamed(profile);
    if (*self->watch.hidden)
        caveats_add(&profile->caveats, CAVEAT_UNSAMPLED,
                    "the waits of %s are missing. " HIDDEN_ADVICE, self->watch.hidden);
    forget_run(self);
    return true;
}

static void close_sampler(struct meter *meter)
{
    struct wait_sampler *self = (struct wait_sampler *)meter;
    forget_run(self);
    recording_release(&self->recording);
    free(self);
}

static struct sampler *open_sampler(const struct sampler_kind *kind,
                                    const struct sampler_request *request, struct error *err)
{
    (void)kind, (void)err;
    static const struct meter_ops ops = {
        .adjust = adjust, .attach = attach, .collect = collect, .close = close_sampler};
    struct wait_sampler *self = alloc_zeroed(1, sizeof *self);
    self->sampler = (struct sampler){.meter = {&ops, 1}, .take_profile = take_profile};
    int hz = request->frequency_hz;
    self->interval_ms = hz && hz < MOST_FREQUENCY_HZ ? MOST_FREQUENCY_HZ / hz : 1;
    recording_init(&self->recording, request);
    return &self->sampler;
}

static bool check(const struct sampler_kind *kind, const struct sampler_request *request,
                  struct error *err)
{
    (void)kind;
    if (request->event && !string_equal(request->event, WAIT_EVENT))
        return error_set(err, "the wait sampler has only the event " WAIT_EVENT);
    if (!CAN_UNWIND)
        return error_set(err, "the wait sampler unwinds stacks on x86-64 and ARM only");
    static const char *const needs[][2] = {{"/proc/self/syscall", "CONFIG_HAVE_ARCH_TRACEHOOK"},
                                           {"/proc/self/schedstat", "CONFIG_SCHED_INFO"},
                                           {"/proc/thread-self/children", "CONFIG_PROC_CHILDREN"}};
    for (size_t i = 0; i < COUNT_OF(needs); i++)
        if (!file_exists(needs[i][0]))
            return error_set(err, "waits cannot be seen without %s; use a kernel that has %s",
                             needs[i][0], needs[i][1]);
    return true;
}

const struct sampler_kind wait_sampler = {.name = "wait", .check = check, .open = open_sampler};
