/* The system calls that the tracer stops at, and what each does to which file or address. */
#pragma once

#include "adapters/os/tracer.h"

struct traced_call {
    struct footprint *footprint;
    struct trace_guard *guard; /* or NULL */
    pid_t thread;
    int number;
    const unsigned long long *arguments;
    bool refused;
};

/* Appends a seccomp program that notifies a listener of them. */
bool traced_calls_compile(enum trace_scope scope, struct text *program);
/* Adds to the footprint what the stopped thread is about to touch, and asks the guard. */
void traced_call_note(struct traced_call *call);
