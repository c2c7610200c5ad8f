/* The result document: the JSON that scripts read and machines exchange. */
#pragma once

#include "core/result.h"
#include "core/text.h"

enum { DOCUMENT_SCHEMA = 1 };

void document_write(const struct result *result, bool with_samples, struct text *out);
