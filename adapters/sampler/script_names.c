#include "adapters/sampler/script_names.h"

#include <search.h>
#include <string.h>

#include "core/base/text.h"

static int compare_processes(const void *left, const void *right)
{
    const struct script_process *a = left;
    const struct script_process *b = right;
    return ORDER(a->pid, b->pid);
}

struct script_process *script_names_process(struct script_names *names, uint32_t pid)
{
    struct script_process key = {.pid = pid};
    struct script_process **found = tfind(&key, &names->process_index, compare_processes);
    if (found)
        return *found;
    struct script_process *process = alloc_copy(&key, 1, sizeof key);
    if (!tsearch(process, &names->process_index, compare_processes))
        alloc_failed();
    return *ARRAY_PUSH(names->processes, names->process_count) = process;
}

static bool is_of_the_jdk(const char *method)
{
    static const char *const packages[] = {"java.", "javax.", "jdk.", "sun.", "com.sun."};
    FOR_EACH (package, packages, COUNT_OF(packages))
        if (string_starts_with(method, *package))
            return true;
    return false;
}

/* Two NULs after the tail end the name and the file, whatever it holds. */
static struct described_code *copy_record(const struct script_record *record, const char *tail)
{
    size_t tail_bytes = record->size - sizeof *record;
    struct described_code *copy = alloc_zeroed(1, sizeof *copy + tail_bytes + 2);
    copy->record = *record;
    memcpy(copy->entries, tail, tail_bytes);
    return copy;
}

static void add_function(struct script_names *names, struct script_process *process,
                         struct described_code *code)
{
    const struct script_record *record = &code->record;
    bool is_python = record->runtime == RUNTIME_PYTHON;
    const char *name = (const char *)&code->entries[record->entry_count];
    const char *file = name + strlen(name) + 1;
    code->range = (struct code_range){record->function, record->function + 1};
    code->function = (struct script_function){
        name, file, record->first_line > 0 ? (unsigned)record->first_line : 0,
        is_python ? python_file_is_standard(file) : is_of_the_jdk(name)};
    if (is_python && record->entry_count) {
        struct described_code bytecode = {
            {record->code, record->code + code->entries[record->entry_count - 1].offset},
            .record.function = record->function};
        code_ranges_add(&process->bytecode, alloc_copy(&bytecode, 1, sizeof bytecode));
    }
    code_ranges_add(is_python ? &names->python_functions : &process->methods, &code->range);
}

static void add_record(struct script_names *names, const struct script_record *record,
                       const char *tail)
{
    if (record->runtime >= RUNTIME_COUNT ||
        record->entry_count > (record->size - sizeof *record) / sizeof(struct script_entry))
        return;
    struct script_process *process = script_names_process(names, record->pid);
    struct code_range range = {record->code, record->code + record->code_bytes};
    if (record->kind == RECORD_RUNTIME) {
        names->announced[record->runtime] = true;
    } else if (record->kind == RECORD_FUNCTION) {
        add_function(names, process, copy_record(record, tail));
    } else if (record->kind == RECORD_INTERPRETER) {
        process->interpreter = range;
    } else if (record->kind == RECORD_COMPILED) {
        struct described_code *code = copy_record(record, tail);
        code->range = range;
        code_ranges_add(&process->compiled, &code->range);
    }
}

size_t script_names_parse(struct script_names *names, const char *bytes, size_t size)
{
    size_t used = 0;
    for (struct script_record record; size - used >= sizeof record; used += record.size) {
        memcpy(&record, bytes + used, sizeof record);
        if (record.size < sizeof record) /* nothing says where the next begins */
            return size;
        if (record.size > size - used)
            break;
        add_record(names, &record, bytes + used + sizeof record);
    }
    return used;
}

static void process_free(void *item)
{
    struct script_process *process = item;
    code_ranges_release(&process->methods);
    code_ranges_release(&process->compiled);
    code_ranges_release(&process->bytecode);
    code_ranges_release(&process->perf_map);
    free(process->runtime_libraries);
    free(process);
}

void script_names_release(struct script_names *names)
{
    tdestroy(names->process_index, process_free);
    free(names->processes);
    code_ranges_release(&names->python_functions);
    *names = (struct script_names){0};
}

static size_t entries_up_to(const struct described_code *code, int64_t offset)
{
    return PARTITION_POINT(i, code->record.entry_count, code->entries[i].offset <= offset);
}

unsigned described_line(const struct described_code *function, int64_t offset)
{
    size_t count = entries_up_to(function, offset);
    int32_t line = count ? function->entries[count - 1].position : 0;
    return line > 0 ? (unsigned)line : function->function.line;
}

const struct script_entry *described_calls(const struct described_code *compiled, uint64_t address,
                                           size_t *count)
{
    size_t first = entries_up_to(compiled, (int64_t)(address - compiled->range.start));
    const struct script_entry *calls = &compiled->entries[first];
    for (*count = 0; first + *count < compiled->record.entry_count; ++*count)
        if (calls[*count].offset != calls->offset)
            break;
    return calls;
}
