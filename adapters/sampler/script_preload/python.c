/* CPython lets a tool evaluate its frames (PEP 523). Ours leaves a mark on the machine stack, where
 * any sampler's copy of the stack has it, and then calls the usual evaluator. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "adapters/sampler/script_preload/script_preload.h"

/* With our evaluator each call takes machine stack, and counts against a limit that is as low as
 * 400 calls in 3.12. So deeper calls are left to Python, and recursion goes as far as it would. */
enum { DEEPEST_MARK = 250 };
enum { CODE_WORD_IN_3_11_FRAME = 4, SERIAL_BITS = 42 };

struct object;
typedef struct object *evaluator(void *thread, void *frame, int throwing);

struct builtin_module {
    const char *name;
    struct object *(*initialize)(void);
};

WEAK extern struct builtin_module *PyImport_Inittab;
WEAK extern const unsigned long Py_Version; /* since 3.11 */
WEAK void *PyInterpreterState_Get(void);
WEAK evaluator _PyEval_EvalFrameDefault;
WEAK evaluator *_PyInterpreterState_GetEvalFrameFunc(void *interpreter);
WEAK void _PyInterpreterState_SetEvalFrameFunc(void *interpreter, evaluator *function);
WEAK struct object *PyFrame_GetCode(void *frame);
WEAK struct object *PyUnstable_InterpreterFrame_GetCode(void *frame); /* since 3.12 */
WEAK ssize_t _PyEval_RequestCodeExtraIndex(void (*release)(void *));
WEAK int _PyCode_GetExtra(struct object *code, ssize_t index, void **extra);
WEAK int _PyCode_SetExtra(struct object *code, ssize_t index, void *extra);
/* The same three since 3.12. */
WEAK __typeof__(_PyEval_RequestCodeExtraIndex) PyUnstable_Eval_RequestCodeExtraIndex;
WEAK __typeof__(_PyCode_GetExtra) PyUnstable_Code_GetExtra;
WEAK __typeof__(_PyCode_SetExtra) PyUnstable_Code_SetExtra;
WEAK void Py_DecRef(struct object *object); /* takes NULL */
WEAK void PyErr_Fetch(struct object **type, struct object **value, struct object **traceback);
WEAK void PyErr_Restore(struct object *type, struct object *value, struct object *traceback);
WEAK void PyErr_Clear(void);
WEAK struct object *PyObject_GetAttrString(struct object *object, const char *name);
WEAK struct object *PyObject_CallMethod(struct object *object, const char *name, const char *, ...);
WEAK struct object *PyObject_Type(struct object *object);
WEAK struct object *PyIter_Next(struct object *iterator);
WEAK struct object *PyTuple_GetItem(struct object *tuple, ssize_t index);
WEAK struct object *PyUnicode_EncodeFSDefault(struct object *string);
WEAK const char *PyUnicode_AsUTF8(struct object *string);
WEAK char *PyBytes_AsString(struct object *bytes);
WEAK long PyLong_AsLong(struct object *number);

static struct object *(*initialize_posix)(void);
static __typeof__(_PyCode_GetExtra) *get_extra;
static __typeof__(_PyCode_SetExtra) *set_extra;
static void *interpreter;
static ssize_t extra_index;
static uint64_t serial;
static _Thread_local __attribute__((tls_model("initial-exec"))) unsigned thread_depth;

/* -1 for anything else, such as None. */
static int32_t number_of(struct object *number)
{
    long value = number ? PyLong_AsLong(number) : -1;
    PyErr_Clear();
    return (int32_t)value;
}

static int32_t number_attribute(struct object *object, const char *name)
{
    struct object *attribute = PyObject_GetAttrString(object, name);
    int32_t value = number_of(attribute);
    Py_DecRef(attribute);
    return value;
}

static void add_name(struct record_writer *writer, struct object *code)
{
    struct object *name = PyObject_GetAttrString(code, &Py_Version ? "co_qualname" : "co_name");
    const char *text = name ? PyUnicode_AsUTF8(name) : NULL;
    record_add_string(writer, text ? text : "?", true);
    Py_DecRef(name);
    PyErr_Clear();
}

static void add_file(struct record_writer *writer, struct object *code)
{
    struct object *file = PyObject_GetAttrString(code, "co_filename");
    struct object *bytes = file ? PyUnicode_EncodeFSDefault(file) : NULL;
    record_add_string(writer, bytes ? PyBytes_AsString(bytes) : "", true);
    Py_DecRef(bytes);
    Py_DecRef(file);
    PyErr_Clear();
}

/* co_lines() gives the start, end and line of each stretch of bytecode. An entry with no line ends
 * the last. */
static void add_lines(struct record_writer *writer, struct object *code)
{
    struct object *stretches = PyObject_CallMethod(code, "co_lines", NULL);
    int32_t last_line = 0;
    int32_t end = 0;
    for (struct object *each; stretches && (each = PyIter_Next(stretches)); Py_DecRef(each)) {
        int32_t line = number_of(PyTuple_GetItem(each, 2));
        if (line > 0 && line != last_line)
            record_add_entry(writer,
                             (struct script_entry){.offset = (uint32_t)end, .position = line});
        last_line = line > 0 ? line : last_line;
        end = number_of(PyTuple_GetItem(each, 1));
    }
    record_add_entry(writer, (struct script_entry){.offset = (uint32_t)end});
    Py_DecRef(stretches);
    PyErr_Clear();
}

