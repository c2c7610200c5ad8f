#include "adapters/sampler/wait_watch.h"

#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "adapters/os/clock.h"
#include "adapters/os/files.h"
#include "adapters/os/launcher/tree.h"

#define HELD_COMMAND "benchreg-launch" /* a child's name until its exec */

enum { MOST_STACK_BYTES = 64 << 10 };
/* However large the tree, looking takes no more of one CPU than this. */
static const double MOST_CPU_SHARE = 0.25;

struct thread_state {
    size_t thread; /* in the history */
    size_t seen;   /* the latest tick */
    bool waiting;  /* its last wait goes on */
    double deadline_s;
    uint64_t turns;   /* on a CPU, when that wait began */
    double unspent_s; /* the moment up to which its life is accounted for, less its busy time */
    char *maps;       /* of a process, as last recorded */
};

struct thread_status {
    char command[COMMAND_BYTES];
    char state;
    pid_t parent;
    long fellows;  /* the threads of its process */
    double busy_s; /* running, or waiting for a CPU */
    uint64_t turns;
};

static bool read_schedstat(pid_t thread, struct thread_status *status)
{
    AUTO_FREE char *line = file_read_value("/proc/%d/schedstat", thread);
    uint64_t run_ns, queue_ns;
    if (!line ||
        sscanf(line, "%" SCNu64 " %" SCNu64 " %" SCNu64, &run_ns, &queue_ns, &status->turns) != 3)
        return false;
    status->busy_s = (double)(run_ns + queue_ns) / 1e9;
    return true;
}

static bool read_status(pid_t process, pid_t thread, struct thread_status *status)
{
    AUTO_FREE char *line = file_read_value("/proc/%d/task/%d/stat", process, thread);
    const char *start = line ? strchr(line, '(') : NULL;
    const char *end = start ? strrchr(start, ')') : NULL;
    if (!end ||
        sscanf(end, ") %c %d %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %ld",
               &status->state, &status->parent, &status->fellows) != 3)
        return false;
    snprintf(status->command, sizeof status->command, "%.*s", (int)(end - start - 1), start + 1);
    return read_schedstat(thread, status);
}

static struct thread_state *find_state(const struct wait_watch *watch, pid_t id)
{
    FOR_EACH (state, watch->live, watch->live_count)
        if (watch->history.threads[state->thread].id == id)
            return state;
    return NULL;
}

static struct thread_state *add_state(struct wait_watch *watch, pid_t process, pid_t id,
                                      pid_t parent)
{
    struct wait_history *history = &watch->history;
    *ARRAY_PUSH(history->threads, history->thread_count) =
        (struct watched_thread){process, id, parent, history->tick_count - 1, .gone = STILL_ALIVE};
    struct thread_state *state = ARRAY_PUSH(watch->live, watch->live_count);
    *state = (struct thread_state){history->thread_count - 1, .unspent_s = watch->previous_s};
    return state;
}

static void end_wait(struct wait_watch *watch, struct thread_state *state)
{
    struct watched_thread *thread = &watch->history.threads[state->thread];
    if (state->waiting && state->deadline_s <= clock_now_s())
        thread->waits[thread->wait_count - 1].ending = ENDED_BY_ITSELF;
    state->waiting = false;
}

static void add_record(struct wait_watch *watch, struct wait_record *header, const void *stack)
{
    struct thread_state *process = find_state(watch, header->process);
    AUTO_FREE char *maps = file_read_value("/proc/%d/maps", header->id);
    header->has_maps = maps && *maps && !(process && string_equal(maps, process->maps));
    size_t maps_bytes = header->has_maps ? strlen(maps) + 1 : 0;
    struct wait_record *record =
        ring_reader_add(watch->reader, 0, sizeof *record + header->stack_bytes + maps_bytes);
    *record = *header;
    memcpy(record->bytes, stack, header->stack_bytes);
    if (header->has_maps)
        memcpy(record->bytes + header->stack_bytes, maps, maps_bytes);
    if (header->has_maps && process)
        alloc_replace(&process->maps, alloc_string(maps));
}

