#include "harness/exchange/unstored.h"

#include <stdio.h>
#include <sys/stat.h>

#include "adapters/os/clock.h"
#include "adapters/os/files.h"
#include "adapters/os/replacement.h"
#include "harness/config/config.h"
#include "harness/report/result/document.h"

/* Private, since it may end up in a folder that others can read. */
static bool save_in(const char *folder, const char *name, const struct text *document, char **path)
{
    struct error ignored;
    if (!folder || !folder_make(folder, &ignored))
        return false;
    alloc_replace(path, path_join(folder, name));
    mode_t mask = umask(077);
    bool saved = file_replace(*path, document, &ignored);
    umask(mask);
    return saved;
}

bool store_or_set_aside(struct store *store, struct run *runs, size_t count,
                        struct observer *observer)
{
    struct error why;
    if (store_save(store, runs, count, &why))
        return true;
    const struct result result = {.kind = RESULT_HISTORY};
    AUTO(text) document = {0};
    struct document_writer writer =
        document_begin(json_begin(&document, JSON_LINE_AN_ITEM), &result);
    FOR_EACH (run, runs, count)
        document_add_run(&writer, run);
    document_end(&writer, &result, NULL);

    struct error ignored;
    AUTO_FREE char *id = system_unique_id();
    AUTO_FREE char *name = alloc_format("unstored-%.8s.json", id);
    AUTO_FREE char *beside = path_parent(store_path(store));
    AUTO_FREE char *cache = path_of_own_cache(&ignored);
    AUTO_FREE char *path = NULL;
    if (!save_in(beside, name, &document, &path) && !save_in(cache, name, &document, &path) &&
        !save_in(path_of_temporaries(), name, &document, &path) &&
        !save_in("/dev/shm", name, &document, &path)) {
        observer_note(observer, NOTE_ERROR, "%s\n  No folder has room for the run either.",
                      why.message);
        return false;
    }
    AUTO(string_list) words = {0};
    const char *const parts[] = {"benchreg", "merge", "--db", store_path(store), path};
    FOR_EACH (part, parts, COUNT_OF(parts))
        string_list_add(&words, *part);
    AUTO(command) merge = {0};
    command_init_argv(&merge, &words);
    observer_note(observer, NOTE_ERROR,
                  "%s\n  The run is saved in a file instead. To add it to the history:\n"
                  "  %s",
                  why.message, merge.text);
    return false;
}
