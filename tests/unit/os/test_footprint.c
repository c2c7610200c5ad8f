#include "tests/unit/support/unit.h"

#include "adapters/os/footprint.h"
#include "core/base/text.h"

TEST(what_one_writes_and_the_other_uses_is_a_conflict)
{
    static const struct {
        const char *written;
        const char *used;
        enum touch touch;
        bool conflict;
    } cases[] = {
        {"/d/f", "/d/f", TOUCH_WRITE, true},       {"/d/f", "/d/f", TOUCH_READ, true},
        {"/d/f", "/d", TOUCH_LIST, true},          {"/d", "/d/e/f", TOUCH_READ, true},
        {"port 80", "port 80", TOUCH_WRITE, true}, {"port 80", "port 8080", TOUCH_WRITE, false},
        {"/d/f", "/d/g", TOUCH_WRITE, false},      {"/d/f", "/d/f2", TOUCH_READ, false},
        {"/d/f", "/d", TOUCH_READ, false},         {"/d/e/f", "/d", TOUCH_LIST, false},
    };
    FOR_EACH (example, cases, COUNT_OF(cases)) {
        AUTO(footprint) writer = {0};
        AUTO(footprint) other = {0};
        footprint_add(&writer, TOUCH_READ, "/lib/libc.so");
        footprint_add(&other, TOUCH_READ, "/lib/libc.so");
        footprint_add(&writer, TOUCH_WRITE, example->written);
        footprint_add(&other, example->touch, example->used);
        footprint_sort(&writer);
        footprint_sort(&other);
        const char *expected = example->conflict ? example->written : NULL;
        if (!string_equal(footprint_conflict(&writer, &other), expected) ||
            !string_equal(footprint_conflict(&other, &writer), expected))
            fail_msg("wrong for %s and %s", example->written, example->used);
    }
}

TEST(repeats_take_no_room_but_too_many_names_are_a_blind_spot)
{
    AUTO(footprint) footprint = {0};
    for (int i = 0; i < 300000; i++)
        footprint_add(&footprint, TOUCH_READ, "/same");
    assert_null(footprint.blind_spot);
    for (int i = 0; i < 300000; i++) {
        AUTO_FREE char *name = alloc_format("/%d", i);
        footprint_add(&footprint, TOUCH_READ, name);
    }
    assert_contains(footprint.blind_spot, "too many");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_one_writes_and_the_other_uses_is_a_conflict),
        cmocka_unit_test(repeats_take_no_room_but_too_many_names_are_a_blind_spot),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