/* False if it woke meanwhile. */
static bool inspect(struct wait_watch *watch, struct thread_state *state,
                    const struct thread_status *status, struct wait *wait)
{
    const struct watched_thread *thread = &watch->history.threads[state->thread];
    struct wait_record header = {state->thread, thread->wait_count, thread->process,
                                 .id = thread->id};
    memcpy(header.command, status->command, COMMAND_BYTES);
    AUTO_FREE char *path = alloc_format("/proc/%d/mem", thread->id);
    AUTO_CLOSE int memory = open(path, O_RDONLY | O_CLOEXEC);
    enum call_reading reading =
        blocked_call_read(thread->id, status->state, memory, watch->previous_s, &header.call, wait);
    state->deadline_s = header.call.deadline_s;
    AUTO_FREE unsigned char *stack = NULL;
    if (reading == CALL_READ) {
        stack = alloc_resize(NULL, MOST_STACK_BYTES, 1);
        ssize_t got = pread(memory, stack, MOST_STACK_BYTES, (off_t)header.call.sp);
        header.stack_bytes = got > 0 ? (size_t)got : 0;
    }
    struct thread_status after;
    if (reading == CALL_OVER || !read_schedstat(thread->id, &after) || after.turns != status->turns)
        return false;
    if (stack)
        add_record(watch, &header, stack);
    else if (status->state == 'S')
        memcpy(watch->hidden, status->command, COMMAND_BYTES);
    return true;
}

static void begin_wait(struct wait_watch *watch, struct thread_state *state,
                       const struct thread_status *status)
{
    /* A process whose first thread has exited waits for its others. */
    struct wait wait = {.ending = ENDED_BY_TREE, .target = WAITS_FOR_THREAD};
    state->deadline_s = INFINITY;
    if (status->state != 'Z' && !inspect(watch, state, status, &wait))
        return;
    wait.first = wait.last = state->seen;
    /* A tick can be long on a busy machine, and part of it spent running or in a run queue. */
    double idle_s = watch->tick_began_s - state->unspent_s - status->busy_s;
    wait.first_s = fmax(0, fmin(idle_s, watch->tick_began_s - watch->previous_s));
    state->unspent_s += wait.first_s;
    state->waiting = true;
    state->turns = status->turns;
    struct watched_thread *thread = &watch->history.threads[state->thread];
    *ARRAY_PUSH(thread->waits, thread->wait_count) = wait;
}

static void visit(pid_t process, pid_t id, void *context)
{
    struct wait_watch *watch = context;
    struct thread_status status;
    if (!read_status(process, id, &status) || status.state == 'X' || status.parent <= 0 ||
        (status.state == 'Z' && (id != process || status.fellows < 2)))
        return;
    size_t tick = watch->history.tick_count - 1;
    struct thread_state *state = find_state(watch, id);
    if (state && state->seen == tick)
        return;
    /* The walk comes to children first, but the history has them after their parents. */
    if (!state && status.parent != watch->launcher && !find_state(watch, status.parent))
        visit(status.parent, status.parent, watch);
    state = state ? state : add_state(watch, process, id, status.parent);
    state->seen = tick;
    bool blocked = strchr("SDZ", status.state) && !string_equal(status.command, HELD_COMMAND);
    if (blocked && state->waiting && state->turns == status.turns) {
        struct watched_thread *thread = &watch->history.threads[state->thread];
        thread->waits[thread->wait_count - 1].last = state->seen;
        state->unspent_s += watch->tick_began_s - watch->previous_s;
        return;
    }
    end_wait(watch, state);
    if (blocked)
        begin_wait(watch, state, &status);
}

/* Those that were not seen at that tick. A list of children can skip one while another exits. */
static void drop_gone(struct wait_watch *watch, size_t tick)
{
    for (size_t i = watch->live_count; i-- > 0;) {
        const struct watched_thread *known = &watch->history.threads[watch->live[i].thread];
        if (watch->live[i].seen != tick && tick < watch->history.tick_count)
            visit(known->process, known->id, watch);
        struct thread_state *state = &watch->live[i];
        if (state->seen == tick)
            continue;
        end_wait(watch, state);
        watch->history.threads[state->thread].gone = tick;
        free(state->maps);
        *state = watch->live[--watch->live_count];
    }
}

static double own_cpu_s(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

void wait_watch_tick(struct wait_watch *watch, struct ring_reader *reader)
{
    double now_s = clock_now_s();
    if (now_s < watch->due_s)
        return;
    double cpu_before_s = own_cpu_s();
    struct wait_history *history = &watch->history;
    watch->reader = reader;
    watch->previous_s = watch->tick_began_s;
    watch->tick_began_s = now_s;
    *ARRAY_PUSH(history->tick_s, history->tick_count) =
        sample_window_holds(watch->window, (uint64_t)(now_s * 1e9)) ? now_s - watch->previous_s : 0;
    tree_visit_below(watch->launcher, visit, watch);
    drop_gone(watch, history->tick_count - 1);
    watch->due_s = now_s + fmax(watch->period_s, (own_cpu_s() - cpu_before_s) / MOST_CPU_SHARE);
}

void wait_watch_finish(struct wait_watch *watch)
{
    drop_gone(watch, watch->history.tick_count);
}

void wait_watch_release(struct wait_watch *watch)
{
    wait_watch_finish(watch);
    wait_history_release(&watch->history);
    free(watch->live);
    *watch = (struct wait_watch){0};
}
