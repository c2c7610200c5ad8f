/* What children may see of benchreg's own environment. Every child's environment starts here, so
 * this is the one place that keeps secrets from them. The rules hold for the whole process. */
#pragma once

#include "core/base/string_list.h"

/* Adds benchreg's variables, less GitHub's tokens, BENCHREG_WEBHOOK*, what has been withheld, and
 * any that holds a copy of one of those. */
void environment_inherit(struct string_list *env);

/* Both take NULL for nothing. */
void environment_withhold_variable(const char *name);
void environment_withhold_value(const char *value);

/* For as long as nobody knows which variables hold secrets: children get only what git needs. */
void environment_confine(bool confined);

/* As environment_read(), for a secret that this process is given though it runs the project's code.
 * It and its copies are withheld, and are overwritten where /proc would show them. */
char *environment_take(const char *name);

/* The variable's value without the white space around it, for the caller to free; NULL if nothing
 * is left. A secret that was pasted or read from a file often ends in a newline. */
char *environment_read(const char *name);
