/* The `notify` key. A webhook's URL is a secret, so these errors show no value that could be one.
 */
#pragma once

#include "harness/config/config.h"
#include "harness/config/reader.h"

read_function read_notify;        /* struct config */
read_function read_url;           /* char * */
read_function read_variable_name; /* char * */

/* The entry's format, once its URL is known. `url` may be NULL. */
enum notify_format notify_format_of(const struct notify_config *entry, const char *url);

/* In the order of enum notify_format. Ends in NULL. */
extern const char *const notify_format_names[];
