/* Comparing binaries without running them, which works for another machine's too. */
#include <stdio.h>

#include "adapters/code/code_diff.h"
#include "core/base/text.h"
#include "tests/unit/support/unit.h"

static const char PROGRAM[] =
    "volatile int sink, other;\n"
    "const int table[] = {1, 2, ENTRY, 4};\n"
    "void unused(void) { __asm__(\".rept \" GROWTH \"; nop; .endr\"); }\n"
    "__attribute__((noinline)) int up(int x) { return x + sink + other; }\n"
    "__attribute__((noinline)) int down(int x) { return x - table[sink]; }\n"
    "int (*const hooks[])(int) = {HOOKS};\n"
    "int puts(const char *);\n"
    "int main(void) { puts(\"text\"); VARIABLE = CALLEE(BOUND); return hooks[sink](1); }\n";

static void build(const char *compiler, const char *name, const char *change)
{
    FILE *source = fopen("p.c", "w");
    assert_non_null(source);
    fputs(PROGRAM, source);
    fclose(source);
    AUTO_FREE char *command =
        alloc_format("%s -O2 -w -o %s p.c -DENTRY=3 -DGROWTH='\"%d\"' -DHOOKS=up,down "
                     "-DVARIABLE=sink -DCALLEE=up -DBOUND=7 %s",
                     compiler, name, string_equal(name, "base") ? 16 : 2000, change);
    assert_int_equal(system(command), 0);
}

/* The head's unused function is longer, so all else moves. The base has a trap in what differs. */
static struct code_diff diff_after(const char *compiler, const char *change)
{
    build(compiler, "head", change);
    AUTO(mapping) base = {0};
    AUTO(mapping) head = {0};
    assert_true(mapping_init(&base, "base") && mapping_init(&head, "head"));
    struct code_diff diff;
    code_diff_init(&diff, &base, &head);
    code_diff_search(&diff, &base, &head);
    assert_true(diff.moved && !diff.identical);
    return diff;
}

static void check_changes(const char *compiler)
{
    static const char *const in_code[] = {"-DBOUND=8", "-DCALLEE=down", "-DVARIABLE=other"};
    static const char *const in_data[] = {"-DENTRY=5", "-DHOOKS=down,up",
                                          "-Wl,-dynamic-linker,/another/loader.so"};
    build(compiler, "base", "");
    AUTO(code_diff) harmless = diff_after(compiler, "");
    assert_null(harmless.doubt);
    assert_int_equal(harmless.traps[0].count, 0);
    assert_int_equal(harmless.traps[1].count, 2000 - 16);
    FOR_EACH (change, in_code, COUNT_OF(in_code)) {
        AUTO(code_diff) diff = diff_after(compiler, *change);
        assert_true(diff.traps[0].count && diff.traps[0].items->decisive);
    }
    FOR_EACH (change, in_data, COUNT_OF(in_data)) {
        AUTO(code_diff) diff = diff_after(compiler, *change);
        assert_non_null(diff.doubt);
    }
}

TEST(code_for_64_bit_arm_is_compared)
{
    if (system("command -v aarch64-linux-gnu-gcc >/dev/null") != 0) {
        print_message("there is no cross compiler\n");
        skip();
    }
    check_changes("aarch64-linux-gnu-gcc -s");
}

TEST(code_for_this_machine_is_compared)
{
    if (sizeof(void *) != 8) {
        print_message("only 64-bit code is compared\n");
        skip();
    }
    check_changes("cc -Wl,-z,pack-relative-relocs");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(code_for_64_bit_arm_is_compared),
        cmocka_unit_test(code_for_this_machine_is_compared),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
