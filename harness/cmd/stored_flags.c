#include "harness/cmd/stored_flags.h"

#include <limits.h>

#include "adapters/os/files.h"
#include "harness/config/scalar.h"

bool stored_flags_open(struct invocation *invocation, enum store_access access, struct error *err)
{
    if (!invocation_locate(invocation, err))
        return false;
    AUTO_FREE char *database = invocation_database_path(invocation);
    if (!file_exists(database))
        return error_set(err, "there is no history at %s; `benchreg run` or `import` starts one",
                         database);
    return invocation_open_store(invocation, access, err);
}

bool stored_flags_count(const struct invocation *invocation, int flag, const char *name,
                        const char *what, size_t *count, struct error *err)
{
    const char *typed = options_value(&invocation->options, flag);
    int number;
    if (!typed)
        return true;
    if (!scalar_integer(typed, 0, INT_MAX, &number))
        return error_set(err, "--%s must be %s, not '%s'", name, what, typed);
    *count = (size_t)number;
    return true;
}

void stored_flags_globs(const struct invocation *invocation, struct string_list *globs)
{
    string_list_extend(globs, &invocation->options.operands);
    string_list_extend(globs, &invocation->options.values[FLAG_FILTER]);
}
