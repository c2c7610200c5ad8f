#include "harness/report/render/escape.h"

#include <string.h>
#include <strings.h>
#include <unictype.h>
#include <unistr.h>
#include <uniwidth.h>

#define DIGITS "0123456789"

static bool steers_display(ucs4_t character)
{
    return uc_is_cntrl(character) || uc_is_property_bidi_control(character) ||
           uc_is_property_not_a_character(character);
}

/* `kept` lists the control characters that stay; NULL keeps them all. */
static void spell_out(struct text *out, const char *string, const char *kept)
{
    for (size_t left = string ? strlen(string) : 0; left;) {
        ucs4_t character;
        int length = u8_mbtoucr(&character, (const uint8_t *)string, left);
        size_t used = length < 0 ? 1 : (size_t)length;
        if (length >= 0 && (!kept || !steers_display(character) || strchr(kept, *string)))
            text_append_bytes(out, string, used);
        else if (*string == '\n')
            text_append(out, "\\n");
        else if (used == 1)
            text_printf(out, "\\x%02x", (unsigned char)*string);
        else
            text_printf(out, "\\u%04x", (unsigned)character);
        string += used;
        left -= used;
    }
}

void escape_invalid(struct text *out, const char *string)
{
    spell_out(out, string, NULL);
}

void escape_line(struct text *out, const char *string)
{
    spell_out(out, string, "");
}

void escape_lines(struct text *out, const char *string, const char *indent)
{
    AUTO(text) plain = {0};
    spell_out(&plain, string, "\n\t");
    FOR_EACH (character, plain.data, plain.length) {
        text_append_char(out, *character);
        if (*character == '\n')
            text_append(out, indent);
    }
}

static bool inside_word(const struct text *text, const char *at)
{
    return at > text->data && uc_is_alnum((ucs4_t)(at[-1] & 0x7f)) && at[-1] != '_' &&
           (at[-1] & 0x80) == 0 && (at[1] & 0x80) == 0 && uc_is_alnum((ucs4_t)at[1]);
}

/* At the punctuation by which a bare address would become a link. */
static bool starts_link(const struct text *text, const char *at)
{
    return string_starts_with(at, "://") ||
           (*at == '.' && at - text->data >= 3 && strncasecmp(at - 3, "www", 3) == 0);
}

/* GitLab's %milestone and %"milestone". */
static bool starts_milestone(const char *at)
{
    return *at == '%' &&
           (at[1] == '"' || at[1] == '_' || at[1] & 0x80 || uc_is_alnum((ucs4_t)at[1]));
}

/* GitHub finds mentions, issues and :emoji: after escapes are undone, and GitLab the end of an
 * {+inline diff+}, so only an invisible break stops one. */
static bool starts_reference(const char *at)
{
    size_t name = *at == ':' ? strspn(at + 1, "abcdefghijklmnopqrstuvwxyz" DIGITS "_+-") : 0;
    return *at == '@' || (*at == '#' && strspn(at + 1, DIGITS)) || (name && at[name + 1] == ':') ||
           (strchr("+-", *at) && strspn(at + 1, "]}"));
}

void escape_markdown(struct text *out, const char *string)
{
    /* Plain spaces there would be dropped, keep ** from making bold, or shift a list's margin. */
    size_t indent = strspn(string, " ");
    text_repeat(out, "&nbsp;", indent);
    AUTO(text) plain = {0};
    escape_line(&plain, string + indent);
    FOR_EACH (character, plain.data, plain.length) {
        if (strchr("\\`*[]<>|~&#!$", *character) || starts_link(&plain, character) ||
            starts_milestone(character) || (*character == '_' && !inside_word(&plain, character)))
            text_append_char(out, '\\');
        text_append_char(out, *character);
        if (starts_reference(character))
            text_append(out, "&#8203;");
    }
}

void escape_markdown_block(struct text *out, const char *string)
{
    size_t digits = strspn(string, DIGITS);
    size_t marker = digits + strspn(string + digits, digits ? ".)" : "+-");
    if (marker > digits && (!string[marker] || string[marker] == ' ')) {
        text_printf(out, "%.*s\\", (int)digits, string);
        string += digits;
    } else if (*string == '/') {
        text_append_char(out, '\\');
    }
    escape_markdown(out, string);
}

static void spell_out_xml(struct text *out, const char *string, const char *kept)
{
    AUTO(text) plain = {0};
    spell_out(&plain, string, kept);
    FOR_EACH (character, plain.data, plain.length) {
        if (strchr("<>&\"'", *character))
            text_printf(out, "&#%d;", *character);
        else
            text_append_char(out, *character);
    }
}

void escape_xml(struct text *out, const char *string)
{
    spell_out_xml(out, string, "");
}

void escape_xml_lines(struct text *out, const char *string)
{
    spell_out_xml(out, string, "\n\t");
}

void escape_csv(struct text *out, const char *string)
{
    AUTO(text) plain = {0};
    escape_line(&plain, string);
    const char *field = text_string(&plain);
    const char *quote = strpbrk(field, ",;\"") ? "\"" : "";
    char first = field[strspn(field, " ")];
    text_append(out, quote);
    if (first && strchr("=+-@", first))
        text_append_char(out, '\'');
    FOR_EACH (character, plain.data, plain.length) {
        if (*character == '"')
            text_append_char(out, '"');
        text_append_char(out, *character);
    }
    text_append(out, quote);
}

void escape_log(struct text *out, const char *bytes, size_t length, struct log_position *position)
{
    FOR_EACH (byte, bytes, length) {
        bool commands = (*byte == ':' && position->marks == 1 && position->after_colon) ||
                        (*byte == '[' && position->hashes >= 2);
        if (commands)
            text_printf(out, "\\u%04x", (unsigned)*byte);
        else
            text_append_char(out, *byte);
        /* The runner skips white space of every script, so only ASCII counts as a start. */
        if (*byte == '\n' || *byte == '\r')
            position->marks = 0;
        else if (*byte > ' ' && *byte <= '~')
            position->marks++;
        position->hashes = *byte == '#' ? position->hashes + 1 : 0;
        position->after_colon = *byte == ':';
    }
}

size_t display_width(const char *escaped)
{
    return (size_t)u8_strwidth((const uint8_t *)escaped, "UTF-8");
}
