#include "harness/report/profile/short_name.h"

#include <string.h>

#include "core/base/text.h"

enum { MOST_BYTES = 72, KEPT_START = 20, DEEPEST_KEPT = 3 };

/* What is in more than `kept` brackets becomes an ellipsis. False if they do not pair up. */
static bool fold(const char *name, size_t kept, struct text *out)
{
    size_t depth = 0;
    for (const char *at = name; *at; at++) {
        /* As in operator<< and operator->, which open and close nothing. */
        size_t whole = string_starts_with(at, "operator") ? 8 + strspn(at + 8, "<>=-")
                       : string_starts_with(at, "->")     ? 2
                                                          : 0;
        if (whole) {
            text_append_bytes(out, at, depth <= kept ? whole : 0);
            at += whole - 1;
            continue;
        }
        if (strchr(">)", *at) && !depth--)
            return false;
        if (depth <= kept)
            text_append_char(out, *at);
        if (strchr("<(", *at) && depth++ == kept && !strchr(">)", at[1]))
            text_append(out, "…");
    }
    return !depth;
}

static bool is_inside_character(char byte)
{
    return (byte & 0xc0) == 0x80;
}

/* Go's names start with an import path, of which its source uses the last part. The v2 of
 * github.com/owner/tool/v2 would say nothing alone. */
static const char *without_import_path(const char *name)
{
    size_t host = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789.-");
    if (*name == '.' || name[host] != '/' || !memchr(name, '.', host))
        return name;
    const char *package = name;
    for (const char *at = name + host; *at == '/'; at += 1 + strcspn(at + 1, "/([ ")) {
        size_t digits = at[1] == 'v' ? strspn(at + 2, "0123456789") : 0;
        if (!digits || at[2 + digits] != '.')
            package = at + 1;
    }
    return strchr(package, '.') ? package : name;
}

struct figure short_name(const char *function)
{
    const char *name = without_import_path(string_or_empty(function));
    AUTO(text) shown = {0};
    text_append(&shown, name);
    /* Rust's <Type as Trait>::method would say nothing without its first brackets. */
    size_t fewest = *name == '<';
    for (size_t kept = DEEPEST_KEPT + 1; shown.length > MOST_BYTES && kept-- > fewest;) {
        AUTO(text) folded = {0};
        if (!fold(name, kept, &folded))
            break;
        text_truncate(&shown, 0);
        text_append(&shown, text_string(&folded));
    }
    if (shown.length <= MOST_BYTES)
        return figure_format("%s", text_string(&shown));
    size_t cut = KEPT_START;
    size_t resume = shown.length - (MOST_BYTES - KEPT_START);
    while (cut && is_inside_character(shown.data[cut]))
        cut--;
    while (is_inside_character(shown.data[resume]))
        resume++;
    return figure_format("%.*s…%s", (int)cut, shown.data, shown.data + resume);
}
