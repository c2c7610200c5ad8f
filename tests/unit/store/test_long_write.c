#include "tests/unit/support/unit.h"

#include <stdlib.h>

#include "adapters/store/long_write.h"

enum { PARTS = 3 };

struct job {
    struct store *store;
    struct store *other; /* a second connection, which sees only what is committed */
    bool bad_end;
    int rehearsals;
    int tries;
    int seen_meanwhile;
};

static int count_stored(struct store *store)
{
    int count = 0;
    for (int part = 0; part < PARTS; part++) {
        struct error err;
        AUTO_FREE char *name = alloc_format("part %d", part);
        AUTO_FREE char *value = NULL;
        assert_true(store_get_setting(store, name, &value, &err));
        count += value != NULL;
    }
    return count;
}

static bool work(void *context, bool rehearsal, struct error *err)
{
    struct job *job = context;
    job->rehearsals += rehearsal;
    job->tries += !rehearsal;
    assert_true(store_in_transaction(job->store) != rehearsal);
    for (int part = 0; part < PARTS; part++) {
        AUTO_FREE char *name = alloc_format("part %d", part);
        if ((!rehearsal && !store_set_setting(job->store, name, "", err)) ||
            !store_make_way(job->store, err))
            return false;
    }
    job->seen_meanwhile = count_stored(job->other);
    return !job->bad_end || error_set(err, "bad input");
}

static struct job attempt(const char *path, double longest_s, bool rehearses_first, bool bad_end)
{
    struct error err;
    struct job job = {.store = store_open(path, STORE_WRITE, &err), .bad_end = bad_end};
    job.other = store_open(path, STORE_READ, &err);
    struct long_write write = {work, &job, .longest_s = longest_s,
                               .rehearses_first = rehearses_first};
    assert_true(store_write_long(job.store, &write, &err) != bad_end);
    assert_false(write.partly_done);
    assert_int_equal(count_stored(job.other), bad_end ? 0 : PARTS);
    store_close(job.store);
    store_close(job.other);
    return job;
}

TEST(a_quick_write_is_one_transaction)
{
    struct job job = attempt("quick.db", 1e6, false, false);
    assert_int_equal(job.rehearsals, 0);
    assert_int_equal(job.seen_meanwhile, 0);
}

TEST(a_slow_write_lets_go_between_its_parts)
{
    struct job job = attempt("slow.db", 0, false, false);
    assert_int_equal(job.rehearsals, 1);
    assert_int_equal(job.seen_meanwhile, PARTS);
}

TEST(a_write_that_is_rehearsed_first_is_never_done_twice)
{
    assert_int_equal(attempt("rehearsed-quick.db", 1e6, true, false).seen_meanwhile, 0);
    struct job job = attempt("rehearsed-slow.db", 0, true, false);
    assert_int_equal(job.tries, 1);
    assert_int_equal(job.seen_meanwhile, PARTS);
}

TEST(bad_input_stores_nothing_however_long_it_is)
{
    attempt("quick-bad.db", 1e6, false, true);
    attempt("rehearsed-bad.db", 0, true, true);
    attempt("slow-bad.db", 0, false, true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_quick_write_is_one_transaction),
        cmocka_unit_test(a_slow_write_lets_go_between_its_parts),
        cmocka_unit_test(a_write_that_is_rehearsed_first_is_never_done_twice),
        cmocka_unit_test(bad_input_stores_nothing_however_long_it_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
