/* What the commits after `base` and up to `head` say, with those of merged branches. Both are full
 * hashes. A base that is NULL, or beyond a shallow clone's edge, leaves nothing out. */
#pragma once

#include "core/base/error.h"
#include "core/base/string_list.h"
#include "core/verdict/acceptance_rule.h"

/* The newest first. */
bool git_acceptance_rules(const char *root, const char *base, const char *head,
                          struct acceptance_rules *rules, struct error *err);
bool git_commits_since(const char *root, const char *base, const char *head,
                       struct string_list *commits, struct error *err);
