/* The registers of the architecture that benchreg was built for, by their DWARF numbers. */
#pragma once

#include <stdint.h>

#define NO_REGISTER (-1)

#if defined(__x86_64__)
#define CAN_UNWIND 1
enum { REGISTER_FP = 6, REGISTER_SP = 7, REGISTER_PC = 16, REGISTER_COUNT = 17 };
#define REGISTER_LINK NO_REGISTER
#define CODE_ADDRESS_MASK UINT64_MAX
#elif defined(__aarch64__)
#define CAN_UNWIND 1
enum { REGISTER_FP = 29, REGISTER_SP = 31, REGISTER_PC = 32, REGISTER_COUNT = 33 };
#define REGISTER_LINK 30
#define CODE_ADDRESS_MASK (UINT64_MAX >> 16) /* the rest may be a pointer's signature */
#elif defined(__arm__)
#define CAN_UNWIND 1
enum { REGISTER_FP = 11, REGISTER_SP = 13, REGISTER_PC = 15, REGISTER_COUNT = 16 };
#define REGISTER_LINK 14
#define CODE_ADDRESS_MASK (UINT32_MAX - 1) /* the lowest bit means Thumb */
#else
#define CAN_UNWIND 0
enum { REGISTER_FP, REGISTER_SP, REGISTER_PC, REGISTER_COUNT };
#define REGISTER_LINK NO_REGISTER
#define CODE_ADDRESS_MASK UINT64_MAX
#endif

struct registers {
    uint64_t values[REGISTER_COUNT];
};
