#include "adapters/sampler/wait_stack.h"

#include <string.h>

#include "adapters/symbols/blocked_stack.h"
#include "adapters/symbols/module.h"
#include "core/base/text.h"

static const char *const system_libraries[] = {"/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/",
                                               VDSO_PATH};
static const char *const system_programs[] = {"/bin/", "/sbin/", "/usr/bin/", "/usr/sbin/"};
/* What a program has of its language's library, as that was linked statically or is a template. */
static const char *const library_prefixes[] = {
    "__",    "_IO_",  "pthread_", "sem_",          "std::",        "<std::",    "core::", "<core::",
    "std.",  "core.", "runtime.", "runtime/",      "syscall.",     "internal/", "os.",    "net.",
    "sync.", "time.", "io.",      "parking_lot::", "parking_lot_", "futex_wait"};
static const char library_functions[] =
    " sleep usleep nanosleep clock_nanosleep thrd_sleep syscall read write readv writev pread "
    "pwrite"
    " pread64 pwrite64 open open64 recv recvfrom recvmsg send sendto sendmsg accept accept4 connect"
    " poll ppoll select pselect epoll_wait fsync fdatasync flock fcntl fcntl64 lockf fread fwrite"
    " fgets fflush getline getdelim pause sigsuspend sigtimedwait ";
static const char *const lock_words[] = {"mutex_lock", "mutex_timedlock", "lock_wait",
                                         "rwlock",     "lock_contended",  "lock_slow"};

static bool starts_with_any(const char *string, const char *const *prefixes, size_t count)
{
    FOR_EACH (prefix, prefixes, count)
        if (string_starts_with(string, *prefix))
            return true;
    return false;
}

/* "" if it has none. */
static const char *name_at(struct place place)
{
    struct symbol *symbol =
        place.module ? symbol_table_find(&place.module->symbols, place.address) : NULL;
    return symbol ? symbol_name(symbol) : "";
}

static bool is_library(struct place place)
{
    if (!place.module)
        return true;
    const char *name = name_at(place);
    AUTO_FREE char *word = alloc_format(" %s ", name);
    return starts_with_any(place.module->path, system_libraries, COUNT_OF(system_libraries)) ||
           string_starts_with(place.module->name, "libc.so") || string_equal(name, PLT_FUNCTION) ||
           starts_with_any(name, library_prefixes, COUNT_OF(library_prefixes)) ||
           (*name && strstr(library_functions, word));
}

static bool is_library_frame(struct address_space *space, const struct frame *frame)
{
    return frame->function ? frame->function->is_standard
                           : is_library(address_space_place(space, frame->address));
}

static bool is_lock(const char *name)
{
    FOR_EACH (word, lock_words, COUNT_OF(lock_words))
        if (strstr(name, *word))
            return true;
    return false;
}

static char *describe(const char *function, const char *call)
{
    function += strspn(function, "_");
    if (!*function || string_ends_with(function, call))
        return alloc_string(call);
    return alloc_format("%s (%s)", function, call);
}

/* `f() { ...; sleep(1); }` leaves no frame of f, but its caller's instruction still names it. */
static uint64_t tail_caller(struct address_space *space, uint64_t caller)
{
    uint64_t callee = direct_callee(space, caller);
    struct place place = address_space_place(space, callee);
    return callee && *name_at(place) && !is_library(place) ? callee : 0;
}

/* A tool such as `sleep` has no names, and says most by its own. */
static bool is_system_program(struct place place)
{
    return starts_with_any(place.module->path, system_programs, COUNT_OF(system_programs)) &&
           !*name_at(place);
}

/* Notes what the frames inside the program's own say of the wait. */
static void describe_wait(struct address_space *space, const struct frames *frames,
                          const char *call, struct wait_stack *found)
{
    const char *entry = "";
    for (const struct frame *frame = frames->items;
         frame < frames->items + frames->count && is_library_frame(space, frame); frame++) {
        const char *name = frame->function ? frame->function->name
                                           : name_at(address_space_place(space, frame->address));
        found->is_lock |= is_lock(name);
        /* Between a script and the system lie its runtime's functions, which say little. */
        if (*name && (frame->function || !frames->has_script))
            entry = name;
    }
    found->waits_in = describe(entry, call);
}

struct wait_stack wait_stack_add(struct recording *recording, const struct wait_record *record)
{
    struct profile *profile = &recording->profile;
    struct stack_copy stack = {record->call.sp, record->bytes, record->stack_bytes};
    struct sampled_stack sampled = recording_begin_sample(
        recording, &(struct sample){(uint32_t)record->process, .tid = (uint32_t)record->id},
        &stack);
    struct address_space *space = sampled.space;
    uint64_t addresses[DEEPEST_STACK];
    struct call_stack calls = {addresses, .limit = DEEPEST_STACK, .registers = recording->registers,
                               .is_script = frames_address_is_script, .context = &sampled};
    unwind_blocked(space, record->call.pc, &stack, &calls);
    struct frames *frames = recording->frames;
    frames_find(frames, &sampled, &calls);
    struct wait_stack found = {.address = SIZE_MAX};
    describe_wait(space, frames, record->call.name, &found);
    if (!recording->native)
        frames_fold(frames, &sampled, true);

    const struct frame *end = frames->items + frames->count;
    const struct frame *own = frames->items;
    while (own < end && is_library_frame(space, own))
        own++;
    size_t functions[DEEPEST_STACK + 2];
    size_t depth = 0;
    if (own == end ||
        (!own->function && is_system_program(address_space_place(space, own->address)))) {
        functions[depth++] =
            profile_function(profile, record->command, own < end ? own->module->name : "");
        alloc_replace(&found.waits_in, alloc_string(record->call.name));
    } else {
        if (!calls.whole && calls.depth < calls.limit)
            functions[depth++] = profile_function(profile, INCOMPLETE_FUNCTION, "");
        for (const struct frame *frame = end; frame-- > own;)
            functions[depth++] = recording_function(recording, frame, space);
        uint64_t hidden =
            own->function || own == frames->items ? 0 : tail_caller(space, own->address);
        if (hidden)
            functions[depth++] = address_space_function(space, hidden, profile);
        else
            found.address = recording_charge_frame(recording, own, space, 0);
    }
    size_t thread = profile_thread(profile, record->command, record->process, record->id);
    found.node = profile_stack(profile, thread, functions, depth);
    return found;
}
