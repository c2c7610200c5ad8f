/* Finds the places in a POSIX shell script where `set -e` alone would let a failure pass. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum shell_part_kind {
    PART_WRITER,       /* a member of a pipeline, other than the last */
    PART_CUT_WRITER,   /* a simple one, before a reader such as `head` that may stop early */
    PART_SUBSTITUTION, /* the commands in $(...), where the shell drops their status */
    PART_ASSIGNED,     /* the same in NAME=$(...), which has their status */
    PART_JOB,          /* what is put in the background, where a bare `wait` drops its status */
    PART_EXEC,         /* an `exec` with a $(...) in its arguments */
    PART_WAIT,         /* a `wait` with operands, which has only the last one's status */
    PART_AND,          /* an && */
    PART_INSPECTED,    /* a command whose $? the next one takes */
    PART_FUNCTION,     /* a definition, from its name on */
    PART_CALL,         /* a command's first word */
};

/* What the script itself does about a failure, from the least to the most. */
enum shell_handling {
    HANDLING_NONE,
    HANDLING_STATUS, /* it acts on the status, which a pipeline's writers are no part of */
    HANDLING_ALL,    /* it is a condition, or is excused with || */
};

struct shell_part {
    enum shell_part_kind kind;
    size_t start;
    size_t end;
    enum shell_handling handling;
};

struct shell_outline {
    struct shell_part *parts; /* each comes after those inside it */
    size_t count;
    size_t last_start; /* of the last command at the top level */
    bool sequence;     /* there are several commands, other than in one chain of && and || */
};

/* False, with no parts, if the syntax is not understood. */
bool shell_outline_read(struct shell_outline *outline, const char *script);
void shell_outline_release(struct shell_outline *outline);
