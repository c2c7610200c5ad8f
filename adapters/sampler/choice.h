/* The samplers that there are, and which to use. */
#pragma once

#include "adapters/sampler/sampler.h"

/* NULL if there is none of that name. */
const struct sampler_kind *sampler_find(const char *name);
/* By `name`; or if that is NULL or "auto", the best that works here with any program, and then
 * `passed_over` says why better ones do not. */
const struct sampler_kind *sampler_choose(const char *name, const struct sampler_request *request,
                                          struct text *passed_over, struct error *err);
