/* Tells which of some files any process has opened, at no cost to opening others. */
#pragma once

#include "core/base/string_list.h"

struct open_watch {
    bool started;
    int fd;
    struct watched_file {
        int watch; /* negative if it could not be watched */
        bool opened;
    } * files;
    size_t count;
};

/* `paths` are from `root`. */
void open_watch_start(struct open_watch *watch, const char *root, const struct string_list *paths);
/* Before any update: whether there is a file that could not be watched. */
bool open_watch_is_blind(const struct open_watch *watch);
/* Brings `opened` up to date. Where the kernel cannot tell, a file counts as opened. */
void open_watch_update(struct open_watch *watch);
void open_watch_release(struct open_watch *watch);
