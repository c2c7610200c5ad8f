#include "core/history/watcher.h"

#include <stdlib.h>

void watch_findings_release(struct watch_findings *steps)
{
    FOR_EACH (step, steps->items, steps->count)
        FREE_EACH(step->benchmark, step->metric, step->after, step->commit, step->subject,
                  step->accepted);
    free(steps->items);
    *steps = (struct watch_findings){0};
}

void watcher_release(struct watcher *watcher)
{
    FREE_EACH(watcher->id, watcher->suite, watcher->machine, watcher->source, watcher->tip,
              watcher->succeeded, watcher->measured, watcher->error, watcher->erred);
    watch_findings_release(&watcher->steps);
    *watcher = (struct watcher){0};
}

void watchers_release(struct watchers *watchers)
{
    FOR_EACH (watcher, watchers->items, watchers->count)
        watcher_release(watcher);
    free(watchers->items);
    *watchers = (struct watchers){0};
}
