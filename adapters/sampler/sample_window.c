#include "adapters/sampler/sample_window.h"

#include "adapters/os/clock.h"

void sample_window_set(struct sample_window *window, bool open)
{
    pthread_mutex_lock(&window->lock);
    uint64_t now_ns = (uint64_t)(clock_now_s() * 1e9);
    if (open != (window->until_ns == UINT64_MAX)) {
        window->from_ns = open ? now_ns : window->from_ns;
        window->until_ns = open ? UINT64_MAX : now_ns;
    }
    pthread_mutex_unlock(&window->lock);
}

bool sample_window_holds(struct sample_window *window, uint64_t time_ns)
{
    if (!window)
        return true;
    pthread_mutex_lock(&window->lock);
    bool holds = time_ns >= window->from_ns && time_ns < window->until_ns;
    pthread_mutex_unlock(&window->lock);
    return holds;
}
