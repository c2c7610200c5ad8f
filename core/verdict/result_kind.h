/* What a result document says of itself, for its writer and its reader. */
#pragma once

#include "core/verdict/result.h"

enum { DOCUMENT_SCHEMA = 1 };

extern const char *const result_kind_names[RESULT_HISTORY + 1];
