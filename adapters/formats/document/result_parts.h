/* The members of a result document's arrays. Private to its reader. */
#pragma once

#include "adapters/formats/json_fields.h"
#include "core/history/acceptance.h"
#include "core/verdict/result.h"

bool result_part_run(struct json_t *value, struct run *run, struct error *err);
/* Adds it, and any explanation that it has, to the result. */
bool result_part_comparison(struct json_t *value, struct result *result, struct error *err);
bool result_part_mean(struct json_t *value, struct result *result, struct error *err);
bool result_part_ranking(json_t *value, struct rankings *rankings, struct error *err);
bool result_part_acceptance(struct json_t *value, struct acceptances *acceptances,
                            struct error *err);
/* From the member "caveats". */
void result_part_layouts(struct fields *fields, struct layout_summary *layouts);
void result_part_caveats(struct fields *fields, struct caveats *caveats);
void result_part_causes(struct fields *fields, struct causes *causes);
/* From a comparison's members "culprits" and "explanation". */
void result_part_explanation(struct fields *fields, const struct comparison *comparison,
                             struct result *result);
