#include "core/history/watcher.h"

#include <stdlib.h>

void sighted_steps_release(struct sighted_steps *steps)
{
    FOR_EACH (step, steps->items, steps->count)
        FREE_EACH(step->benchmark, step->metric, step->after, step->commit, step->subject,
                  step->accepted);
    free(steps->items);
    *steps = (struct sighted_steps){0};
}

void watcher_release(struct watcher *watcher)
{
    FREE_EACH(watcher->id, watcher->suite, watcher->machine, watcher->source, watcher->tip,
              watcher->succeeded, watcher->measured, watcher->error, watcher->erred);
    sighted_steps_release(&watcher->steps);
    *watcher = (struct watcher){0};
}

void watchers_release(struct watchers *watchers)
{
    FOR_EACH (watcher, watchers->items, watchers->count)
        watcher_release(watcher);
    free(watchers->items);
    *watchers = (struct watchers){0};
}
