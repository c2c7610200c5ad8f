/* The kernel's side of counting, as a table of functions so that tests can script a kernel. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum { PERF_CONFIG_WORDS = 3 };

struct perf_code {
    uint32_t type;
    uint64_t config[PERF_CONFIG_WORDS];
};

enum privilege { PRIVILEGE_ALL, PRIVILEGE_USER, PRIVILEGE_KERNEL };

struct perf_opening {
    struct perf_code code;
    enum privilege privilege;
    pid_t pid;  /* it and its descendants count from its exec on; 0: we count, from start() on */
    int leader; /* the descriptor of its group's first counter, or -1 */
};

struct perf_count {
    uint64_t value;
    uint64_t enabled_ns;
    uint64_t running_ns; /* the part of enabled_ns in which it had a counter */
};

/* A scripted kernel makes this the first member of its own struct. */
struct perf_kernel {
    /* A descriptor, or minus errno. */
    int (*open)(const struct perf_kernel *kernel, const struct perf_opening *opening);
    void (*start)(const struct perf_kernel *kernel, int fd);
    bool (*read)(const struct perf_kernel *kernel, int fd, struct perf_count *count);
    void (*close)(const struct perf_kernel *kernel, int fd);
    /* Calls `body` on one of `cpus` (a list such as "0-3,8"), unless we may use none of them. */
    void (*visit)(const struct perf_kernel *kernel, const char *cpus, void (*body)(void *),
                  void *argument);
};

extern const struct perf_kernel perf_kernel_linux;
