#include "adapters/os/digest.h"

#include <fcntl.h>
#include <nettle/base16.h>
#include <nettle/sha2.h>
#include <string.h>
#include <unistd.h>

#include "adapters/os/files.h"
#include "adapters/os/nettle_digest.h"

static char *finish(struct sha256_ctx *context)
{
    const size_t kept = 8;
    uint8_t bytes[SHA256_DIGEST_SIZE];
    WHOLE_DIGEST(sha256_digest, context, bytes);
    char *hex = alloc_zeroed(BASE16_ENCODE_LENGTH(kept) + 1, 1);
    base16_encode_update(hex, kept, bytes);
    return hex;
}

char *digest_strings(const struct string_list *strings)
{
    struct sha256_ctx context;
    sha256_init(&context);
    FOR_EACH (string, strings->items, strings->count)
        sha256_update(&context, strlen(*string) + 1, (const uint8_t *)*string);
    return finish(&context);
}

char *digest_file(const char *path)
{
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct sha256_ctx context;
    sha256_init(&context);
    uint8_t chunk[65536];
    ssize_t got = -1;
    while (fd >= 0 && (got = read(fd, chunk, sizeof chunk)) > 0)
        sha256_update(&context, (size_t)got, chunk);
    return got == 0 ? finish(&context) : NULL;
}
