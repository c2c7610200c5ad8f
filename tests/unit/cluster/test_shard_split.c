#include "harness/cluster/shard_split.h"
#include "tests/unit/support/unit.h"

static void make_shard(struct config *config, const char *which)
{
    static const char yaml[] = "total_budget: 100s\n"
                               "benchmarks: [{name: 'b{n}', command: 'echo {n}',"
                               " params: {n: [1, 2, 3, 4, 5]}}]\n";
    struct error err;
    assert_true(config_parse(config, "suite.yaml", yaml, sizeof yaml - 1, &err));
    assert_true(shard_split(config, which, &err));
}

TEST(a_shard_gets_its_part_of_the_total_budget_and_the_whole_suites_size)
{
    AUTO(config) first = {0};
    AUTO(config) second = {0};
    make_shard(&first, "1/2");
    make_shard(&second, "2/2");
    assert_near(first.total_budget_s, 60, 1e-9);
    assert_near(second.total_budget_s, 40, 1e-9);
    assert_int_equal(config_suite_size(&second), 5);
    assert_string_equal(first.shard.digest, second.shard.digest);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_shard_gets_its_part_of_the_total_budget_and_the_whole_suites_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
