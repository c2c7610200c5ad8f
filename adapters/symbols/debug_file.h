/* Finds a stripped file's separate debug file on this machine. libdw's own search would also ask
 * the servers in $DEBUGINFOD_URLS. */
#pragma once

struct Elf;

/* An open descriptor and, in *found, a path to free; or -1. A file from another build is passed
 * over. */
int debug_file_open(struct Elf *stripped, const char *path, char **found);
