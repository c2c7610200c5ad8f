/* The table of keys as a JSON Schema, for editors. */
#pragma once

#include "core/base/text.h"

void config_schema(struct text *out);
