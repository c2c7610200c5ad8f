#include "adapters/sampler/recording.h"

#include <search.h>
#include <stdlib.h>
#include <sys/param.h>

#include "core/profile/profile_sum.h"

#define CAVEAT_INCOMPLETE_STACKS "incomplete-stacks"
#define CAVEAT_UNNAMED_SCRIPT "unnamed-script"

enum { NOTABLE_NS = 100 * 1000 * 1000, NOTABLE_SAMPLES = 100 };

void recording_init(struct recording *recording, const struct sampler_request *request)
{
    bool limited = request->max_stack && request->max_stack < DEEPEST_STACK;
    *recording = (struct recording){.symbols = symbols_new(),
                                    .max_stack = limited ? request->max_stack : DEEPEST_STACK,
                                    .wants_addresses = !request->without_addresses,
                                    .window = request->window,
                                    .native = request->native,
                                    .shows_libraries = request->shows_libraries};
    /* Frame pointers alone bring no copy of the stack, in which a script's frames are found. */
    bool preloads = !request->native && request->call_graph != CALL_GRAPH_FP && CAN_UNWIND;
    script_files_init(&recording->scripts, preloads ? request->folder : NULL);
    recording->frames = alloc_resize(NULL, 1, sizeof *recording->frames);
    recording->registers = alloc_resize(NULL, DEEPEST_STACK, sizeof *recording->registers);
}

void recording_adjust(struct recording *recording, struct child_spec *spec)
{
    string_list_release(&recording->env);
    string_list_extend(&recording->env, spec->env);
    script_files_preload(&recording->scripts, spec->cwd, &recording->env);
    spec->env = &recording->env;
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
        recording_replace_space(recording, pid, address_space_new(recording->symbols));
    return process->space;
}

void recording_replace_space(struct recording *recording, uint32_t pid, struct address_space *space)
{
    struct task *process = recording_task(recording, pid);
    address_space_free(process->space);
    process->space = space;
    script_names_process(&recording->scripts.names, pid); /* it may leave a map behind */
}

/* A script's frames lie among many of its runtime's, which do not count against the limit. */
static size_t frames_wanted(const struct recording *recording, const struct sample *sample)
{
    bool has_scripts = false;
    FOR_EACH (announced, &recording->scripts.names.announced[0], RUNTIME_COUNT)
        has_scripts |= *announced;
    return (has_scripts ? DEEPEST_STACK : recording->max_stack) - sample->in_kernel;
}

struct sampled_stack recording_begin_sample(struct recording *recording,
                                            const struct sample *sample,
                                            const struct stack_copy *stack)
{
    script_files_begin_sample(&recording->scripts);
    return (struct sampled_stack){&recording->scripts,
                                  script_names_process(&recording->scripts.names, sample->pid),
                                  recording_space(recording, sample->pid),
                                  stack,
                                  recording_task(recording, sample->tid)->command,
                                  sample->in_kernel};
}

size_t recording_function(struct recording *recording, const struct frame *frame,
                          struct address_space *space)
{
    struct profile *profile = &recording->profile;
    const struct script_function *named = frame->function;
    return named ? profile_function(profile, named->name, script_function_module(named))
                 : address_space_function(space, frame->address, profile);
}

size_t recording_charge_frame(struct recording *recording, const struct frame *frame,
                              struct address_space *space, double cost)
{
    struct profile *profile = &recording->profile;
    if (!recording->wants_addresses ||
        (frame->function && !(frame->line && *frame->function->file)))
        return SIZE_MAX;
    if (!frame->function)
        return address_space_charge_address(space, frame->address, cost, profile);
    const char *file = script_files_find_source(&recording->scripts, frame->function->file);
    size_t position = profile_line_cost(profile, recording_function(recording, frame, space), 0,
                                        file, frame->line);
    profile->address_costs[position].self += cost;
    return position;
}

