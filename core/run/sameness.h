/* Evidence other than timing: whether a head ran the same as its base. */
#pragma once

#include <stdbool.h>

enum sameness_finding {
    SAMENESS_UNCHECKED,
    SAMENESS_FILES,   /* all that it ran and read is the same */
    SAMENESS_CODE,    /* so is the code that ran, apart from its addresses */
    SAMENESS_DIFFERS, /* other code ran, or it read other files */
    SAMENESS_UNKNOWN,
    SAMENESS_COUNT
};
extern const char *const sameness_names[SAMENESS_COUNT];

struct sameness {
    enum sameness_finding finding;
    bool code_moved; /* a program or library that it uses is laid out otherwise */
    char *reason;    /* for the last two findings */
};
