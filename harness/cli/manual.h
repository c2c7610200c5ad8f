/* The man page, made from the tables of commands and flags. */
#pragma once

#include "core/base/text.h"

void manual_write(struct text *out);
