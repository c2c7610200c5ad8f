#include "core/verdict/result_kind.h"

const char *const result_kind_names[] = {[RESULT_STAT] = "stat",
                                         [RESULT_RUN] = "run",
                                         [RESULT_COMPARE] = "compare",
                                         [RESULT_HISTORY] = "history"};
