/* What the samplers that interrupt a program share: its processes and threads as they come and go,
 * and the way from a sample's addresses to a profile. */
#pragma once

#include "adapters/sampler/frames.h"
#include "adapters/sampler/sampler.h"
#include "adapters/symbols/symbols.h"
#include "adapters/symbols/unwind.h"

/* A prime, so as not to keep step with a program's own timers. */
enum { DEFAULT_FREQUENCY_HZ = 997 };
enum { COMMAND_BYTES = 16 };

#define INCOMPLETE_FUNCTION "[incomplete]"
#define CAVEAT_RATE_LIMITED "throttled"
#define CAVEAT_UNSAMPLED "unsampled"

/* A thread. A process is the one whose id it has. */
struct task {
    uint32_t id;
    char command[COMMAND_BYTES];
    struct address_space *space; /* only a process has one */
};

struct sample {
    uint32_t pid;
    uint32_t tid;
    uint64_t time_ns;
    double cost;
    bool in_kernel;
};

struct recording {
    struct symbols *symbols;
    size_t max_stack;
    bool wants_addresses;
    struct sample_window *window;
    bool native;
    bool shows_libraries;
    struct script_files scripts;
    struct string_list env;
    struct frames *frames;       /* room for a sample's */
    struct registers *registers; /* and for each frame's */

    /* Of the current run. */
    struct profile profile;
    void *tasks;
    uint64_t samples;
    uint64_t incomplete;
    double cost;
};

void recording_init(struct recording *recording, const struct sampler_request *request);
/* Gives the run the environment, recording->env, in which scripts name their functions. */
void recording_adjust(struct recording *recording, struct child_spec *spec);
/* Each finds it or adds it. */
struct task *recording_task(struct recording *recording, uint32_t id);
struct address_space *recording_space(struct recording *recording, uint32_t pid);
/* Takes `space`. NULL is an empty one. */
void recording_replace_space(struct recording *recording, uint32_t pid,
                             struct address_space *space);

/* A sample whose stack is known already, innermost first, with the callers' return addresses. */
void recording_add_chain(struct recording *recording, const struct sample *sample,
                         const uint64_t *addresses, size_t depth);
void recording_add_unwound(struct recording *recording, const struct sample *sample,
                           const struct registers *registers, const struct stack_copy *stack);

/* The steps of those two, for a sampler that chooses the frames itself. The last two give positions
 * in the run's profile: a function's, and an address cost's or else SIZE_MAX. */
struct sampled_stack recording_begin_sample(struct recording *recording,
                                            const struct sample *sample,
                                            const struct stack_copy *stack);
size_t recording_function(struct recording *recording, const struct frame *frame,
                          struct address_space *space);
size_t recording_charge_frame(struct recording *recording, const struct frame *frame,
                              struct address_space *space, double cost);

/* Whether the samples, which stand for `sampled_ns`, leave out over a quarter of `used_ns`. */
bool samples_miss_time(double sampled_ns, int64_t used_ns, uint64_t period_ns);
/* Moves the current run to `profile`, with what there is to say about it. */
void recording_take_profile(struct recording *recording, struct profile *profile);
void recording_forget_run(struct recording *recording);
void recording_release(struct recording *recording);
