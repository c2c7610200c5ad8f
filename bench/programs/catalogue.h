/* A small XML document, for the programs that need some text. */
#pragma once

#include <stdio.h>

static char catalogue[1 << 16];
static int catalogue_size;

static void write_catalogue(void)
{
    char *end = catalogue + sprintf(catalogue, "<shop>");
    for (unsigned i = 1; i <= 400; i++)
        end += sprintf(end, "<book code='%x' year='%u'>Volume %u of %u &amp; more</book>\n",
                       i * 2654435761U, 1900 + i % 120, i % 17, i * i % 1009);
    end += sprintf(end, "</shop>");
    catalogue_size = (int)(end - catalogue);
}
