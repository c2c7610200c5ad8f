/* TCP ports on the loopback interface. */
#pragma once

#include <stdint.h>

#include "core/base/error.h"

/* Finds one that nothing uses, or has just used. No other benchreg picks it until *reservation, a
 * descriptor, is closed. Returns 0 on an error. */
int port_reserve(int *reservation, struct error *err);
/* Whether a connection to it is accepted, by IPv4 or IPv6. */
bool port_accepts(int port);
/* Whether closed connections still keep a server that lacks SO_REUSEADDR from binding it. */
bool port_lingers(int port);

struct listeners {
    struct listening_socket {
        int port;
        uint64_t inode;
    } * items;
    size_t count;
};

/* Every listening TCP socket, as far as /proc tells. */
void listeners_read(struct listeners *listeners);
void listeners_release(struct listeners *listeners);
