#include "core/run/variant.h"

#include <string.h>

#include "core/base/alloc.h"
#include "core/base/text.h"

#define OPENING " [variant "
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.+-"

bool variant_name_is_valid(const char *name)
{
    size_t length = strspn(name, NAME_CHARACTERS);
    return length && length <= LONGEST_VARIANT_NAME && !name[length];
}

char *suite_with_variant(const char *plain, const char *variant)
{
    return string_equal(variant, DEFAULT_VARIANT)
               ? alloc_string(plain)
               : alloc_format("%s" OPENING "%s]", plain, variant);
}

static size_t plain_length(const char *suite)
{
    const char *bracket = strrchr(suite, '[');
    if (!bracket || bracket == suite || !string_starts_with(bracket - 1, OPENING))
        return strlen(suite);
    const char *name = bracket - 1 + strlen(OPENING);
    return string_equal(name + strspn(name, NAME_CHARACTERS), "]") ? (size_t)(bracket - 1 - suite)
                                                                   : strlen(suite);
}

char *suite_without_variant(const char *suite)
{
    return alloc_substring(suite, plain_length(suite));
}

char *suite_variant(const char *suite)
{
    const char *rest = suite + plain_length(suite);
    return *rest ? alloc_substring(rest + strlen(OPENING), strlen(rest) - strlen(OPENING "]"))
                 : alloc_string(DEFAULT_VARIANT);
}

bool suite_matches(const char *suite, const char *wanted, const char *variant)
{
    AUTO_FREE char *plain = wanted ? suite_without_variant(suite) : NULL;
    AUTO_FREE char *own = variant ? suite_variant(suite) : NULL;
    return (!wanted || string_equal(suite, wanted) || string_equal(plain, wanted)) &&
           (!variant || string_equal(own, variant));
}
