#include "adapters/git/shallow.h"

#include <stdint.h>

#include "adapters/git/git.h"

/* git takes the last to mean all. */
static const int depths[] = {32, 512, 8192, INT32_MAX};

static bool is_shallow(const char *root)
{
    AUTO(text) answer = {0};
    struct error ignored;
    return git_run(root, &answer, &ignored, "rev-parse", "--is-shallow-repository", NULL) &&
           string_starts_with(text_string(&answer), "true");
}

/* A depth of 0 leaves a whole clone whole. `other` may be NULL. */
static bool fetch(const char *root, const struct git_link *origin, int depth, const char *commit,
                  const char *other, struct error *err)
{
    AUTO_FREE char *extent = depth ? alloc_format("--depth=%d", depth) : alloc_string("--quiet");
    return git_link_run(origin, root, NULL, err, "fetch", "--quiet", "--no-tags",
                        "--no-recurse-submodules", "--no-auto-gc", extent, "origin", commit, other,
                        NULL);
}

/* Where the clone was cut, a commit seems to have no parent. False too if `base` is not here. */
static bool have_met(const char *root, const char *base, const char *head)
{
    AUTO(text) loose_ends = {0};
    struct error ignored;
    return git_run(root, &loose_ends, &ignored, "rev-list", "--max-parents=0", head, "--not", base,
                   "--", NULL) &&
           !loose_ends.length;
}

bool shallow_fetch_between(const char *root, const struct git_link *origin, const char *base,
                           const char *head, struct error *err)
{
    FOR_EACH (depth, depths, COUNT_OF(depths)) {
        if (have_met(root, base, head))
            return true;
        if (!is_shallow(root))
            return fetch(root, origin, 0, base, NULL, err);
        if (!fetch(root, origin, *depth, head, base, err))
            return false;
    }
    return true;
}

bool shallow_fetch_behind(const char *root, const struct git_link *origin, const char *head,
                          int depth, struct error *err)
{
    if (!is_shallow(root))
        return true;
    AUTO(string_list) known = {0};
    return git_ancestry(root, head, true, &known, err) &&
           (known.count >= (size_t)depth || fetch(root, origin, depth, head, NULL, err));
}