static void add_stack(struct recording *recording, const struct sample *sample,
                      const struct sampled_stack *sampled, const struct call_stack *calls)
{
    struct profile *profile = &recording->profile;
    struct frames *frames = recording->frames;
    frames_find(frames, sampled, calls);
    if (!recording->native && !frames_fold(frames, sampled, !recording->shows_libraries))
        sampled->process->unnamed++;
    sampled->process->showed_script |= frames->has_script;

    size_t functions[DEEPEST_STACK];
    size_t depth = 0;
    if (!calls->whole && calls->depth < calls->limit && frames->count < recording->max_stack) {
        functions[depth++] = profile_function(profile, INCOMPLETE_FUNCTION, "");
        recording->incomplete++;
    }
    for (size_t i = MIN(frames->count, recording->max_stack); i-- > 0;)
        functions[depth++] = recording_function(recording, &frames->items[i], sampled->space);
    if (!frames->count)
        functions[depth++] = profile_function(profile, UNKNOWN_FUNCTION, "");
    else
        recording_charge_frame(recording, frames->items, sampled->space, sample->cost);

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
    struct sampled_stack sampled = recording_begin_sample(recording, sample, NULL);
    uint64_t kept[DEEPEST_STACK];
    struct call_stack calls = {kept, .limit = frames_wanted(recording, sample), .whole = true};
    /* Code with no frame pointer leads the kernel's walk astray. */
    for (size_t i = 0; i < depth && i < calls.limit; i++) {
        uint64_t address = addresses[i] - (i > 0);
        if ((i || sample->in_kernel) && !address_space_holds(sampled.space, address))
            break;
        kept[calls.depth++] = address;
    }
    add_stack(recording, sample, &sampled, &calls);
}

void recording_add_unwound(struct recording *recording, const struct sample *sample,
                           const struct registers *registers, const struct stack_copy *stack)
{
    if (!sample_window_holds(recording->window, sample->time_ns))
        return;
    struct sampled_stack sampled = recording_begin_sample(recording, sample, stack);
    struct address_space *space = sampled.space;
    uint64_t addresses[DEEPEST_STACK];
    struct call_stack calls = {addresses,
                               .limit = frames_wanted(recording, sample),
                               .whole = true,
                               .registers = recording->registers,
                               .is_script = frames_address_is_script,
                               .context = &sampled};
    /* In an exec or an exit, the registers are those of a program that is gone. */
    bool gone = sample->in_kernel &&
                (!stack->size || !address_space_holds(space, registers->values[REGISTER_PC]));
    if (!gone)
        unwind(space, registers, stack, &calls);
    add_stack(recording, sample, &sampled, &calls);
}

bool samples_miss_time(double sampled_ns, int64_t used_ns, uint64_t period_ns)
{
    double missed_ns = (double)used_ns - sampled_ns;
    return missed_ns > NOTABLE_NS + (double)period_ns && missed_ns > (double)used_ns / 4;
}

static void note_unnamed_script(const struct recording *recording, struct caveats *caveats)
{
    const struct script_names *names = &recording->scripts.names;
    uint64_t unnamed = 0;
    FOR_EACH (process, names->processes, names->process_count)
        unnamed += (*process)->showed_script ? 0 : (*process)->unnamed;
    if (unnamed < NOTABLE_SAMPLES || unnamed < recording->samples / 2)
        return;
    const char *why = recording->scripts.failure.message;
    if (!recording->scripts.folder)
        why = "leave out --call-graph fp";
    else if (!*why)
        why = "that takes Node, HotSpot or Python 3.9 or later, linked dynamically, and a command "
              "that keeps LD_PRELOAD and " SCRIPT_FOLDER_VARIABLE " in the environment";
    caveats_add(
        caveats, CAVEAT_UNNAMED_SCRIPT,
        "most of the cost is in an interpreter, and the script's functions have no names: %s", why);
}

void recording_take_profile(struct recording *recording, struct profile *profile)
{
    note_unnamed_script(recording, &profile->caveats);
    profile_add(profile, &recording->profile);
    symbols_note_unnamed(profile);
    if (recording->incomplete > 2 && recording->incomplete > recording->samples / 10)
        caveats_add(&profile->caveats, CAVEAT_INCOMPLETE_STACKS,
                    "over a tenth of the stacks could not be followed to their start, and stand "
                    "under " INCOMPLETE_FUNCTION
                    ": they are very deep, a runtime switched stacks (Go "
                    "does), or native code lacks -funwind-tables. Self costs are not affected");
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
    script_files_forget_run(&recording->scripts);
    recording->tasks = NULL;
    recording->samples = recording->incomplete = 0;
    recording->cost = 0;
}

void recording_release(struct recording *recording)
{
    recording_forget_run(recording);
    symbols_free(recording->symbols);
    script_files_release(&recording->scripts);
    string_list_release(&recording->env);
    FREE_EACH(recording->frames, recording->registers);
    *recording = (struct recording){0};
}
