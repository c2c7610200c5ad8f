#include <stdlib.h>

#include "adapters/symbols/symbols.h"
#include "adapters/symbols/unwind_step.h"
#include "tests/unit/support/unit.h"

enum { FP = 11, SP = 13, LR = 14, PC = 15 };
enum { STACK = 0x8000, STACK_WORDS = 400, IN_LINK_REGISTER = 0x7770 };

TEST(names_are_demangled)
{
    static const char *const names[][2] = {
        {"_ZN4shop4TillIlE4spinEv", "shop::Till<long>::spin"},
        {"_Z5parsePKc.isra.0", "parse"},
        {"_ZN4spin4shop4spin17h0123456789abcdefE", "spin::shop::spin"},
        {"_ZN4spin4shop4spin17h0123456789abcdefE.llvm.1234", "spin::shop::spin"},
        {"_ZN4core3ptr25drop_in_place$LT$a..B$GT$17h0123456789abcdefE",
         "core::ptr::drop_in_place<a::B>"},
        {"_RNvNtCs1234_4spin4shop4spin", "spin::shop::spin"},
        {"_D4spin5countFPmZv", "spin.count(ulong*)"},
        {"_D4spin5countFPmZv.part.0", "spin.count(ulong*)"},
        {"_Dmain", "D main"},
        {"parse.cold", "parse.cold"},
        {"i", "i"},
        {"_Z", "_Z"},
        {"_DYNAMIC", "_DYNAMIC"},
        {"", ""},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        AUTO_FREE char *plain = symbol_demangle(names[i][0]);
        assert_string_equal(plain, names[i][1]);
    }
}

static void assert_place(struct address_space *space, uint64_t address, const char *module,
                         uint64_t offset)
{
    struct place place = address_space_place(space, address);
    assert_string_equal(place.module ? place.module->name : "", module);
    assert_int_equal(place.address, offset);
}

TEST(a_mapping_hides_only_what_it_overlaps)
{
    struct symbols *symbols = symbols_new();
    struct address_space *parent = address_space_new(symbols);
    address_space_map_listed(parent, "1000-5000 r-xp 00002000 08:01 7   /gone/my lib.so\r\n"
                                     "5000-6000 rw-p 00000000 08:01 7   /gone/data\n"
                                     "6000-7000 rwxp 00000000 00:00 0\n"
                                     "not a mapping\n7000-\n");
    struct address_space *child = address_space_copy(parent);
    address_space_map(child, 0x2000, 0x3000, 0, "/gone/later");
    assert_place(child, 0x1fff, "my lib.so", 0x2fff);
    assert_place(child, 0x2000, "later", 0);
    assert_place(child, 0x3000, "my lib.so", 0x4000);
    assert_place(parent, 0x2000, "my lib.so", 0x3000);
    assert_place(parent, 0x5000, "", 0x5000);
    assert_place(parent, 0x6000, "[anonymous]", 0);
    address_space_free(child);
    address_space_free(parent);
    symbols_free(symbols);
}

/* A file of these words, and a stack whose every word holds its own position. */
struct arm_case {
    uint32_t words[6];
    uint64_t address;
    enum step step;
    uint64_t popped_words;
    uint64_t return_address;
};

static void check_arm(const struct arm_case *expected, bool by_index)
{
    uint32_t positions[STACK_WORDS];
    for (uint32_t i = 0; i < STACK_WORDS; i++)
        positions[i] = i;
    struct stack_copy stack = {STACK, (const void *)positions, sizeof positions};
    struct module module = {.image = (const void *)expected->words,
                            .segments = &(struct segment){.size = sizeof expected->words},
                            .segment_count = 1,
                            .arm_index = {.size = 8},
                            .symbols = {&(struct symbol){.end = sizeof expected->words}, 1}};
    struct place place = {&module, expected->address};
    uint64_t r[16] = {[FP] = STACK + 40, [SP] = STACK, [LR] = IN_LINK_REGISTER};
    enum step step = by_index ? unwind_by_arm_index(place, &stack, r)
                              : unwind_by_arm_prologue(place, false, &stack, r);
    assert_int_equal(step, expected->step);
    if (step == STEP_CALLER || step == STEP_GUESSED) {
        assert_int_equal(r[SP], STACK + 4 * expected->popped_words);
        assert_int_equal(r[PC], expected->return_address);
    }
}

