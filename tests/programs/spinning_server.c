/* spinning_server PORT [WORD...]: an HTTP server whose every answer takes a known CPU time. The
 * file `settings` has that time in milliseconds, and the mebibytes that it holds. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <netinet/in.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static char **words;
static double answer_ms;
char *volatile held;

static bool has(const char *word)
{
    for (char **each = words; *each; each++)
        if (!strcmp(*each, word))
            return true;
    return false;
}

static double used_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

#define SPIN(ms)                                                                                   \
    for (double end_ms = used_ms() + (ms); used_ms() < end_ms;)                                    \
        for (volatile int step = 0; step < 20000;)                                                 \
    step++

static void start_up(void)
{
    SPIN(has("slow-start") ? 60 : 0);
}

static void *work(void *unused)
{
    SPIN(answer_ms);
    return unused;
}

static void answer(int client)
{
    pthread_t thread;
    if (!has("threads"))
        work(NULL);
    else if (!pthread_create(&thread, NULL, work, NULL))
        pthread_join(thread, NULL);
    dprintf(client, "HTTP/1.0 %d X\r\nContent-Length: 0\r\n\r\n", has("errors") ? 500 : 200);
}

int main(int argc, char **argv)
{
    FILE *settings = fopen("settings", "r");
    char line[64];
    if (argc < 2 || !settings || !fgets(line, sizeof line, settings))
        return 2;
    char *rest;
    answer_ms = strtod(line, &rest);
    size_t bytes = strtoul(rest, NULL, 10) << 20;
    held = malloc(bytes + 1);
    memset(held, 1, bytes);
    words = argv;
    signal(SIGPIPE, SIG_IGN);
    signal(SIGTERM, has("stubborn") ? SIG_IGN : SIG_DFL);
    signal(SIGCHLD, has("discards") ? SIG_IGN : SIG_DFL);
    start_up();

    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    address.sin_port = htons((uint16_t)strtol(argv[1], NULL, 10));
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){!has("no-reuse")}, sizeof(int));
    if (bind(listener, (struct sockaddr *)&address, sizeof address) || listen(listener, 64) ||
        (has("daemon") && daemon(1, 1))) {
        perror("spinning_server");
        return 1;
    }
    FILE *pids = getenv("PIDS") ? fopen(getenv("PIDS"), "a") : NULL;
    if (pids && fprintf(pids, "%d\n", getpid()))
        fclose(pids);
    for (int client; (client = accept(listener, NULL, NULL)) >= 0; close(client)) {
        char request[1024];
        if (read(client, request, sizeof request) <= 0)
            continue;
        if (!has("forks")) {
            answer(client);
        } else if (fork()) {
            wait(NULL);
        } else {
            answer(client);
            _exit(0);
        }
        if (has("dies"))
            abort();
    }
    return 1;
}
