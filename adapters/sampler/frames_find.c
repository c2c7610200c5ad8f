#include "adapters/sampler/frames.h"
#include "adapters/symbols/unwind_step.h"
#include "core/base/text.h"

enum { WORD = sizeof(void *), MARK_ALIGNMENT = 8, CODE_UNIT_BYTES = 2 };
/* Below the frame pointer, in HotSpot's interpreter on x86-64 and ARM. */
enum { METHOD_OFFSET = 3 * WORD };

static const struct script_function kernel = {.name = "[kernel]", .file = ""};

static void add(struct frames *frames, struct frame frame)
{
    if (frames->count < DEEPEST_STACK)
        frames->items[frames->count++] = frame;
    frames->has_script |= frame.is_script;
}

static void add_described(struct frames *frames, const struct described_code *code, int64_t offset)
{
    if (code)
        add(frames,
            (struct frame){&code->function, described_line(code, offset), .is_script = true});
}

/* Python's evaluator keeps the address of its next instruction in a register, or else in its frame.
 * This gives each in turn, less one instruction. The frame ends where evaluator[1]'s begins. */
static bool read_candidate(const struct stack_copy *stack, const struct registers *evaluator,
                           size_t index, uint64_t *address)
{
    if (!evaluator)
        return false;
    uint64_t slot = evaluator->values[REGISTER_SP] + (index - REGISTER_COUNT) * WORD;
    if (index < REGISTER_COUNT)
        *address = evaluator->values[REGISTER_COUNT - 1 - index];
    else if (slot >= evaluator[1].values[REGISTER_SP] || !stack_read(stack, slot, WORD, address))
        return false;
    *address -= CODE_UNIT_BYTES;
    return true;
}

/* -1 if it is not found. */
static int64_t bytecode_offset(const struct described_code *code, const struct stack_copy *stack,
                               const struct registers *evaluator)
{
    size_t count = code->record.entry_count;
    uint64_t size = count ? code->entries[count - 1].offset : 0;
    uint64_t address;
    for (size_t i = 0; size && read_candidate(stack, evaluator, i, &address); i++)
        if (address - code->record.code < size)
            return (int64_t)(address - code->record.code);
    return -1;
}

/* Early releases of 3.11 run __getitem__ in their caller's evaluator, and so with no mark. */
static void add_unmarked(struct frames *frames, const struct sampled_stack *sampled,
                         const struct registers *evaluator)
{
    uint64_t address;
    for (size_t i = 0; read_candidate(sampled->stack, evaluator, i, &address); i++) {
        const struct described_code *code = code_ranges_find(&sampled->process->bytecode, address);
        if (code)
            code = code_ranges_find(&sampled->files->names.python_functions, code->record.function);
        if (code && string_ends_with(code->function.name, "__getitem__"))
            add_described(frames, code, (int64_t)(address - code->record.code));
        if (code)
            return;
    }
}

static void add_marks(struct frames *frames, const struct sampled_stack *sampled, uint64_t from,
                      uint64_t until, const struct registers *evaluator)
{
    const struct stack_copy *stack = sampled->stack;
    uint64_t seal, id;
    for (uint64_t at = from + -from % MARK_ALIGNMENT;
         at < until && stack_read(stack, at, sizeof seal, &seal); at += MARK_ALIGNMENT) {
        if (seal != (SCRIPT_SEAL ^ at) || !stack_read(stack, at + sizeof seal, sizeof id, &id))
            continue;
        const struct described_code *code =
            code_ranges_find(&sampled->files->names.python_functions, id);
        int64_t offset = code ? bytecode_offset(code, stack, evaluator) : -1;
        if (offset < 0 && !frames->has_script)
            add_unmarked(frames, sampled, evaluator);
        add_described(frames, code, offset);
    }
}

/* Marks are looked for only in our library's frames, as a stack that greenlets share has stale ones
 * elsewhere; and beyond the last frame, if the way was lost there. */
static void add_python(struct frames *frames, const struct sampled_stack *sampled,
                       const struct call_stack *calls, size_t index, const struct module *module)
{
    bool is_last = index + 1 == calls->depth;
    bool is_ours = module && string_equal(module->name, SCRIPT_LIBRARY_NAME);
    const struct registers *own = &calls->registers[index];
    if (is_last ? !calls->whole : is_ours)
        add_marks(frames, sampled, own->values[REGISTER_SP],
                  is_last ? UINT64_MAX : own[1].values[REGISTER_SP],
                  is_ours && index ? own - 1 : NULL);
}

static bool add_java(struct frames *frames, const struct sampled_stack *sampled, uint64_t address,
                     const struct registers *registers)
{
    const struct script_process *process = sampled->process;
    uint64_t method;
    if (address >= process->interpreter.start && address < process->interpreter.end) {
        if (registers && stack_read(sampled->stack, registers->values[REGISTER_FP] - METHOD_OFFSET,
                                    WORD, &method))
            add_described(frames, code_ranges_find(&process->methods, method), -1);
        return false; /* it is also a part of the runtime */
    }
    const struct described_code *compiled = code_ranges_find(&process->compiled, address);
    if (!compiled)
        return false;
    size_t count;
    const struct script_entry *calls = described_calls(compiled, address, &count);
    FOR_EACH (call, calls, count)
        add_described(frames, code_ranges_find(&process->methods, call->function), call->position);
    if (!count)
        add_described(frames, code_ranges_find(&process->methods, compiled->record.function), -1);
    return true;
}

static bool add_mapped(struct frames *frames, const struct sampled_stack *sampled, uint64_t address)
{
    const struct perf_map_entry *entry =
        script_files_find_mapped(sampled->files, sampled->process, address);
    if (entry)
        add(frames, (struct frame){&entry->function, entry->function.line, address,
                                   .is_script = entry->is_script});
    return entry != NULL;
}

bool frames_address_is_script(void *context, uint64_t address)
{
    const struct sampled_stack *sampled = context;
    if (code_ranges_find(&sampled->process->compiled, address))
        return true;
    const struct perf_map_entry *entry =
        script_files_find_mapped(sampled->files, sampled->process, address);
    return entry && entry->is_script;
}

void frames_find(struct frames *frames, const struct sampled_stack *sampled,
                 const struct call_stack *calls)
{
    frames->count = 0;
    frames->has_script = false;
    if (sampled->in_kernel)
        add(frames, (struct frame){.function = &kernel});
    for (size_t i = 0; i < calls->depth; i++) {
        uint64_t address = calls->addresses[i];
        struct module *module = address_space_place(sampled->space, address).module;
        const struct registers *registers = calls->registers ? &calls->registers[i] : NULL;
        if ((module && module->file) || !(add_java(frames, sampled, address, registers) ||
                                          add_mapped(frames, sampled, address)))
            add(frames, (struct frame){.address = address, .module = module});
        if (registers && sampled->files->names.announced[RUNTIME_PYTHON])
            add_python(frames, sampled, calls, i, module);
    }
}
