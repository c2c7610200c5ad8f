/* Nettle 4's digest functions have lost their length, and always write the whole digest. */
#pragma once

#include <nettle/version.h>

#if NETTLE_VERSION_MAJOR >= 4
#define WHOLE_DIGEST(function, context, array) function(context, array)
#else
#define WHOLE_DIGEST(function, context, array) function(context, sizeof(array), array)
#endif
