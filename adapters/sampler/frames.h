/* A sample's frames as a profile shows them. A script's functions are put in by frames_find(), and
 * its runtime's are taken out by frames_fold(), so that their cost goes to the script. */
#pragma once

#include "adapters/sampler/script_files.h"
#include "adapters/symbols/unwind.h"

enum { DEEPEST_STACK = 2048 };

struct frame {
    const struct script_function *function; /* NULL for what is in a file, or is unknown */
    unsigned line;
    uint64_t address;
    struct module *module;
    bool is_script;
};

struct frames {
    struct frame items[DEEPEST_STACK]; /* innermost first */
    size_t count;
    bool has_script;
};

/* One sample of one process. */
struct sampled_stack {
    struct script_files *files;
    struct script_process *process;
    struct address_space *space;
    const struct stack_copy *stack; /* NULL if only the addresses are known */
    const char *thread_name;
    bool in_kernel;
};

/* For a call_stack's `is_script`, with a sampled_stack as its context. */
bool frames_address_is_script(void *sampled, uint64_t address);
/* They last until the next sample begins. */
void frames_find(struct frames *frames, const struct sampled_stack *sampled,
                 const struct call_stack *calls);

/* With `to_callers`, the standard library and installed packages' native code go too, where they
 * work for other code. Gives false for a sample in a runtime that nothing could be said about. */
bool frames_fold(struct frames *frames, const struct sampled_stack *sampled, bool to_callers);
/* The runtime that a program or library of that name holds, such as python3.11 or libjvm.so. */
enum runtime runtime_named(const char *name);
