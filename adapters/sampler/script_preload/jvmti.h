/* As much of the JVM Tool Interface as is used here. Its layout is fixed by its specification, and
 * declaring it spares the build a JDK. */
#pragma once

#include <stdint.h>

enum { JVMTI_VERSION_1_0 = 0x30010000, JVMTI_ENABLE = 1, JVMTI_INLINE_INFO = 2 };
enum { EVENT_VM_INIT = 50, EVENT_CLASS_PREPARE = 56, EVENT_COMPILED = 68, EVENT_GENERATED = 70 };

struct jvmti_capabilities {
    unsigned : 11;
    unsigned source_file_name : 1;
    unsigned line_numbers : 1;
    unsigned : 14;
    unsigned compiled_method_load_events : 1;
    unsigned : 4;
    unsigned others[3];
};

struct jvmti_line {
    int64_t start;
    int32_t line;
};

struct jvmti_pc {
    const char *pc;
    int32_t depth;
    void **methods; /* innermost first */
    int32_t *positions;
};

struct jvmti_compile_info {
    int kind;
    int32_t versions[2];
    const struct jvmti_compile_info *next;
    int32_t pc_count; /* this and the next are there for JVMTI_INLINE_INFO only */
    const struct jvmti_pc *pcs;
};

struct jvmti;

/* Indexed by the events' numbers, from 50. */
struct jvmti_callbacks {
    void (*vm_init)(struct jvmti *, void *jni, void *thread);
    void *from_51[5];
    void (*class_prepare)(struct jvmti *, void *jni, void *thread, void *class);
    void *from_57[11];
    void (*compiled)(struct jvmti *, void *method, int32_t size, const char *code,
                     int32_t map_length, const void *map, const struct jvmti_compile_info *info);
    void *at_69;
    void (*generated)(struct jvmti *, const char *name, const void *code, int32_t size);
};

/* Indexed by the functions' numbers, from 1. Each gives 0 or an error. */
struct jvmti_functions {
    void *at_1;
    int (*set_event_mode)(struct jvmti *, int mode, int event, void *thread, ...);
    void *from_3[44];
    int (*deallocate)(struct jvmti *, void *memory);
    int (*get_class_signature)(struct jvmti *, void *class, char **signature, char **generic);
    void *at_49;
    int (*get_source_file_name)(struct jvmti *, void *class, char **name);
    void *at_51;
    int (*get_class_methods)(struct jvmti *, void *class, int32_t *count, void ***methods);
    void *from_53[4];
    int (*get_class_loader)(struct jvmti *, void *class, void **loader);
    void *from_58[6];
    int (*get_method_name)(struct jvmti *, void *method, char **name, char **signature,
                           char **generic);
    int (*get_method_class)(struct jvmti *, void *method, void **class);
    void *from_66[4];
    int (*get_lines)(struct jvmti *, void *method, int32_t *count, struct jvmti_line **lines);
    void *from_71[17];
    int (*get_version)(struct jvmti *, int32_t *version);
    void *from_89[33];
    int (*set_callbacks)(struct jvmti *, const struct jvmti_callbacks *callbacks, int32_t size);
    int (*generate_events)(struct jvmti *, int event);
    void *from_124[18];
    int (*add_capabilities)(struct jvmti *, const struct jvmti_capabilities *capabilities);
};

struct jvmti {
    const struct jvmti_functions *call;
};

struct java_vm {
    const struct {
        void *others[6];
        int32_t (*get_env)(struct java_vm *, struct jvmti **env, int32_t version);
    } * call;
};