TEST(arm_tables_are_followed)
{
    static const struct arm_case cases[] = {
        {{0, 0x80b0b0b0}, 0, STEP_CALLER, 0, IN_LINK_REGISTER},
        {{0, 0x8002a9b0}, 0, STEP_CALLER, 6, 5},                  /* 3 words; r4, r5, lr */
        {{0, 0x80b108a8}, 0, STEP_CALLER, 3, 2},                  /* r3; r4, lr */
        {{0, 0x80c981a8}, 0, STEP_CALLER, 6, 5},                  /* d8, d9; r4, lr */
        {{0, 0x80b201a8}, 0, STEP_CALLER, 132, 131},              /* 520 bytes; r4, lr */
        {{0, 4, 0x81019b40, 0x8480b0b0}, 0, STEP_CALLER, 11, 10}, /* from fp; back 4; fp, lr */
        {{0, 4, 0x100, 0x00d0a8b0}, 0, STEP_CALLER, 4, 3},        /* C++: d8; r4, lr */
        {{0, 1}, 0, STEP_NO_RULES, 0, 0},
        {{8, 0x80a8b0b0}, 4, STEP_NO_RULES, 0, 0}, /* before the first function */
        {{0, 0x808000b0}, 0, STEP_LOST, 0, 0},     /* it refuses */
        {{0, 0x80b27fa8}, 0, STEP_CALLER, 258, 257},
        {{0, 4, 0x8101b2ff, 0x01a8b0b0, 0}, 0, STEP_CALLER, 386, 385},
        {{0, 4, 0x8101b2ff, 0x02a8b0b0, 0}, 0, STEP_LOST, 0, 0}, /* past the copy */
    };
    FOR_EACH (each, cases, COUNT_OF(cases))
        check_arm(each, true);
}

#define PUSH_R4_LR 0xe92d4010
#define PUSH_FP_LR 0xe92d4800
#define PUSH_LR 0xe52de004
#define VPUSH_D8 0xed2d8b02
#define RESERVE_8 0xe24dd008
#define RESERVE_1024 0xe24ddb01
#define SET_FP 0xe28db004
#define CALL 0xeb000000

TEST(arm_prologues_are_followed_as_far_as_they_have_run)
{
    static const struct arm_case cases[] = {
        {{PUSH_R4_LR, RESERVE_8}, 0, STEP_GUESSED, 0, IN_LINK_REGISTER},
        {{PUSH_R4_LR, RESERVE_8}, 4, STEP_GUESSED, 2, 1},
        {{PUSH_R4_LR, RESERVE_8}, 8, STEP_GUESSED, 4, 3},
        {{PUSH_LR, VPUSH_D8, RESERVE_1024}, 12, STEP_GUESSED, 259, 258},
        {{PUSH_FP_LR, SET_FP, RESERVE_8}, 12, STEP_GUESSED, 11, 10},
        {{PUSH_R4_LR, CALL, RESERVE_8}, 12, STEP_GUESSED, 2, 1},
        {{PUSH_LR, RESERVE_1024, RESERVE_1024}, 12, STEP_LOST, 0, 0},
    };
    FOR_EACH (each, cases, COUNT_OF(cases))
        check_arm(each, false);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_are_demangled),
        cmocka_unit_test(a_mapping_hides_only_what_it_overlaps),
        cmocka_unit_test(arm_tables_are_followed),
        cmocka_unit_test(arm_prologues_are_followed_as_far_as_they_have_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
