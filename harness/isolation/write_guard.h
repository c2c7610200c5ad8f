/* Watches what a side's build or step writes outside its tree, and stops it from replacing
 * what is installed there. */
#pragma once

#include "adapters/os/tracer.h"
#include "core/base/observer.h"

enum guarded_kind {
    GUARDED_BUILD,
    GUARDED_SETUP,   /* may keep data in the checkout */
    GUARDED_PREPARE, /* likewise, and is traced in full, with the command that follows */
    GUARDED_COMMAND, /* is kept only from output folders */
};

struct guarded_step {
    const char *tree;
    const char *checkout;
    const char *scratch; /* also its own; or NULL */
    const struct string_list *env;
    enum guarded_kind kind;
};

/* What came of it. */
struct outside_writes {
    char *refused;              /* the first path that it was kept from, or NULL */
    struct string_list strayed; /* those in the checkout that it was kept from, from its root */
    struct string_list moves;   /* the variables of the output folders that it was kept from */
    struct string_list files;   /* what it did write, each as PATH, a tab, and its digest; sorted */
};

struct write_guard;

struct write_guard *write_guard_new(const struct guarded_step *step);
struct trace_guard *write_guard_rules(struct write_guard *guard);
void write_guard_begin_command(struct write_guard *guard);
/* Call it when the step has ended, before another side's runs. It adds to `writes`. If the step
 * changed an installed file, that is put back, and counts as refused. */
void write_guard_report(struct write_guard *guard, struct observer *observer,
                        struct outside_writes *writes);
/* Puts back the files that it let the step replace. Of several guards, the oldest copy wins. */
void write_guard_undo(struct write_guard *guard, struct observer *observer);
/* Removes the file, if the step made it. */
void write_guard_remove_made(struct write_guard *guard, const char *path);
void write_guard_free(struct write_guard *guard);

void outside_writes_release(struct outside_writes *writes);
