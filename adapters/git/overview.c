#include "adapters/git/overview.h"

#include <string.h>

#include "adapters/git/git.h"

#define ORIGIN "refs/remotes/origin/"

bool git_list_unignored(const char *root, struct string_list *paths, struct error *err)
{
    return git_list(root, '\0', paths, err, "ls-files", "-z", "--cached", "--others",
                    "--exclude-standard", NULL);
}

char *git_guess_default_branch(const char *root)
{
    AUTO_FREE char *remote = git_ask(root, NULL, "symbolic-ref", ORIGIN "HEAD", NULL);
    if (remote && string_starts_with(remote, ORIGIN))
        return alloc_string(remote + strlen(ORIGIN));
    AUTO_FREE char *usual =
        git_ask(root, NULL, "for-each-ref", "--count=1", "--format=%(refname:lstrip=2)",
                "refs/heads/main", "refs/heads/master", NULL);
    if (usual && *usual)
        return alloc_string(usual);
    char *current = git_ask(root, NULL, "symbolic-ref", "--short", "HEAD", NULL);
    return current ? current : alloc_string("main");
}
