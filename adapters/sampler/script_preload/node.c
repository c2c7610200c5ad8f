/* V8 can list its code in perf's map file. The flags are given to V8 itself, since NODE_OPTIONS
 * refuses some of them, and is the user's. */
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "adapters/sampler/script_preload/script_preload.h"

WEAK int node_start(int argc, char **argv) __asm__("_ZN4node5StartEiPPc");
WEAK const char *v8_version(void) __asm__("_ZN2v82V810GetVersionEv");
WEAK void v8_set_flags(const char *flags) __asm__("_ZN2v82V818SetFlagsFromStringEPKc");

enum { FIRST_WITH_MAGLEV_INLINING = 11 };

/* V8 aborts if it cannot write the file, as when another user has left one of that name. */
static bool claim_map_file(void)
{
    char path[sizeof PERF_MAP_PATH_FORMAT + 16];
    snprintf(path, sizeof path, PERF_MAP_PATH_FORMAT, (unsigned)getpid());
    unlink(path);
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return fd >= 0 && close(fd) == 0;
}

__attribute__((constructor)) static void prepare_node(void)
{
    if (!node_start || !v8_version || !v8_set_flags || !script_folder() ||
        strchr(script_folder(), '%') || /* V8 would expand it */
        !record_send_alone((struct script_record){.runtime = RUNTIME_NODE}) || !claim_map_file())
        return;
    /* The map brings a log with it, in the current folder. Given /dev/null, V8 prints the log. */
    char log[PATH_MAX + sizeof "--logfile="];
    snprintf(log, sizeof log, "--logfile=%s/v8.log", script_folder());
    v8_set_flags(log);
    v8_set_flags("--perf-basic-prof --no-logfile-per-isolate --interpreted-frames-native-stack");
    /* The map knows nothing of inlining, which also differs from run to run. */
    v8_set_flags("--no-turbo-inlining");
    long major = 0; /* not by strtol, which a newer glibc renames */
    for (const char *at = v8_version(); *at >= '0' && *at <= '9'; at++)
        major = 10 * major + (*at - '0');
    if (major >= FIRST_WITH_MAGLEV_INLINING)
        v8_set_flags("--no-maglev-inlining");
}
