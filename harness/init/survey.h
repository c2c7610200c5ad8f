/* Finds the project that the user means, and the tool that builds it. */
#pragma once

#include "core/base/error.h"
#include "harness/init/plan.h"

struct survey {
    struct plan plan; /* with no kind, if no project was found */
    char *focus;      /* the user's folder from the plan's, if it is inside that; else "" */
    struct string_list others; /* folders with other projects, which were passed over */
};

/* `here` is the user's folder from `root`: "", or a path that ends in "/". */
bool survey_take(struct survey *survey, const char *root, bool in_git, const char *here,
                 struct error *err);
void survey_release(struct survey *survey);
