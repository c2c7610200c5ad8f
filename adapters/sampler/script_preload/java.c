/* This library is also a JVMTI agent, which the JVM tells of each method that it compiles and of
 * what it inlined there. The options go in through the launcher: JAVA_TOOL_OPTIONS is the user's,
 * and prints a line that breaks scripts which read `java -version`. */
#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "adapters/sampler/script_preload/jvmti.h"
#include "adapters/sampler/script_preload/script_preload.h"

#pragma weak dlsym /* before glibc 2.34 it is in libdl, which only some programs load */

enum { LAST_WITH_METHOD_POINTERS = 25 };

static bool has_method_pointers;

/* An interpreter's frame holds HotSpot's own pointer to the method, to which a jmethodID points. */
static uint64_t id_of(void *method)
{
    return (uintptr_t)(method && has_method_pointers ? *(void **)method : method);
}

static int compare_pointers(const void *left, const void *right)
{
    return ((uintptr_t)left > (uintptr_t)right) - ((uintptr_t)left < (uintptr_t)right);
}

static bool is_first_meeting(void *method)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static void *met;
    pthread_mutex_lock(&lock);
    bool first = !tfind(method, &met, compare_pointers) && tsearch(method, &met, compare_pointers);
    pthread_mutex_unlock(&lock);
    return first;
}

