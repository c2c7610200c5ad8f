#include "core/profile/function_name.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "core/base/text.h"

/* In a pattern, # is one digit or more, % is at least eight hexadecimal digits, and $ is the end of
 * a word. The first `kept` bytes stay. */
static const struct {
    const char *pattern;
    size_t kept;
} noises[] = {
    {"::h%$", 0},           /* Rust's hash of a function */
    {"[%]", 0},             /* and of a crate */
    {"__lambda_L#_C#$", 8}, /* D numbers these by line, or in the order that it meets them */
    {"__lambda#$", 8},
    {"__foreachbody_L#_C#$", 13},
    {"__foreachbody#$", 13},
    {"__dgliteral_L#_C#$", 11},
    {"__dgliteral#$", 11},
};

/* GCC's and LLVM's copies and pieces of a function. */
static const char *const clone_suffixes[] = {
    ".isra$",   ".constprop$",  ".part$",        ".cold$",   ".lto_priv$", ".llvm.#",
    ".__uniq$", ".localalias$", ".specialized$", ".clone.#", ".argprom$",  ".argelim$"};

static const char *match(const char *at, const char *pattern)
{
    for (; *pattern; pattern++) {
        size_t length = *pattern == '#'   ? strspn(at, "0123456789")
                        : *pattern == '%' ? strspn(at, "0123456789abcdef")
                                          : *at == *pattern;
        if (*pattern == '$' ? isalnum((unsigned char)*at) || *at == '_'
                            : length < (*pattern == '%' ? 8U : 1U))
            return NULL;
        at += *pattern == '$' ? 0 : length;
    }
    return at;
}

/* Its end, if it is followed only by more of the same. In D and Go a dot also joins the parts of a
 * name, and `part` may well be one. */
static const char *match_clone_suffixes(const char *at)
{
    const char *end = NULL;
    bool certain = false;
    for (const char *next = at; next; at = next ? next : at) {
        next = end ? match(at, ".#") : NULL;
        certain |= next != NULL;
        for (size_t i = 0; !next && i < COUNT_OF(clone_suffixes); i++)
            next = match(at, clone_suffixes[i]);
        certain |= next && (isdigit((unsigned char)next[-1]) || match(at, ".cold$") ||
                            match(at, ".localalias$") || match(at, ".arg"));
        end = next ? next : end;
    }
    return certain ? end : NULL;
}

/* The demanglers show a suffix bare, as " [clone .cold]", or as " (.llvm.1)". */
static const char *match_clone(const char *at)
{
    const char *inside = match(at, " [clone ");
    inside = inside ? inside : match(at, " (");
    const char *end = match_clone_suffixes(inside ? inside : at);
    if (!end)
        return NULL;
    return inside ? (*end == ']' || *end == ')' ? end + 1 : NULL) : *end ? NULL : end;
}

char *function_name_stable(const char *name)
{
    struct text stable = {0};
    for (const char *at = name; *at;) {
        const char *end = at > name ? match_clone(at) : NULL;
        for (size_t i = 0; !end && at > name && i < COUNT_OF(noises); i++)
            if ((end = match(at, noises[i].pattern)))
                text_append_bytes(&stable, at, noises[i].kept);
        if (!end)
            text_append_char(&stable, *at);
        at = end ? end : at + 1;
    }
    return text_take(&stable);
}

static void list_modules(const struct profile *profile, struct string_list *modules)
{
    FOR_EACH (function, profile->functions, profile->function_count)
        string_list_add(modules, function->module);
    string_list_sort_unique(modules);
}

static bool is_script(const char *module)
{
    static const char *const suffixes[] = {".py", ".js", ".mjs", ".cjs", ".ts", ".mts"};
    FOR_EACH (suffix, suffixes, COUNT_OF(suffixes))
        if (string_ends_with(module, *suffix))
            return true;
    return string_starts_with(module, "node:") || string_starts_with(module, "<frozen ");
}

/* Each file of a script has its own names, and a <module> or an (anonymous) too. */
static void list_namesakes(const struct profile *profile, struct string_list *namesakes)
{
    AUTO(profile) seen = {0};
    FOR_EACH (function, profile->functions, profile->function_count) {
        size_t count = seen.function_count;
        if (is_script(function->module) && profile_function(&seen, function->name, "") < count)
            string_list_add(namesakes, function->name);
    }
}

void function_labels(const struct profile *profile, const struct profile *other,
                     const struct renamer *renamer, struct string_list *labels)
{
    AUTO(string_list) shared = {0};
    list_modules(other ? other : profile, &shared);
    AUTO(string_list) namesakes = {0};
    if (other) {
        list_namesakes(profile, &namesakes);
        list_namesakes(other, &namesakes);
        string_list_sort_unique(&namesakes);
    }
    FOR_EACH (function, profile->functions, profile->function_count) {
        const char *module = function->module;
        AUTO_FREE char *renamed = renamer ? renamer->apply(renamer, function->name) : NULL;
        const char *name = renamed ? renamed : function->name;
        /* Code with no symbols goes by its file, unless that is `old` here and `new` there. */
        if (string_equal(name, UNKNOWN_FUNCTION) && *module &&
            string_list_find_sorted(&shared, module))
            string_list_printf(labels, *module == '[' ? "%s" : "[%s]", module);
        else if (is_script(module) && string_list_find_sorted(&namesakes, function->name) &&
                 string_list_find_sorted(&shared, module))
            string_list_printf(labels, "%s (%s)", name, module);
        else
            string_list_add_owned(labels, other ? function_name_stable(name) : alloc_string(name));
    }
}

char *thread_label(const struct profile_thread *thread)
{
    const char *command = *thread->command ? thread->command : "thread";
    return thread->pid || thread->tid
               ? alloc_format("%s %" PRId64 "/%" PRId64, command, thread->pid, thread->tid)
               : alloc_string(command);
}
