#include "adapters/sampler/recording.h"

#include <search.h>
#include <stdlib.h>

#include "core/profile/profile_sum.h"

#define KERNEL_FUNCTION "[kernel]"
#define INCOMPLETE_FUNCTION "[incomplete]"
#define CAVEAT_INCOMPLETE_STACKS "incomplete-stacks"

enum { NOTABLE_NS = 100 * 1000 * 1000 };

void recording_init(struct recording *recording, const struct sampler_request *request)
{
    bool limited = request->max_stack && request->max_stack < DEEPEST_STACK;
    *recording = (struct recording){.symbols = symbols_new(),
                                    .max_stack = limited ? request->max_stack : DEEPEST_STACK,
                                    .wants_addresses = !request->without_addresses,
                                    .window = request->window};
}

static int compare_tasks(const void *left, const void *right)
{
    const struct task *a = left;
    const struct task *b = right;
    return ORDER(a->id, b->id);
}

struct task *recording_task(struct recording *recording, uint32_t id)
{
    struct task key = {.id = id};
    struct task **found = tfind(&key, &recording->tasks, compare_tasks);
    if (!found)
        found = tsearch(alloc_copy(&key, 1, sizeof key), &recording->tasks, compare_tasks);
    if (!found)
        alloc_failed();
    return *found;
}

struct address_space *recording_space(struct recording *recording, uint32_t pid)
{
    struct task *process = recording_task(recording, pid);
    if (!process->space)
        process->space = address_space_new(recording->symbols);
    return process->space;
}

void recording_replace_space(struct recording *recording, uint32_t pid, struct address_space *space)
{
    struct task *process = recording_task(recording, pid);
    address_space_free(process->space);
    process->space = space;
}

static size_t frames_wanted(const struct recording *recording, const struct sample *sample)
{
    return recording->max_stack - sample->in_kernel;
}

static void add_stack(struct recording *recording, const struct sample *sample,
                      const struct call_stack *calls)
{
    struct profile *profile = &recording->profile;
    struct address_space *space = recording_space(recording, sample->pid);
    size_t functions[DEEPEST_STACK];
    size_t depth = 0;
    if (!calls->whole && calls->depth < calls->limit) {
        functions[depth++] = profile_function(profile, INCOMPLETE_FUNCTION, "");
        recording->incomplete++;
    }
    for (size_t i = calls->depth; i-- > 0;)
        functions[depth++] = address_space_function(space, calls->addresses[i], profile);
    if (sample->in_kernel)
        functions[depth++] = profile_function(profile, KERNEL_FUNCTION, "");
    else if (!calls->depth)
        functions[depth++] = profile_function(profile, UNKNOWN_FUNCTION, "");
    else if (recording->wants_addresses)
        address_space_charge_address(space, calls->addresses[0], sample->cost, profile);

    const char *command = recording_task(recording, sample->tid)->command;
    size_t thread =
        profile_thread(profile, *command ? command : UNKNOWN_FUNCTION, sample->pid, sample->tid);
    profile_add_sample(profile, profile_stack(profile, thread, functions, depth), sample->cost,
                       (double)sample->time_ns / 1e9);
    recording->samples++;
    recording->cost += sample->cost;
}

void recording_add_chain(struct recording *recording, const struct sample *sample,
                         const uint64_t *addresses, size_t depth)
{
    if (!sample_window_holds(recording->window, sample->time_ns))
        return;
    struct address_space *space = recording_space(recording, sample->pid);
    uint64_t kept[DEEPEST_STACK];
    struct call_stack calls = {kept, .limit = frames_wanted(recording, sample), .whole = true};
    /* Code with no frame pointer leads the kernel's walk astray. */
    for (size_t i = 0; i < depth && i < calls.limit; i++) {
        uint64_t address = addresses[i] - (i > 0);
        if ((i || sample->in_kernel) && !address_space_holds(space, address))
            break;
        kept[calls.depth++] = address;
    }
    add_stack(recording, sample, &calls);
}

void recording_add_unwound(struct recording *recording, const struct sample *sample,
                           const struct registers *registers, const struct stack_copy *stack)
{
    if (!sample_window_holds(recording->window, sample->time_ns))
        return;
    struct address_space *space = recording_space(recording, sample->pid);
    uint64_t addresses[DEEPEST_STACK];
    struct call_stack calls = {addresses, .limit = frames_wanted(recording, sample), .whole = true};
    /* In an exec or an exit, the registers are those of a program that is gone. */
    bool gone = sample->in_kernel &&
                (!stack->size || !address_space_holds(space, registers->values[REGISTER_PC]));
    if (!gone)
        unwind(space, registers, stack, &calls);
    add_stack(recording, sample, &calls);
}

bool samples_miss_time(double sampled_ns, int64_t used_ns, uint64_t period_ns)
{
    double missed_ns = (double)used_ns - sampled_ns;
    return missed_ns > NOTABLE_NS + (double)period_ns && missed_ns > (double)used_ns / 4;
}

void recording_take_profile(struct recording *recording, struct profile *profile)
{
    profile_add(profile, &recording->profile);
    symbols_note_unnamed(profile);
    if (recording->incomplete > 2 && recording->incomplete > recording->samples / 10)
        caveats_add(&profile->caveats, CAVEAT_INCOMPLETE_STACKS,
                    "over a tenth of the stacks could not be followed to their start, and stand "
                    "under " INCOMPLETE_FUNCTION ": they are deeper than the part that is copied, "
                    "or some code lacks -funwind-tables. Self costs are not affected");
    recording_forget_run(recording);
}

static void task_free(void *task)
{
    address_space_free(((struct task *)task)->space);
    free(task);
}

void recording_forget_run(struct recording *recording)
{
    tdestroy(recording->tasks, task_free);
    profile_release(&recording->profile);
    symbols_trim(recording->symbols);
    *recording = (struct recording){.symbols = recording->symbols,
                                    .max_stack = recording->max_stack,
                                    .wants_addresses = recording->wants_addresses,
                                    .window = recording->window};
}

void recording_release(struct recording *recording)
{
    recording_forget_run(recording);
    symbols_free(recording->symbols);
    *recording = (struct recording){0};
}
