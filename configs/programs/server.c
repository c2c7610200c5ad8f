/* A small HTTP server: `server PORT` answers each request with a checksum that takes some work. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <netinet/in.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef STEPS
#define STEPS 100000
#endif

enum { MOST_CLIENTS = 256 };

__attribute__((noinline)) static unsigned checksum(unsigned seed)
{
    for (int step = 0; step < STEPS; step++)
        seed = (seed ^ seed >> 15) * 2654435761u + 1;
    return seed;
}

/* A request is taken to come in one piece. Returns whether the connection stays open. */
static int answer(int client)
{
    char request[4096] = {0};
    ssize_t length = read(client, request, sizeof request - 1);
    if (length <= 0)
        return 0;
    int stays = strstr(request, "HTTP/1.1") || strcasestr(request, "keep-alive");
    char reply[128];
    int size = snprintf(reply, sizeof reply,
                        "HTTP/1.1 200 OK\r\nContent-Length: 9\r\nConnection: %s\r\n\r\n%08x\n",
                        stays ? "keep-alive" : "close", checksum((unsigned)length));
    return send(client, reply, (size_t)size, MSG_NOSIGNAL) == size && stays;
}

int main(int argc, char **argv)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    address.sin_port = htons(argc > 1 ? (uint16_t)strtol(argv[1], NULL, 10) : 8080);
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (bind(listener, (struct sockaddr *)&address, sizeof address) || listen(listener, 128)) {
        perror("server");
        return 1;
    }
    struct pollfd sockets[MOST_CLIENTS] = {{listener, POLLIN, 0}};
    for (nfds_t count = 1; poll(sockets, count, -1) >= 0;) {
        for (nfds_t i = count - 1; i > 0; i--) {
            if (sockets[i].revents && !answer(sockets[i].fd)) {
                close(sockets[i].fd);
                sockets[i] = sockets[--count];
            }
        }
        if (sockets[0].revents && count < MOST_CLIENTS)
            sockets[count++] = (struct pollfd){accept(listener, NULL, NULL), POLLIN, 0};
    }
    return 1;
}
