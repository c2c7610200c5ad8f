#include "adapters/forge/forge.h"

#include <string.h>

bool is_commit_hash(const char *string)
{
    size_t length = string ? strlen(string) : 0;
    /* All zeros stand for the tip of a branch that is not there. */
    return (length == 40 || length == 64) && strspn(string, "0123456789abcdef") == length &&
           strspn(string, "0") != length;
}

char *commit_hash_copy(const char *string)
{
    return is_commit_hash(string) ? alloc_string(string) : NULL;
}

void pull_release(struct pull *pull)
{
    FREE_EACH(pull->head, pull->source);
    string_list_release(&pull->labels);
    *pull = (struct pull){0};
}

bool forge_open(struct forge *forge, const struct forge_kind *kind, struct error *err)
{
    forge->kind = kind;
    return kind->open(forge, err);
}

void forge_release(struct forge *forge)
{
    pull_release(&forge->event.pull);
    FREE_EACH(forge->event.base, forge->event.branch, forge->event.default_branch, forge->server,
              forge->repository, forge->reader.token, forge->writer.token, forge->job_name,
              forge->job_url, forge->architecture, forge->scratch, forge->caches, forge->artifacts,
              forge->api, forge->certificates);
    string_list_release(&forge->ssh_prefixes);
    string_list_release(&forge->headers);
    *forge = (struct forge){0};
}
