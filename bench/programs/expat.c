#include <expat.h>

#include "catalogue.h"
#include "driver.h"

static void prepare(void)
{
    write_catalogue();
}

static unsigned long work(void)
{
    XML_Parser parser = XML_ParserCreate(NULL);
    XML_SetHashSalt(parser, 7);
    unsigned long parsed = XML_Parse(parser, catalogue, catalogue_size, 1) == XML_STATUS_OK;
    XML_ParserFree(parser);
    return parsed;
}
