#include <lz4.h>
#include <lz4hc.h>

#include "catalogue.h"
#include "driver.h"

static void prepare(void)
{
    write_catalogue();
}

static unsigned long work(void)
{
    static char packed[2 * sizeof catalogue];
    static char unpacked[sizeof catalogue];
    static LZ4_streamHC_t stream;
    int size = LZ4_compress_default(catalogue, packed, catalogue_size, sizeof packed);
    size = LZ4_decompress_safe(packed, unpacked, size, sizeof unpacked);
    return (unsigned long)LZ4_compress_HC_extStateHC(&stream, unpacked, packed, size, sizeof packed,
                                                     3);
}
