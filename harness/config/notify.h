/* The `notify` key. A webhook's URL is a secret, so these errors show no value that could be one.
 */
#pragma once

#include "harness/config/reader.h"

read_function read_notify;        /* struct config */
read_function read_url;           /* char * */
read_function read_variable_name; /* char * */
