#include "tests/unit/support/unit.h"

#include "adapters/link/offsets.h"

TEST(any_four_layouts_in_a_row_cover_a_cache_line)
{
    for (uint64_t modulus = 64; modulus <= 4096; modulus *= 2)
        for (uint64_t alignment = 1; alignment <= 16; alignment *= 2) {
            struct object object = {.alignments[GROUP_TEXT] = alignment};
            uint64_t offsets[12];
            for (size_t i = 0; i < COUNT_OF(offsets); i++) {
                struct padding own[GROUP_COUNT];
                struct padding paged[GROUP_COUNT];
                assert_true(offsets_choose(&object, "name", modulus, i, own));
                offsets_choose(&object, "name", 4096, i, paged);
                offsets[i] = own[GROUP_TEXT].size;
                assert_int_equal(own[GROUP_TEXT].alignment, modulus);
                assert_int_equal(own[GROUP_DATA].alignment, 0);
                assert_int_equal(offsets[i] % alignment, 0);
                assert_int_equal(offsets[i] % modulus, paged[GROUP_TEXT].size % modulus);
                if (i)
                    assert_int_equal(offsets[i] / 16 % 4, (offsets[i - 1] / 16 + 1) % 4);
            }
        }
}

TEST(padding_stays_modest)
{
    assert_int_equal(offsets_modulus(128, 100000), 4096);
    assert_int_equal(offsets_modulus(500, 1 << 20), 1024);
    assert_int_equal(offsets_modulus(500, 10 << 20), 4096);
    assert_int_equal(offsets_modulus(100000, 1 << 20), 64);
}

TEST(a_name_loses_what_differs_between_builds)
{
    static const struct {
        char *source;
        const char *file;
        const char *name;
    } cases[] = {
        {"sha256.c", "ccAbCdEf.o", "sha256.c"},
        {NULL, "ccAbCdEf.o", ""},
        {NULL, "start-0a1b2c.o", ""},
        {NULL, "internationalization.o", "internationalization.o"},
        {"app.4dd80272b5a2d1fc-cgu.3", "app.o", "app.-cgu.3"},
    };
    FOR_EACH (example, cases, COUNT_OF(cases)) {
        AUTO_FREE char *name =
            offsets_stable_name(&(struct object){.source = example->source}, example->file);
        assert_string_equal(name, example->name);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_four_layouts_in_a_row_cover_a_cache_line),
        cmocka_unit_test(padding_stays_modest),
        cmocka_unit_test(a_name_loses_what_differs_between_builds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
