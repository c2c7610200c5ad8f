/* A result as a short message, in the JSON that each chat service's incoming webhook takes. */
#pragma once

#include "core/result.h"
#include "core/text.h"

void chat_write_slack(const struct result *result, struct text *body);
void chat_write_discord(const struct result *result, struct text *body);
void chat_write_teams(const struct result *result, struct text *body);
void chat_write_mattermost(const struct result *result, struct text *body);
