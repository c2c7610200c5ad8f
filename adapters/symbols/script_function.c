#include "adapters/symbols/script_function.h"

#include <string.h>

#include "core/base/text.h"

static const char *start_of_part(const char *path, const char *end)
{
    const char *slash = memrchr(path, '/', (size_t)(end - path));
    return slash ? slash + 1 : path;
}

const char *script_function_module(const struct script_function *function)
{
    const char *file = function->file;
    if (string_starts_with(file, "node:"))
        return file;
    const char *last = start_of_part(file, file + strlen(file));
    bool is_common = string_starts_with(last, "index.") || string_equal(last, "__init__.py");
    return is_common && last > file ? start_of_part(file, last - 1) : last;
}

bool python_file_is_standard(const char *path)
{
    return string_starts_with(path, "<frozen ") ||
           ((strstr(path, "/lib/python3.") || strstr(path, "/lib64/python3.")) &&
            !strstr(path, "-packages/"));
}
