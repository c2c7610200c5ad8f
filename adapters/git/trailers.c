#include "adapters/git/trailers.h"

#include <string.h>

#include "adapters/git/git.h"

static char *range_end(const char *base, const char *head)
{
    return base ? alloc_format("^%s", base) : alloc_string(head);
}

bool git_acceptance_rules(const char *root, const char *base, const char *head,
                          struct acceptance_rules *rules, struct error *err)
{
    AUTO(string_list) records = {0};
    AUTO_FREE char *end = range_end(base, head);
    /* Not `git log`, whose output the user's settings change. */
    if (!git_list(root, '\0', &records, err, "rev-list", "--ignore-missing", "--regexp-ignore-case",
                  "--fixed-strings", "--grep=" ACCEPTANCE_TRAILER, "--encoding=UTF-8",
                  "--format=%B%x00", head, end, "--", NULL))
        return false;
    FOR_EACH (record, records.items, records.count) {
        char *header = *record + strspn(*record, "\n");
        char *message = strchr(header, '\n');
        if (!message || !string_starts_with(header, "commit "))
            continue;
        *message++ = '\0';
        acceptance_rules_add_trailers(rules, header + strlen("commit "), message);
    }
    return true;
}

bool git_commits_since(const char *root, const char *base, const char *head,
                       struct string_list *commits, struct error *err)
{
    AUTO_FREE char *end = range_end(base, head);
    return git_list(root, '\n', commits, err, "rev-list", "--ignore-missing", head, end, "--",
                    NULL);
}
