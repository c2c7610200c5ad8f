/* What to run, and how it ended. */
#pragma once

#include "adapters/os/launcher/report.h"
#include "core/base/observer.h"
#include "core/base/string_list.h"
#include "core/base/text.h"

/* Stops the child at chosen system calls, and lets us look at each. */
struct child_filter {
    struct text program; /* seccomp BPF that notifies a listener */
    void (*adopt)(struct child_filter *filter, int listener); /* must answer it, and close it */
};

enum { DEFAULT_CAPTURE_BYTES = 1 << 20, LONGEST_SLICED_WAIT_S = 2 };

struct child_spec {
    const struct string_list *argv;
    const struct string_list *env;
    const char *cwd;         /* NULL: ours */
    const char *stdin_path;  /* NULL: /dev/null */
    const char *stdout_path; /* appended to; NULL: captured through a pipe */
    const char *stderr_path; /* likewise */
    size_t capture_limit;    /* the bytes kept from the end of each stream; 0: the default */
    bool echo;               /* also copy what is captured to our standard error */
    double timeout_s;        /* 0: none */
    double grace_s;          /* to end by itself, once benchreg is stopped or killed */
    bool pinned;
    int cpu;
    bool fixed_layout;    /* turn address-space randomisation off */
    bool follow_tree;     /* take queue time from descendants too, by polling them */
    bool skip_queue_time; /* for a tiny run, reading /proc is a cost that shows */
    bool spare_survivors; /* they live until the launcher closes */
    bool sliced;          /* it and those released with it have the machine in turn */
    bool tidies_up;       /* runs even after a first SIGINT or SIGTERM */
    struct child_filter *filter;
    size_t pass; /* of its round, for the meters that adjust it */
};

struct child_outcome {
    struct child_report report;
    struct text out;
    struct text err;
    bool sliced;      /* its wall time is the sum of its time slices */
    bool waited_long; /* so long, with no thread running, that the rest of that wait is not in it */
};

bool child_exited_with(const struct child_outcome *outcome, int status);
/* The last few lines of `output`, each behind a bar, for an error message. */
void child_quote_output(const struct text *output, struct text *message);
/* Such as "exited with status 1". It holds nothing that the child printed. The caller frees it. */
char *child_describe_end(const struct child_spec *spec, const struct child_outcome *outcome);
/* The end of both streams, quoted. The caller frees it. */
char *child_quote(const struct child_outcome *outcome);
/* Shows the same to the user. */
void child_show_output(const struct child_outcome *outcome, const char *command,
                       struct observer *observer);
void child_outcome_release(struct child_outcome *outcome);
