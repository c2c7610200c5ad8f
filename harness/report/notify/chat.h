/* A notice in the JSON that each chat service's incoming webhook takes, within its limits. */
#pragma once

#include "harness/report/notify/notice.h"

void chat_write_slack(const struct notice *notice, struct text *body);
void chat_write_discord(const struct notice *notice, struct text *body);
void chat_write_teams(const struct notice *notice, struct text *body);
void chat_write_mattermost(const struct notice *notice, struct text *body);
