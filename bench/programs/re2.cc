#include <re2/re2.h>

#include "catalogue.h"
#include "driver.h"

static void prepare(void)
{
    write_catalogue();
}

static unsigned long work(void)
{
    static const RE2 pattern("year='(\\d+)'>\\w+ (\\d+)");
    re2::StringPiece rest(catalogue, static_cast<size_t>(catalogue_size));
    unsigned long sum = 0;
    for (unsigned year, volume; RE2::FindAndConsume(&rest, pattern, &year, &volume);)
        sum += year + volume;
    return sum;
}
