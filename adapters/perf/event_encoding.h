/* From one event's name to the codes that this machine's PMUs know it by. */
#pragma once

#include "adapters/perf/event.h"

/* `name` has no modifiers. Sets event->name only where a `name=` term gives one. */
bool event_encode(struct event *event, const char *name, const struct pmus *pmus,
                  struct error *err);
