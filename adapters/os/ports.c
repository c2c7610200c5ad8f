#include "adapters/os/ports.h"

#include <errno.h>
#include <netinet/in.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/un.h>

#include "adapters/os/clock.h"
#include "adapters/os/files.h"

/* All of one length, and below those that the kernel hands to clients, one of which could take the
 * port while its server is down. */
enum { FIRST_PORT = 12000, PORT_COUNT = 18000, MOST_TRIES = 200 };

static struct sockaddr_in address_of(uint32_t host, int port)
{
    return (struct sockaddr_in){AF_INET, htons((uint16_t)port), {htonl(host)}, {0}};
}

/* Gives 0 or the errno. It never listens. */
static int try_to_bind(int port)
{
    AUTO_CLOSE int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_in any = address_of(INADDR_ANY, port);
    return fd >= 0 && bind(fd, (struct sockaddr *)&any, sizeof any) == 0 ? 0 : errno;
}

int port_reserve(int *reservation, struct error *err)
{
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        int port = FIRST_PORT + (int)(system_random_seed() % PORT_COUNT);
        struct sockaddr_un name = {AF_UNIX, {0}};
        snprintf(name.sun_path + 1, sizeof name.sun_path - 1, "benchreg-port-%d", port);
        descriptor_close(reservation);
        *reservation = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
        if (*reservation >= 0 && bind(*reservation, (struct sockaddr *)&name, sizeof name) == 0 &&
            (errno = try_to_bind(port)) == 0)
            return port;
    }
    error_set_errno(err, "cannot find a free port for the service");
    return 0;
}

static bool connects(const struct sockaddr *address, socklen_t length)
{
    AUTO_CLOSE int fd = socket(address->sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct timeval limit = {.tv_usec = 200000}; /* for a server whose queue is full */
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit) != 0 ||
        connect(fd, address, length) != 0)
        return false;
    /* A socket that is given the very port which it calls connects to itself. */
    struct sockaddr_in6 own;
    socklen_t own_length = sizeof own;
    return getsockname(fd, (struct sockaddr *)&own, &own_length) != 0 ||
           memcmp(&own, address, length) != 0;
}

bool port_accepts(int port)
{
    struct sockaddr_in four = address_of(INADDR_LOOPBACK, port);
    struct sockaddr_in6 six = {AF_INET6, four.sin_port, 0, IN6ADDR_LOOPBACK_INIT, 0};
    return connects((struct sockaddr *)&four, sizeof four) ||
           connects((struct sockaddr *)&six, sizeof six);
}

bool port_lingers(int port)
{
    return try_to_bind(port) == EADDRINUSE;
}

/* Listening sockets come first, and tens of thousands of closed ones may follow. */
static void read_table(const char *path, struct listeners *listeners)
{
    enum { ADDRESS = 1, STATE = 3, INODE = 9 };
    FILE *table = fopen(path, "re");
    char line[256];
    for (bool heading = true; table && fgets(line, sizeof line, table); heading = false) {
        AUTO(string_list) words = {0};
        string_list_split(&words, line, strlen(line), ' ');
        if (heading)
            continue;
        const char *port = words.count > INODE ? strchr(words.items[ADDRESS], ':') : NULL;
        if (!port || !string_equal(words.items[STATE], "0A"))
            break;
        *ARRAY_PUSH(listeners->items, listeners->count) = (struct listening_socket){
            (int)strtol(port + 1, NULL, 16), strtoull(words.items[INODE], NULL, 10)};
    }
    if (table)
        fclose(table);
}

void listeners_read(struct listeners *listeners)
{
    read_table("/proc/net/tcp", listeners);
    read_table("/proc/net/tcp6", listeners);
}

void listeners_release(struct listeners *listeners)
{
    free(listeners->items);
    *listeners = (struct listeners){0};
}