static int compare_lines(const void *left, const void *right)
{
    const struct jvmti_line *a = left;
    const struct jvmti_line *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

static void begin_method(struct jvmti *env, void *method, struct record_writer *writer)
{
    int32_t count = 0;
    struct jvmti_line *lines = NULL;
    if (env->call->get_lines(env, method, &count, &lines) == 0 && count)
        qsort(lines, (size_t)count, sizeof *lines, compare_lines);
    else
        count = 0;
    record_begin(writer, (struct script_record){.kind = RECORD_FUNCTION,
                                                .runtime = RUNTIME_JVM,
                                                .function = id_of(method),
                                                .first_line = count ? lines->line : 0});
    for (int32_t i = 0; i < count; i++)
        record_add_entry(writer, (struct script_entry){.offset = (uint32_t)lines[i].start,
                                                       .position = lines[i].line});
    env->call->deallocate(env, lines);
}

/* From "La/b/C;" come a.b.C.name and a/b/C.java. A lambda's body loses its number, which changes
 * when another is added above it. */
static void add_names(struct record_writer *writer, char *signature, char *name, const char *source)
{
    char *class = signature + 1;
    class[strcspn(class, ";")] = '\0';
    if (strncmp(name, "lambda$", strlen("lambda$")) == 0)
        *strrchr(name, '$') = '\0';
    char *file_part = class;
    for (char *at = class; (at = strchr(at, '/')); file_part = at + 1)
        *at = '.';
    record_add_string(writer, class, false);
    record_add_string(writer, ".", false);
    record_add_string(writer, name, true);
    *file_part = '\0';
    for (char *at = class; (at = strchr(at, '.'));)
        *at = '/';
    record_add_string(writer, source ? class : "", false);
    record_add_string(writer, source ? source : "", true);
}

static void describe(struct jvmti *env, void *method, struct record_writer *writer)
{
    if (!method || !is_first_meeting(method))
        return;
    void *class = NULL;
    char *signature = NULL, *name = NULL, *source = NULL;
    /* A dot is in the name of a hidden class, which only forwards a call to a lambda's body. */
    if (env->call->get_method_class(env, method, &class) == 0 &&
        env->call->get_class_signature(env, class, &signature, NULL) == 0 &&
        !strchr(signature, '.') &&
        env->call->get_method_name(env, method, &name, NULL, NULL) == 0) {
        env->call->get_source_file_name(env, class, &source);
        begin_method(env, method, writer);
        add_names(writer, signature, name, source);
    }
    env->call->deallocate(env, signature);
    env->call->deallocate(env, name);
    env->call->deallocate(env, source);
}

/* The JDK's own classes are many, and are named only once they are compiled. */
static void on_class_prepare(struct jvmti *env, void *jni, void *thread, void *class)
{
    (void)jni, (void)thread;
    void *loader = NULL;
    void **methods = NULL;
    int32_t count = 0;
    if (env->call->get_class_loader(env, class, &loader) != 0 || !loader ||
        env->call->get_class_methods(env, class, &count, &methods) != 0)
        return;
    struct record_writer writer = {0};
    for (int32_t i = 0; i < count; i++)
        describe(env, methods[i], &writer);
    records_send(&writer);
    env->call->deallocate(env, methods);
}

static void on_compiled(struct jvmti *env, void *method, int32_t size, const char *code,
                        int32_t map_length, const void *map, const struct jvmti_compile_info *info)
{
    (void)map_length, (void)map;
    while (info && info->kind != JVMTI_INLINE_INFO)
        info = info->next;
    int32_t pc_count = info ? info->pc_count : 0;
    struct record_writer writer = {0};
    describe(env, method, &writer);
    for (int32_t i = 0; i < pc_count; i++)
        for (int32_t depth = 0; depth < info->pcs[i].depth; depth++)
            describe(env, info->pcs[i].methods[depth], &writer);
    record_begin(&writer, (struct script_record){.kind = RECORD_COMPILED,
                                                 .runtime = RUNTIME_JVM,
                                                 .function = id_of(method),
                                                 .code = (uintptr_t)code,
                                                 .code_bytes = (uint32_t)size});
    for (int32_t i = 0; i < pc_count; i++) {
        const struct jvmti_pc *pc = &info->pcs[i];
        for (int32_t depth = 0; depth < pc->depth; depth++)
            record_add_entry(&writer, (struct script_entry){id_of(pc->methods[depth]),
                                                            (uint32_t)(pc->pc - code),
                                                            pc->positions[depth]});
    }
    records_send(&writer);
}

static void on_generated(struct jvmti *env, const char *name, const void *code, int32_t size)
{
    (void)env;
    if (name && strcmp(name, "Interpreter") == 0)
        record_send_alone((struct script_record){.kind = RECORD_INTERPRETER,
                                                 .runtime = RUNTIME_JVM,
                                                 .code = (uintptr_t)code,
                                                 .code_bytes = (uint32_t)size});
}

/* What was compiled before now has not been reported. */
static void on_vm_init(struct jvmti *env, void *jni, void *thread)
{
    (void)jni, (void)thread;
    env->call->generate_events(env, EVENT_COMPILED);
}

/* Anything but 0 would stop the JVM. */
EXPORTED int32_t Agent_OnLoad(struct java_vm *vm, char *options, void *reserved);
int32_t Agent_OnLoad(struct java_vm *vm, char *options, void *reserved)
{
    (void)options, (void)reserved;
    static const struct jvmti_capabilities capabilities = {
        .source_file_name = 1, .line_numbers = 1, .compiled_method_load_events = 1};
    static const struct jvmti_callbacks callbacks = {.vm_init = on_vm_init,
                                                     .class_prepare = on_class_prepare,
                                                     .compiled = on_compiled,
                                                     .generated = on_generated};
    static const int events[] = {EVENT_VM_INIT, EVENT_CLASS_PREPARE, EVENT_COMPILED,
                                 EVENT_GENERATED};
    static struct jvmti *env; /* a launcher that runs itself again has added the option twice */
    int32_t version = 0;
    if (env || !script_folder() || vm->call->get_env(vm, &env, JVMTI_VERSION_1_0) != 0 ||
        env->call->get_version(env, &version) != 0 ||
        env->call->add_capabilities(env, &capabilities) != 0 ||
        env->call->set_callbacks(env, &callbacks, (int32_t)sizeof callbacks) != 0 ||
        !record_send_alone((struct script_record){.runtime = RUNTIME_JVM}))
        return 0;
    has_method_pointers = (version >> 16 & 0xfff) <= LAST_WITH_METHOD_POINTERS;
    for (size_t i = 0; i < sizeof events / sizeof *events; i++)
        env->call->set_event_mode(env, JVMTI_ENABLE, events[i], NULL);
    return 0;
}

typedef int launcher(int argc, char **argv, int tool_argc, const char **tool_argv, int class_count,
                     const char **classes, const char *full_version, const char *dot_version,
                     const char *program, const char *name, uint8_t is_tool, uint8_t wildcards,
                     uint8_t windowed, int32_t ergonomics);
EXPORTED launcher JLI_Launch;

/* The main() of java, javac and the JDK's other programs ends in this call. */
int JLI_Launch(int argc, char **argv, int tool_argc, const char **tool_argv, int class_count,
               const char **classes, const char *full_version, const char *dot_version,
               const char *program, const char *name, uint8_t is_tool, uint8_t wildcards,
               uint8_t windowed, int32_t ergonomics)
{
    static char agent[PATH_MAX + sizeof "-J-agentpath:"];
    static char frame_pointers[] = "-J-XX:+PreserveFramePointer";
    static char **longer;
    const char *folder = script_folder();
    /* An = would end the agent's path, and begin its options. */
    if (folder && !strchr(folder, '=') && argc > 0 &&
        (longer = calloc((size_t)argc + 3, sizeof *longer))) {
        snprintf(agent, sizeof agent, "-J-agentpath:%s/" SCRIPT_LIBRARY_NAME, folder);
        size_t skipped = is_tool ? 0 : strlen("-J");
        longer[0] = argv[0];
        longer[1] = agent + skipped;
        longer[2] = frame_pointers + skipped;
        memcpy(longer + 3, argv + 1, (size_t)(argc - 1) * sizeof *longer);
        argv = longer;
        argc += 2;
    }
    launcher *real = dlsym(RTLD_NEXT, "JLI_Launch");
    return real(argc, argv, tool_argc, tool_argv, class_count, classes, full_version, dot_version,
                program, name, is_tool, wildcards, windowed, ergonomics);
}
