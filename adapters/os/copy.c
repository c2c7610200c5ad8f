#include "adapters/os/copy.h"

#include "adapters/os/launcher.h"

enum { PATHS_A_CALL = 200 };

bool tree_copy(const char *from, const struct string_list *paths, const char *to,
               bool follow_named_links, struct error *err)
{
    AUTO(string_list) env = {0};
    environment_inherit(&env);
    const char *const start[] = {"cp",
                                 "--recursive",
                                 follow_named_links ? "-H" : "-P",
                                 "--preserve=mode,timestamps",
                                 "--remove-destination",
                                 "--reflink=auto",
                                 "--parents",
                                 "--target-directory",
                                 to,
                                 "--"};
    for (size_t next = 0; next < paths->count;) {
        AUTO(string_list) argv = {0};
        FOR_EACH (word, start, COUNT_OF(start))
            string_list_add(&argv, *word);
        while (next < paths->count && argv.count < PATHS_A_CALL)
            string_list_add(&argv, paths->items[next++]);
        if (!child_run_checked(&(struct child_spec){.argv = &argv, .env = &env, .cwd = from}, NULL,
                               err))
            return false;
    }
    return true;
}
