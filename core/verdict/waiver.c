#include "core/verdict/waiver.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/base/text.h"

#define BLANKS " \t\r\n"

/* With each run of white space made one space, and none at the ends. */
static char *one_line(const char *words)
{
    AUTO(text) line = {0};
    for (words += strspn(words, BLANKS); *words; words += strspn(words, BLANKS)) {
        size_t length = strcspn(words, BLANKS);
        text_append(&line, line.length ? " " : "");
        text_append_bytes(&line, words, length);
        words += length;
    }
    return alloc_string(text_string(&line));
}

struct waiver *waivers_add(struct waivers *waivers, const char *words)
{
    words += strspn(words, BLANKS);
    const char *closing = *words && strchr("'\"`", *words) ? strchr(words + 1, *words) : NULL;
    const char *start = closing ? words + 1 : words;
    size_t length = closing ? (size_t)(closing - start) : strcspn(words, BLANKS);
    if (!length)
        return NULL;
    struct waiver *waiver = ARRAY_PUSH(waivers->items, waivers->count);
    waiver->glob = alloc_substring(start, length);
    waiver->reason = one_line(closing ? closing + 1 : start + length);
    return waiver;
}

/* With the indented lines that continue it. */
static size_t folded_length(const char *line)
{
    size_t length = strcspn(line, "\n");
    while (line[length] && (line[length + 1] == ' ' || line[length + 1] == '\t'))
        length += 1 + strcspn(line + length + 1, "\n");
    return length;
}

void waivers_add_trailers(struct waivers *waivers, const char *commit, const char *message)
{
    for (const char *line = message, *end; *line; line = end + (*end != '\0')) {
        end = line + folded_length(line);
        if (strncasecmp(line, WAIVER_TRAILER, strlen(WAIVER_TRAILER)) != 0)
            continue;
        const char *colon = line + strlen(WAIVER_TRAILER);
        colon += strspn(colon, " \t");
        if (*colon != ':')
            continue;
        AUTO_FREE char *words = alloc_substring(colon + 1, (size_t)(end - colon - 1));
        struct waiver *waiver = waivers_add(waivers, words);
        if (!waiver)
            continue;
        waiver->commit = alloc_string(commit);
        if (!*waiver->reason)
            alloc_replace(&waiver->reason, alloc_substring(message, strcspn(message, "\r\n")));
    }
}

bool waiver_covers(const struct waiver *waiver, const char *benchmark, const char *metric)
{
    AUTO_FREE char *both =
        strchr(waiver->glob, ':') ? alloc_format("%s:%s", benchmark, metric) : NULL;
    return string_matches(benchmark, waiver->glob) || (both && string_matches(both, waiver->glob));
}

const struct waiver *waivers_find(const struct waivers *waivers, const char *benchmark,
                                  const char *metric)
{
    FOR_EACH (waiver, waivers->items, waivers->count)
        if (waiver_covers(waiver, benchmark, metric))
            return waiver;
    return NULL;
}

void waivers_release(struct waivers *waivers)
{
    FOR_EACH (waiver, waivers->items, waivers->count) {
        free(waiver->glob);
        free(waiver->reason);
        free(waiver->commit);
    }
    free(waivers->items);
    *waivers = (struct waivers){0};
}
