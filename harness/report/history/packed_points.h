/* A series' points as a few characters each, which web/history-data.js unpacks when it needs them.
 *
 * There are seven columns of whole numbers, one after another. Each is of differences:
 *
 *     commit - the commit before - 1    value - the value before    value - low    high - value
 *     samples, sittings and scaled, each less the one before
 *
 * Values are in units of 10 to the power of an exponent. A number is doubled, less one if it was
 * negative, and written in base 32 from its lowest digit; 32 is added to each digit but the last,
 * and base64's alphabet spells them. A zero is followed by the count of zeros that it stands for
 * besides itself. */
#pragma once

#include "core/base/text.h"
#include "core/history/series.h"

/* Returns the exponent. It keeps four significant digits, or more where the values differ so little
 * that a chart needs them, and counts exactly. Before the first commit comes `origin` - 1. */
int points_pack(const struct series *series, size_t origin, struct text *out);
