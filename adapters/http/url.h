/* The parts of a URL, as libcurl reads them. */
#pragma once

#include <stdbool.h>

enum url_part {
    URL_USER,
    URL_HOST,
    URL_PATH,
    URL_ROOT,   /* scheme://host[:port]/ */
    URL_PUBLIC, /* all but the user and the password */
};

/* NULL if the URL is malformed, or has no such part. The caller frees it. */
char *url_part(const char *url, enum url_part part);
/* Whether it starts with http:// or https://, and a host. */
bool url_is_web(const char *url);
