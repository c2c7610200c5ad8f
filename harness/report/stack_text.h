/* Stacks as the text that other viewers load. */
#pragma once

#include "harness/report/profile_view.h"

void folded_write(const struct page *page, const struct profile_view *view);
