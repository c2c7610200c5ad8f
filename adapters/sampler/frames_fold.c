#include <ctype.h>
#include <string.h>

#include "adapters/sampler/frames.h"
#include "adapters/symbols/module.h"
#include "core/base/text.h"

enum owner {
    OWNER_PROJECT,
    OWNER_PACKAGE, /* the standard library's scripts, or the native code of an installed package */
    OWNER_RUNTIME,
    OWNER_SYSTEM, /* its libraries and the kernel, which work for whoever calls them */
};

static const struct script_function runtimes[] = {
    [RUNTIME_PYTHON] = {.name = "[python]", .file = ""},
    [RUNTIME_NODE] = {.name = "[node]", .file = ""},
    [RUNTIME_JVM] = {.name = "[jvm]", .file = ""},
};
static const struct script_function collector = {.name = "[garbage collector]", .file = ""};
static const struct script_function compiler = {.name = "[JIT compiler]", .file = ""};

/* By how the name of one of HotSpot's threads, or of one of V8's functions, begins. This work falls
 * on whatever runs at the time, and so is charged to no function of the script. */
static const struct {
    const char *prefix;
    const struct script_function *work;
} chores[] = {
    {"C1 Compiler", &compiler},
    {"C2 Compiler", &compiler},
    {"Service Thread", &compiler},
    {"GC Thread", &collector},
    {"G1 ", &collector},
    {"ZWorker", &collector},
    {"Shenandoah", &collector},
    {"v8::internal::compiler::", &compiler},
    {"v8::internal::maglev::", &compiler},
    {"v8::internal::OptimizingCompile", &compiler},
    {"v8::internal::Heap::CollectGarbage", &collector},
    {"v8::internal::Scavenger", &collector},
    {"v8::internal::ConcurrentMarking", &collector},
    {"v8::internal::IncrementalMarking", &collector},
    {"v8::internal::Sweeper", &collector},
};

static const struct script_function *chore_named(const char *name)
{
    FOR_EACH (chore, chores, COUNT_OF(chores))
        if (string_starts_with(name, chore->prefix))
            return chore->work;
    return NULL;
}

enum runtime runtime_named(const char *name)
{
    name += string_starts_with(name, "lib") ? strlen("lib") : 0;
    if (string_starts_with(name, "python") &&
        (!name[strlen("python")] || isdigit((unsigned char)name[strlen("python")])))
        return RUNTIME_PYTHON;
    if (string_equal(name, "node") || string_equal(name, "nodejs") ||
        string_starts_with(name, "node.so"))
        return RUNTIME_NODE;
    return string_equal(name, "jvm.so") ? RUNTIME_JVM : RUNTIME_NONE;
}

static enum runtime runtime_of(const struct module *module)
{
    return module ? runtime_named(module->name) : RUNTIME_NONE;
}

/* From PREFIX/bin/python3 or PREFIX/lib/server/libjvm.so, PREFIX/lib. */
static char *libraries_beside(const char *path)
{
    const char *cut = path + strlen(path);
    for (const char *at = path; (at = strchr(at, '/')); at++)
        if (string_starts_with(at, "/bin/") || string_starts_with(at, "/lib/"))
            cut = at;
    return alloc_format("%.*s/lib/", (int)(cut - path), path);
}

/* Whether the stack passes through one, which is then the process's. */
static bool find_runtime(const struct frames *frames, struct script_process *process)
{
    FOR_EACH (frame, &frames->items[0], frames->count) {
        enum runtime runtime = runtime_of(frame->module);
        if (runtime && runtime != process->runtime) {
            process->runtime = runtime;
            alloc_replace(&process->runtime_libraries, libraries_beside(frame->module->path));
        }
        if (runtime)
            return true;
    }
    return false;
}

static enum owner owner_of(const struct frame *frame, const struct script_process *process)
{
    static const char *const system[] = {"/usr/lib", "/lib", "/usr/local/lib", "/nix/store/", "["};
    if (frame->is_script)
        return frame->function->is_standard ? OWNER_PACKAGE : OWNER_PROJECT;
    if (!frame->module || !frame->module->file) /* the kernel, or the runtime's stubs */
        return OWNER_SYSTEM;
    if (runtime_of(frame->module))
        return OWNER_RUNTIME;
    const char *path = frame->module->path;
    if (strstr(path, "-packages/") || strstr(path, "/node_modules/"))
        return OWNER_PACKAGE;
    FOR_EACH (prefix, system, COUNT_OF(system))
        if (string_starts_with(path, *prefix))
            return OWNER_SYSTEM;
    bool is_ours = string_starts_with(frame->module->name, "benchreg-");
    return is_ours || (process->runtime_libraries &&
                       string_starts_with(path, process->runtime_libraries))
               ? OWNER_SYSTEM
               : OWNER_PROJECT;
}

static const struct script_function *chore_of(const struct frames *frames,
                                              const struct sampled_stack *sampled)
{
    if (sampled->process->runtime == RUNTIME_JVM)
        return frames->has_script ? NULL : chore_named(sampled->thread_name);
    if (sampled->process->runtime != RUNTIME_NODE)
        return NULL;
    const struct script_function *chore = NULL;
    for (const struct frame *frame = frames->items;
         !chore && frame < frames->items + frames->count && !frame->is_script; frame++) {
        if (!runtime_of(frame->module))
            continue;
        struct place place = address_space_place(sampled->space, frame->address);
        struct symbol *symbol = symbol_table_find(&place.module->symbols, place.address);
        chore = symbol ? chore_named(symbol_name(symbol)) : NULL;
    }
    return chore;
}

/* The innermost frame that is charged. */
static size_t first_kept(const struct frames *frames, const enum owner *owners, bool to_callers)
{
    size_t first = 0;
    while (to_callers && first < frames->count && owners[first] != OWNER_PROJECT)
        first++;
    if (!to_callers || first == frames->count)
        for (first = 0; first < frames->count && owners[first] > OWNER_PACKAGE;)
            first++;
    return first;
}

bool frames_fold(struct frames *frames, const struct sampled_stack *sampled, bool to_callers)
{
    struct script_process *process = sampled->process;
    if (!find_runtime(frames, process) && !(process->runtime && frames->has_script))
        return true;
    /* Any program may be called node. */
    if (!sampled->files->names.announced[process->runtime])
        return frames->has_script || process->runtime == RUNTIME_NODE;
    enum owner owners[DEEPEST_STACK];
    for (size_t i = 0; i < frames->count; i++)
        owners[i] = owner_of(&frames->items[i], process);
    const struct script_function *leaf = chore_of(frames, sampled);
    size_t first = first_kept(frames, owners, to_callers && frames->has_script);

    /* Native code keeps the calls that it makes itself, as it would with no runtime around it. */
    size_t direct = first;
    while (direct && owners[direct - 1] == OWNER_SYSTEM)
        direct--;
    bool keeps_calls = !direct && first < frames->count && !frames->items[first].is_script;
    bool is_named = leaf || frames->has_script || keeps_calls;
    leaf = is_named ? leaf : &runtimes[process->runtime];

    size_t kept = 0;
    for (size_t i = 0; i < frames->count; i++)
        if (i < first ? keeps_calls : owners[i] <= OWNER_PACKAGE)
            frames->items[kept++] = frames->items[i];
    frames->count = kept;
    if (leaf && kept < DEEPEST_STACK) {
        memmove(frames->items + 1, frames->items, frames->count++ * sizeof *frames->items);
        frames->items[0] = (struct frame){.function = leaf};
    }
    return is_named;
}
