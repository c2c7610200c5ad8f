#include "adapters/git/trailers.h"

#include <string.h>

#include "adapters/git/git.h"

static char *range_end(const char *base, const char *head)
{
    return base ? alloc_format("^%s", base) : alloc_string(head);
}

bool git_waivers(const char *root, const char *base, const char *head, struct waivers *waivers,
                 struct error *err)
{
    AUTO(text) out = {0};
    AUTO_FREE char *end = range_end(base, head);
    /* Not `git log`, whose output the user's settings change. */
    if (!git_run(root, &out, err, "rev-list", "--ignore-missing", "--regexp-ignore-case",
                 "--fixed-strings", "--grep=" WAIVER_TRAILER, "--encoding=UTF-8", "--format=%B%x00",
                 head, end, "--", NULL))
        return false;
    AUTO(string_list) records = {0};
    string_list_split(&records, out.data, out.length, '\0');
    FOR_EACH (record, records.items, records.count) {
        char *header = *record + strspn(*record, "\n");
        char *message = strchr(header, '\n');
        if (!message || !string_starts_with(header, "commit "))
            continue;
        *message++ = '\0';
        waivers_add_trailers(waivers, header + strlen("commit "), message);
    }
    return true;
}

bool git_commits_since(const char *root, const char *base, const char *head,
                       struct string_list *commits, struct error *err)
{
    AUTO(text) out = {0};
    AUTO_FREE char *end = range_end(base, head);
    if (!git_run(root, &out, err, "rev-list", "--ignore-missing", head, end, "--", NULL))
        return false;
    string_list_split(commits, out.data, out.length, '\n');
    return true;
}
