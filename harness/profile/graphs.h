/* The three flame graphs of an explanation, as files and as pictures for a page. */
#pragma once

#include "harness/profile/explain.h"

/* `profiles` are the base's and the head's, of one run. The files get other names than those that
 * `earlier` has. One that cannot be saved is a warning. */
void graphs_draw(const struct explain_request *request, const struct profile *profiles,
                 const struct result *earlier, struct observer *observer,
                 struct explanation *explanation);
