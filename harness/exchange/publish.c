#include "harness/exchange/publish.h"

#include "adapters/os/digest.h"
#include "adapters/os/files.h"
#include "adapters/store/watch_state.h"
#include "harness/exchange/export.h"

/* Keeps a document small enough for a small board's memory, and for a git host. */
enum { RUNS_IN_A_DOCUMENT = 50 };

static bool to_folder(const struct publication *publication, const struct string_list *run_ids,
                      struct error *err)
{
    AUTO_FREE char *name = digest_strings(run_ids);
    AUTO_FREE char *path = alloc_format("%s/%s.json", publication->folder, name);
    return folder_make(publication->folder, err) &&
           export_save(publication->store, run_ids, path, err);
}

static bool to_branch(const struct publication *publication, const struct string_list *run_ids,
                      struct error *err)
{
    AUTO_FREE char *path = alloc_format("%s.json", publication->branch->folder);
    AUTO_FREE char *subject =
        alloc_format("Add %zu run%s of %s on %s", run_ids->count, run_ids->count == 1 ? "" : "s",
                     publication->suite, publication->machine);
    AUTO(text) document = {0};
    return export_save(publication->store, run_ids, path, err) &&
           file_read(path, SIZE_MAX, &document, err) && tree_remove(path, err) &&
           data_branch_publish(publication->branch, &document, subject, err);
}

bool publish_pending(const struct publication *publication, size_t *count, struct error *err)
{
    const struct data_branch *branch = publication->branch;
    AUTO(string_list) place = {0};
    string_list_add(&place, branch ? branch->remote : "");
    string_list_add(&place, branch ? branch->name : publication->folder);
    AUTO_FREE char *destination = digest_strings(&place);
    for (;;) {
        AUTO(string_list) run_ids = {0};
        if (!watch_state_list_unpublished(publication->store, destination, publication->suite,
                                          publication->machine, RUNS_IN_A_DOCUMENT, &run_ids, err))
            return false;
        if (!run_ids.count)
            return true;
        if (!(branch ? to_branch : to_folder)(publication, &run_ids, err) ||
            !watch_state_mark_published(publication->store, destination, &run_ids, err))
            return error_prefix(err, "cannot publish to %s", place.items[1]);
        *count += run_ids.count;
    }
}