static void describe(struct object *code, uint64_t id)
{
    struct script_record record = {.kind = RECORD_FUNCTION,
                                   .runtime = RUNTIME_PYTHON,
                                   .function = id,
                                   .first_line = number_attribute(code, "co_firstlineno")};
    /* Since 3.11, the bytecode is the object's tail. */
    if (&Py_Version) {
        struct object *type = PyObject_Type(code);
        record.code = (uintptr_t)code + (uintptr_t)number_attribute(type, "__basicsize__");
        Py_DecRef(type);
    }
    struct record_writer writer = {0};
    record_begin(&writer, record);
    if (record.code)
        add_lines(&writer, code);
    add_name(&writer, code);
    add_file(&writer, code);
    records_send(&writer);
}

/* The lock is for builds with no global one. No Python code runs while it is held. */
__attribute__((noinline)) static uint64_t introduce(struct object *code)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    struct object *type, *value, *traceback; /* of an exception that is being thrown in */
    PyErr_Fetch(&type, &value, &traceback);
    uint64_t process = (uint64_t)getpid() << SERIAL_BITS;
    uint64_t id = 0;
    void *known = NULL;
    pthread_mutex_lock(&lock);
    uint64_t *kept = get_extra(code, extra_index, &known) == 0 && !known ? malloc(sizeof id) : NULL;
    if (kept) {
        *kept = id = process | (++serial & ((UINT64_C(1) << SERIAL_BITS) - 1));
        if (set_extra(code, extra_index, kept) != 0)
            free(kept);
    }
    pthread_mutex_unlock(&lock);
    PyErr_Clear();
    if (id)
        describe(code, id);
    PyErr_Restore(type, value, traceback);
    return known ? *(uint64_t *)known : id;
}

/* The frame keeps it alive. */
static struct object *code_of(void *frame)
{
    if (&Py_Version && !PyUnstable_InterpreterFrame_GetCode)
        return ((struct object **)frame)[CODE_WORD_IN_3_11_FRAME];
    struct object *code =
        &Py_Version ? PyUnstable_InterpreterFrame_GetCode(frame) : PyFrame_GetCode(frame);
    Py_DecRef(code);
    return code;
}

static void replace_evaluator(evaluator *old, evaluator *new)
{
    if (_PyInterpreterState_GetEvalFrameFunc(interpreter) == old)
        _PyInterpreterState_SetEvalFrameFunc(interpreter, new);
}

static struct object *evaluate(void *thread, void *frame, int throwing)
{
    struct object *code = code_of(frame);
    void *id = NULL;
    get_extra(code, extra_index, &id);
    volatile struct script_mark mark __attribute__((aligned(8)));
    mark.function = id ? *(uint64_t *)id : introduce(code);
    mark.seal = SCRIPT_SEAL ^ (uintptr_t)&mark;
    /* Put back and not counted down, because greenlets switch stacks within a thread. */
    unsigned depth = thread_depth++;
    if (depth >= DEEPEST_MARK)
        replace_evaluator(evaluate, _PyEval_EvalFrameDefault);
    struct object *result = _PyEval_EvalFrameDefault(thread, frame, throwing);
    if (depth >= DEEPEST_MARK)
        replace_evaluator(_PyEval_EvalFrameDefault, evaluate);
    thread_depth = depth;
    mark.seal = 0;
    return result;
}

/* The address of free itself would be bound at loading, also in a program with no C library. */
static void release_id(void *id)
{
    free(id);
}

static void install_evaluator(void)
{
    bool renamed = PyUnstable_Eval_RequestCodeExtraIndex != NULL;
    get_extra = renamed ? PyUnstable_Code_GetExtra : _PyCode_GetExtra;
    set_extra = renamed ? PyUnstable_Code_SetExtra : _PyCode_SetExtra;
    interpreter = PyInterpreterState_Get();
    extra_index = renamed ? PyUnstable_Eval_RequestCodeExtraIndex(release_id)
                          : _PyEval_RequestCodeExtraIndex(release_id);
    /* An exec keeps the pid, so the new program must not count from the same start. */
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    serial = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
    if (extra_index >= 0 && record_send_alone((struct script_record){.runtime = RUNTIME_PYTHON}))
        replace_evaluator(_PyEval_EvalFrameDefault, evaluate);
}

static struct object *on_import_of_posix(void)
{
    if (!interpreter)
        install_evaluator();
    return initialize_posix();
}

/* Every interpreter imports posix as it starts, even under -I or -S, which pass over PYTHONPATH and
 * sitecustomize. */
__attribute__((constructor)) static void prepare_python(void)
{
    if (!&PyImport_Inittab || !_PyInterpreterState_SetEvalFrameFunc || !_PyEval_EvalFrameDefault ||
        (!PyUnstable_Eval_RequestCodeExtraIndex && !_PyEval_RequestCodeExtraIndex) ||
        (PyUnstable_Eval_RequestCodeExtraIndex && !PyUnstable_InterpreterFrame_GetCode) ||
        !script_folder())
        return;
    for (struct builtin_module *module = PyImport_Inittab; module->name; module++) {
        if (strcmp(module->name, "posix") == 0) {
            initialize_posix = module->initialize;
            module->initialize = on_import_of_posix;
        }
    }
}
