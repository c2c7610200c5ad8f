/* The syntax of perf's event lists: commas, {groups} and :modifiers. */
#include <stdlib.h>
#include <string.h>

#include "adapters/perf/event.h"
#include "adapters/perf/event_encoding.h"
#include "core/base/text.h"
#include "core/run/metric.h"

static const char separators[] = ", \t\r\n";

/* h (the hypervisor) and p (precise sampling) are accepted, and change no count of a process. */
static bool are_modifiers(const char *letters)
{
    return *letters && letters[strspn(letters, "ukhp")] == '\0' && !string_equal(letters, "h");
}

static enum privilege privilege_of(const char *modifiers)
{
    bool user = strchr(modifiers, 'u');
    bool kernel = strchr(modifiers, 'k');
    return user == kernel ? PRIVILEGE_ALL : user ? PRIVILEGE_USER : PRIVILEGE_KERNEL;
}

/* Where the name ends and its modifiers, with any colon before them, start. */
static size_t name_length(const char *word)
{
    const char *slash = strrchr(word, '/');
    if (slash)
        return (size_t)(slash + 1 - word);
    const char *end = word + strlen(word);
    for (const char *colon; (colon = memrchr(word, ':', (size_t)(end - word)));) {
        AUTO_FREE char *letters = alloc_substring(colon + 1, (size_t)(end - colon - 1));
        if (!are_modifiers(letters))
            break;
        end = colon;
    }
    return (size_t)(end - word);
}

static bool check_modifiers(const char *suffix, const char *word, struct error *err)
{
    AUTO(string_list) parts = {0};
    string_list_split(&parts, suffix, strlen(suffix), ':');
    FOR_EACH (part, parts.items, parts.count)
        if (!are_modifiers(*part))
            return error_set(err,
                             "unknown modifier '%s' in '%s'; use :u for user code or :k for "
                             "the kernel",
                             *part, word);
    return true;
}

static bool add_event(struct events *events, const char *word, const char *group_modifiers,
                      size_t group, const struct pmus *pmus, struct error *err)
{
    if (events->count == EVENT_LIMIT)
        return error_set(err, "more than %d events; count fewer at a time", EVENT_LIMIT);
    size_t length = name_length(word);
    AUTO_FREE char *name = alloc_substring(word, length);
    const char *modifiers = word[length] ? word + length : group_modifiers;
    struct event *event = ARRAY_PUSH(events->items, events->count);
    *event = (struct event){.scale = 1, .group = group, .privilege = privilege_of(modifiers)};
    if (!event_encode(event, name, pmus, err) || !check_modifiers(modifiers, word, err))
        return false;
    if (!event->name)
        event->name = alloc_format(
            "%s%s", *event->generic.spelling ? event->generic.spelling : name, modifiers);
    if (metric_is_builtin(event->name))
        return error_set(err, "'%s' is a built-in metric; give the event another name",
                         event->name);

    /* A metric is reported once, but each group that names it needs its own counter. */
    FOR_EACH (earlier, events->items, events->count - 1)
        event->hidden |= string_equal(earlier->name, event->name);
    if (event->hidden && !group)
        events_truncate(events, events->count - 1);
    return true;
}

/* Commas between a PMU's slashes separate terms, not events. */
static size_t word_length(const char *at)
{
    size_t length = 0;
    for (bool in_terms = false; at[length]; length++) {
        in_terms ^= at[length] == '/';
        if (!in_terms && (strchr(separators, at[length]) || strchr("{}", at[length])))
            break;
    }
    return length;
}

static bool add_words(struct events *events, const char **at, const char *group_modifiers,
                      size_t group, const struct pmus *pmus, struct error *err)
{
    for (size_t length; *at += strspn(*at, separators), (length = word_length(*at));
         *at += length) {
        AUTO_FREE char *word = alloc_substring(*at, length);
        if (!add_event(events, word, group_modifiers, group, pmus, err))
            return false;
    }
    return true;
}

bool events_parse(struct events *events, const char *list, const struct pmus *pmus,
                  struct error *err)
{
    for (const char *at = list;;) {
        if (!add_words(events, &at, "", 0, pmus, err))
            return false;
        if (!*at)
            return true;
        const char *end = *at == '{' ? strpbrk(at + 1, "{}") : NULL;
        if (!end || *end != '}')
            return error_set(err,
                             "the braces in '%s' do not pair up; write a group as "
                             "{cycles,instructions}",
                             list);
        AUTO_FREE char *members = alloc_substring(at + 1, (size_t)(end - at - 1));
        AUTO_FREE char *modifiers = alloc_substring(end + 1, word_length(end + 1));
        if (*modifiers && *modifiers != ':')
            return error_set(err, "a comma is missing after the group in '%s'", list);
        const char *member = members;
        if (!check_modifiers(modifiers, list, err) ||
            !add_words(events, &member, modifiers, ++events->group_count, pmus, err))
            return false;
        at = end + 1 + strlen(modifiers);
    }
}

void events_move_group(struct events *events, size_t group, size_t pass)
{
    FOR_EACH (event, events->items, events->count)
        if (event->group == group)
            event->pass = pass;
}

void events_truncate(struct events *events, size_t count)
{
    while (events->count > count)
        free(events->items[--events->count].name);
}

void events_release(struct events *events)
{
    events_truncate(events, 0);
    free(events->items);
    *events = (struct events){0};
}
