/* A side's server: its port, its start and end, and what it uses during a run of the command.
 *
 * A server that dies, or is never ready, is put in its runner's `failure`. These functions return
 * false only when the tool cannot work, or is interrupted. */
#pragma once

#include "adapters/formats/results/load_report.h"
#include "adapters/os/tree_usage.h"
#include "harness/measure/runner.h"

enum load_kind { LOAD_UNKNOWN, LOAD_FIXED_WORK, LOAD_FIXED_DURATION, LOAD_COUNTED };

/* What the services of one benchmark's sides share. */
struct services {
    struct runner *runners;
    size_t count;
    bool together;        /* they may be up at once; else starting one stops the others */
    enum round_mode mode; /* of the round that comes next */
    enum load_kind load;
    double duration_s; /* of a run, if the generator ends it by the clock; else 0 */
};

struct service {
    int port;
    bool port_is_fixed;
    int reservation;
    struct sample_window window;
    struct run_failure pending; /* of a start between rounds, for the next run to report */

    /* Of its process, while it is up: */
    struct launcher *launcher;
    struct string_list argv;
    struct child_spec spec;
    struct child_outcome outcome;
    char *log_path;
    struct tree_usage usage;
    struct pinning pinning;
    bool sampled;
    int runs;
    bool was_measured[ROUND_MODE_COUNT];

    /* Of the latest run: */
    bool stalls; /* the server is stopped, until service_resume() */
    int pin_errno;
    double wall_s;
    double cpu_s;
    double sys_s;
    struct load_report report;
    double requests; /* NaN if nothing counts them */
};

/* Each does nothing for a benchmark that has no service. */

/* Picks the port, and puts it in the runner's environment. */
bool service_open(struct runner *runner, struct error *err);
void service_close(struct runner *runner);
/* Replaces $PORT in the words of a command that no shell reads. */
void service_expand_port(const struct runner *runner, struct string_list *argv);

/* Starts it, unless it is up as a run of this setting needs it, and waits until it is ready. */
bool service_start(struct runner *runner, const struct run_setting *setting, struct error *err);
/* Ends its whole tree. The next run starts it again. */
void service_stop(struct runner *runner);
/* Around the command. A server that was traced or sampled serves no further run. */
void service_begin_run(struct runner *runner);
void service_end_run(struct runner *runner);
void service_stall(struct runner *runner);
void service_resume(struct runner *runner);

/* The port that the config fixes, or 0. */
int service_fixed_port(const struct benchmark_config *config);
