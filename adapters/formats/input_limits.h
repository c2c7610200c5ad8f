/* How much of another tool's file is read into memory. */
#pragma once

/* A pipe's size cannot be asked beforehand, so an endless one must be refused early. */
enum { INPUT_MOST_FILE_BYTES = 1 << 30, INPUT_MOST_PIPED_BYTES = 128 << 20 };
