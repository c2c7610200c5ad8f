/* How much a program's time depends on its code layout, and how lucky the binary as built is. */
#pragma once

#include "harness/measure/executor.h"

/* After the rounds that are judged, whose matched layouts hide both. It runs a few more of that
 * `mode`, unless they would take over `allowance_s`, and fills in each head's record. */
bool layout_probe(struct executor *executor, enum round_mode mode, double round_s,
                  double allowance_s, struct error *err);
