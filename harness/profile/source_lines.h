/* Reads the text of the lines that --annotate shows. */
#pragma once

#include "harness/report/profile/annotation.h"

void source_lines_add(struct annotation *annotation, struct caveats *caveats);
