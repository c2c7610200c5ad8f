/* What benchreg asks of the library that counts allocations. The counts go in a call table. */
#pragma once

#define HEAP_LIBRARY_NAME "benchreg-heap.so"
#define HEAP_TABLE_VARIABLE "BENCHREG_HEAP_TABLE"

/* Unset, only totals are kept. Else it says whose peak will be read by call stack. */
#define HEAP_STACKS_VARIABLE "BENCHREG_HEAP_STACKS"
#define HEAP_STACKS_OF_LARGEST "largest"
#define HEAP_STACKS_OF_ALL "all"

/* A stack's innermost frames are kept; fewer, once half the table is used. */
enum { HEAP_MOST_FRAMES = 128, HEAP_FEWER_FRAMES = 12 };

/* Of a process. */
enum { HEAP_OWN_MALLOC = 1, HEAP_OWN_NEW = 2 };
