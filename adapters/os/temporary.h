/* Private folders under $TMPDIR, which do not outlast the next benchreg if their own is killed. */
#pragma once

#include "core/base/error.h"

struct temporary {
    char *path; /* always of the same length */
    int lock;   /* tells a sweep that we are alive */
};

bool temporary_make(struct temporary *temporary, struct error *err);
bool temporary_remove(struct temporary *temporary, struct error *err);
/* The same, for a caller that has nobody to tell. */
void temporary_release(struct temporary *temporary);
/* Removes this user's folders whose process has died. */
void temporaries_sweep(void);
