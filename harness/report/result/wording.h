/* Phrases and tones that several formats share. Nothing is escaped. */
#pragma once

#include "core/history/step.h"
#include "core/verdict/result.h"
#include "harness/report/render/number.h"
#include "harness/report/render/page.h"

/* Whether its verdict is a regression or an improvement. */
bool comparison_has_moved(const struct comparison *comparison);
/* Its verdict's; faint where it decides nothing. */
enum tone comparison_tone(const struct comparison *comparison);
enum tone verdict_tone(enum verdict verdict);

/* +2.10%. It is the delta, in its unit, where the base is 0 or a `real` change would round to 0%.
 */
struct figure wording_size(double change, double delta, const char *unit, bool real);
struct figure wording_change(const struct comparison *comparison);
/* "+1.70% to +2.50%", "no spread", "too wide", or a dash. */
struct figure wording_interval(double low, double high);
/* As wording_commit(), marked if the tree was dirty. */
struct figure wording_revision(const struct run *run);
/* The overall verdict and what caused it, on one line. The caller frees it. */
char *wording_headline(const struct result *result);
/* The same, naming fewer causes if that keeps it within the columns. 0 is no limit. */
char *wording_headline_within(const struct result *result, size_t columns);
/* Why a verdict is open, and what would settle it; or its note. NULL if there is nothing to say. */
char *wording_explanation(const struct comparison *comparison);
/* NULL if it was measured as built; else for the caller to free. */
char *wording_layouts(const struct layout_summary *layouts);
/* Its verdict, followed by ", accepted" if it is. */
struct figure wording_verdict(const struct comparison *comparison);
/* The same, or where it decides nothing, what stands for that: "higher, not gated". */
struct figure wording_standing(const struct comparison *comparison);
/* What follows "unchanged" where the numbers alone would not say why, such as ": same code". */
struct figure wording_grounds(const struct comparison *comparison);

/* Its verdict, or "creep", and whatever keeps it from alerting: "regression, provisional". */
struct figure wording_step_verdict(const struct step *step);
/* A suite with no name of its own is called after `project`, which may be NULL. The caller frees
 * it. */
char *wording_suite(const char *suite, const char *project);
/* Ten digits of a hash. Any other name of a commit stays whole, as far as it fits. */
struct figure wording_commit(const char *commit);
/* The start of a commit's subject, for a table. It may be NULL. */
struct figure wording_subject(const char *subject);
