#include "core/history/watcher.h"

#include <stdlib.h>

void sighted_steps_release(struct sighted_steps *steps)
{
    FOR_EACH (step, steps->items, steps->count) {
        free(step->benchmark);
        free(step->metric);
        free(step->after);
        free(step->commit);
        free(step->subject);
        free(step->accepted);
    }
    free(steps->items);
    *steps = (struct sighted_steps){0};
}

void watcher_release(struct watcher *watcher)
{
    free(watcher->id);
    free(watcher->suite);
    free(watcher->machine);
    free(watcher->source);
    free(watcher->tip);
    free(watcher->succeeded);
    free(watcher->measured);
    free(watcher->error);
    free(watcher->erred);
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
