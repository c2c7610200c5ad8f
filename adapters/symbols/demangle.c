#include <libiberty/demangle.h>
#include <string.h>

#include "adapters/symbols/symbols.h"
#include "core/base/text.h"

/* The part of a mangled name before what the optimiser appended to it. */
static size_t mangled_length(const char *name)
{
    if (!string_starts_with(name, "_Z"))
        return strcspn(name, ".");
    /* Rust's older scheme has dots inside its names. */
    const char *suffix = strstr(name, ".llvm.");
    return suffix ? (size_t)(suffix - name) : strlen(name);
}

char *symbol_demangle(const char *name)
{
    AUTO_FREE char *mangled = alloc_substring(name, mangled_length(name));
    /* Rust's older names are valid C++ names too, so it has the first try. */
    char *plain = rust_demangle(mangled, DMGL_NO_OPTS);
    if (!plain)
        plain = cplus_demangle_v3(mangled, DMGL_ANSI);
    if (!plain)
        plain = dlang_demangle(mangled, DMGL_NO_OPTS);
    return plain ? plain : alloc_string(name);
}
