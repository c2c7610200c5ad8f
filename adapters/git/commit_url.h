/* Where a commit can be read on the web. */
#pragma once

#define COMMIT_URL_PLACE "{commit}"
/* Before a suite's name, the store's setting for the URL that came with its imported history. */
#define COMMIT_URL_SETTING "commit_url of "

/* An http(s) URL with COMMIT_URL_PLACE in it and no credentials, which the caller frees. `address`
 * is a repository's, as git takes it, or such a URL already. NULL if it leads to no web page. */
char *commit_url_from(const char *address);
/* The same for a remote's name or address; NULL is the one that `git fetch` would use. */
char *commit_url_of_remote(const char *root, const char *remote);
