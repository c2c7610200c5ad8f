#include "adapters/os/open_watch.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "adapters/os/files.h"

void open_watch_start(struct open_watch *watch, const char *root, const struct string_list *paths)
{
    watch->started = true;
    watch->fd = paths->count ? inotify_init1(IN_NONBLOCK | IN_CLOEXEC) : -1;
    FOR_EACH (path, paths->items, paths->count) {
        AUTO_FREE char *full = path_join(root, *path);
        int number = inotify_add_watch(watch->fd, full, IN_OPEN | IN_ONESHOT);
        bool unknown = number < 0 && errno != ENOENT && errno != EACCES;
        *ARRAY_PUSH(watch->files, watch->count) = (struct watched_file){number, unknown};
    }
}

bool open_watch_is_blind(const struct open_watch *watch)
{
    FOR_EACH (file, watch->files, watch->count)
        if (file->opened)
            return true;
    return false;
}

void open_watch_update(struct open_watch *watch)
{
    char buffer[4096];
    struct inotify_event event;
    for (ssize_t length; watch->count && (length = read(watch->fd, buffer, sizeof buffer)) > 0;) {
        for (size_t at = 0; at < (size_t)length; at += sizeof event + event.len) {
            memcpy(&event, buffer + at, sizeof event);
            FOR_EACH (file, watch->files, event.mask & IN_IGNORED ? 0 : watch->count)
                file->opened |= file->watch == event.wd || event.mask & IN_Q_OVERFLOW;
        }
    }
}

void open_watch_release(struct open_watch *watch)
{
    if (watch->started)
        descriptor_close(&watch->fd);
    free(watch->files);
    *watch = (struct open_watch){0};
}
