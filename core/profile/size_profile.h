/* How a profile holds a file's bytes. Each byte is in it once.
 *
 * A root is a section, and every function's module is its section. The children of a section of
 * code or data are its symbols, and "[SECTION]" for what no symbol covers. A section that only
 * describes others, as debug information does, has its bytes as its own cost. */
#pragma once

#define SIZE_PADDING "[padding]"
#define CAVEAT_STRIPPED "stripped"
