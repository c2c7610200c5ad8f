#include "adapters/notify/ci_link.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "adapters/http/url.h"
#include "core/base/text.h"

enum { MOST_LINK_BYTES = 500 };

static char *find_link(void)
{
    const char *own = getenv("BENCHREG_RUN_URL");
    if (own)
        return alloc_string(own);
    const char *server = getenv("GITHUB_SERVER_URL");
    const char *repository = getenv("GITHUB_REPOSITORY");
    const char *run = getenv("GITHUB_RUN_ID");
    if (server && repository && run)
        return alloc_format("%s/%s/actions/runs/%s", server, repository, run);
    /* GitLab, Buildkite, CircleCI, Jenkins */
    static const char *const names[] = {"CI_JOB_URL", "BUILDKITE_BUILD_URL", "CIRCLE_BUILD_URL",
                                        "BUILD_URL"};
    FOR_EACH (name, names, COUNT_OF(names))
        if (getenv(*name))
            return alloc_string(getenv(*name));
    return NULL;
}

char *ci_link(void)
{
    AUTO_FREE char *found = find_link();
    AUTO_FREE char *host = found && url_is_web(found) ? url_part(found, URL_HOST) : NULL;
    AUTO_FREE char *user = host ? url_part(found, URL_USER) : NULL;
    if (!host || user)
        return NULL;
    /* Jenkins puts the branch's name in it. */
    AUTO(text) link = {0};
    for (const char *next = found; *next; next++) {
        if (isalnum((unsigned char)*next) || strchr(":/?#&=%+-._~", *next))
            text_append_char(&link, *next);
        else
            text_printf(&link, "%%%02X", (unsigned char)*next);
    }
    return link.length <= MOST_LINK_BYTES ? text_take(&link) : NULL;
}
