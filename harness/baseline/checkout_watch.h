/* Whether a run in the user's own checkout, which began clean, has measured just its commit. */
#pragma once

#include "adapters/git/git.h"
#include "adapters/os/open_watch.h"
#include "adapters/store/store.h"
#include "harness/config/config.h"

struct checkout_watch {
    /* The caller's: */
    const struct config *config;
    const char *repository;
    const char *commit;
    struct store *store;
    /* What it has found: */
    char *reason; /* why the run is not of the commit alone, or NULL */
    bool edited;  /* the reason is a change meanwhile, and not an untracked file */
    /* Its own; files are listed with their stamps: */
    struct string_list head; /* where git notes each move of HEAD, also one that is undone */
    struct string_list tracked;
    struct string_list untracked;
    struct string_list products; /* untracked files that earlier runs made */
    struct string_list used;     /* the paths of those that earlier runs only read */
    struct open_watch opens;
};

/* Before the build. */
bool checkout_watch_start(struct checkout_watch *watch, struct error *err);
/* After it. A build may touch tracked files, as long as it leaves them the same. */
bool checkout_watch_built(struct checkout_watch *watch, struct error *err);
/* Looks again, and marks the run as dirty if there is a reason. `watch` is a checkout_watch. */
void checkout_watch_mark(void *watch, struct run *run);
/* Notes in the store what the run made and read, for the next. */
bool checkout_watch_remember(const struct checkout_watch *watch, struct error *err);
void checkout_watch_release(struct checkout_watch *watch);
