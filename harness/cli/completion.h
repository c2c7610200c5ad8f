/* Shell completions, made from the tables of commands and flags. */
#pragma once

#include "core/base/text.h"

void completion_bash(struct text *out);
void completion_zsh(struct text *out);
void completion_fish(struct text *out);
