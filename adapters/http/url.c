#include "adapters/http/url.h"

#include <curl/curl.h>
#include <fnmatch.h>

#include "core/base/alloc.h"

#ifndef CURLU_ALLOW_SPACE /* before 7.78, they always were */
#define CURLU_ALLOW_SPACE 0
#endif

char *url_part(const char *url, enum url_part part)
{
    static const CURLUPart parts[] = {CURLUPART_USER, CURLUPART_HOST, CURLUPART_PATH, CURLUPART_URL,
                                      CURLUPART_URL};
    CURLU *parsed = curl_url();
    char *value = NULL;
    if (curl_url_set(parsed, CURLUPART_URL, url, CURLU_NON_SUPPORT_SCHEME | CURLU_ALLOW_SPACE) ==
        CURLUE_OK) {
        if (part == URL_ROOT) {
            curl_url_set(parsed, CURLUPART_PATH, "/", 0);
            curl_url_set(parsed, CURLUPART_QUERY, NULL, 0);
            curl_url_set(parsed, CURLUPART_FRAGMENT, NULL, 0);
        }
        if (part != URL_USER) {
            curl_url_set(parsed, CURLUPART_USER, NULL, 0);
            curl_url_set(parsed, CURLUPART_PASSWORD, NULL, 0);
        }
        curl_url_get(parsed, parts[part], &value, 0);
    }
    char *copy = alloc_string(value);
    curl_free(value);
    curl_url_cleanup(parsed);
    return copy;
}

/* libcurl would also take one slash, or three. */
bool url_is_web(const char *url)
{
    return fnmatch("http?(s)://[!/]*", url, FNM_CASEFOLD | FNM_EXTMATCH) == 0;
}
