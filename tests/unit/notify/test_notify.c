#include "tests/unit/support/unit.h"

#include <stdlib.h>

#include "harness/judge/notification_dedup.h"
#include "harness/notify/dispatch.h"
#include "harness/report/notify/chat.h"

/* One timing, from `base` to `head`, known to within a point either way. */
static struct result timing(enum result_kind kind, const char *metric, double base, double head)
{
    struct result result = {.kind = kind};
    runs_take(&result.runs, &(struct run){.role = kind == RESULT_RUN ? ROLE_SINGLE : ROLE_HEAD,
                                          .suite = alloc_string("suite"),
                                          .machine = {.name = alloc_string("board")}});
    struct comparison *comparison = comparisons_add(&result.comparisons, "parse", metric, "s");
    comparison->basis = kind == RESULT_RUN ? BASIS_HISTORY : BASIS_TANDEM;
    comparison->gated = comparison->decides = true;
    comparison->base = base;
    comparison->head = head;
    comparison->change = head / base - 1;
    comparison->low = comparison->change - 0.01;
    comparison->high = comparison->change + 0.01;
    comparison->threshold = 0.01;
    comparison->verdict = comparison->low > 0    ? VERDICT_REGRESSION
                          : comparison->high < 0 ? VERDICT_IMPROVEMENT
                                                 : VERDICT_UNCHANGED;
    return result;
}

/* A commit is a letter, and a history is its letters, the newest last. No base: against history. */
static size_t news_at(struct announcements *told, const char *base_history, const char *history,
                      double base, double head)
{
    AUTO(result) result =
        timing(*base_history ? RESULT_COMPARE : RESULT_RUN, "cpu_time", base, head);
    AUTO(history_position) position = {.commit = history + strlen(history) - 1, .machine = "board"};
    FOR_EACH (letter, history, strlen(history))
        string_list_add_owned(&position.behind_head, alloc_substring(letter, 1));
    FOR_EACH (letter, base_history, strlen(base_history))
        string_list_add_owned(&position.behind_base, alloc_substring(letter, 1));
    return dedup_update(told, &result, false, &position);
}

TEST(a_step_is_known_again_when_the_machine_runs_at_another_speed)
{
    AUTO(announcements) told = {0};
    assert_int_equal(news_at(&told, "a", "ab", 100, 105), 1);
    assert_int_equal(news_at(&told, "a", "abc", 130, 138), 0);
    assert_int_equal(news_at(&told, "a", "abcd", 80, 83), 0);
    assert_int_equal(news_at(&told, "a", "abcde", 80, 90), 1);
}

TEST(a_second_step_of_the_same_size_is_news_even_with_the_same_values)
{
    AUTO(announcements) told = {0};
    assert_int_equal(news_at(&told, "a", "ab", 100, 105), 1);
    assert_int_equal(news_at(&told, "ab", "abc", 100, 105), 1);
    assert_int_equal(news_at(&told, "ab", "abc", 100, 106), 0);
}

TEST(history_that_lags_behind_a_step_does_not_announce_it_again)
{
    AUTO(announcements) told = {0};
    assert_int_equal(news_at(&told, "", "ab", 100, 120), 1);
    assert_int_equal(news_at(&told, "", "abc", 101, 122), 0);
    assert_int_equal(news_at(&told, "", "abcd", 120, 120), 0);
    assert_int_equal(news_at(&told, "", "abcde", 103, 121), 0);
    assert_int_equal(news_at(&told, "", "abcdef", 120, 144), 1);
}

TEST(measuring_an_earlier_commit_or_another_branch_undoes_nothing)
{
    AUTO(announcements) told = {0};
    assert_int_equal(news_at(&told, "a", "abc", 100, 105), 1);
    assert_int_equal(news_at(&told, "a", "ab", 100, 100), 0);
    assert_int_equal(news_at(&told, "a", "ax", 100, 100), 0);
    assert_int_equal(news_at(&told, "a", "abcd", 100, 105), 0);
}

static void ignore(struct observer *observer, enum note_level level, const char *message)
{
    (void)observer, (void)level, (void)message;
}

/* Files a step at each commit, by two metrics in turn, and gives the outbox. Nothing is sent. */
static struct messages trace(const char *database, const char *const *commits, size_t count)
{
    struct error err;
    struct observer quiet = {.note = ignore};
    struct notifier notifier = {.store = store_open(database, STORE_WRITE, &err),
                                .observer = &quiet};
    assert_true(webhooks_list(&(struct config){0}, "http://127.0.0.1:1/", NULL, &quiet,
                              &notifier.webhooks, &err));
    for (size_t i = 0; i < count; i++) {
        AUTO(result) result = timing(RESULT_COMPARE, i % 2 ? "wall_time" : "cpu_time", 100, 110);
        struct notice notice = {.result = &result, .commit = commits[i]};
        assert_true(dispatch_notice(&notifier, notice, &err));
    }
    struct messages messages = {0};
    assert_true(outbox_list(notifier.store, &messages, &err));
    FOR_EACH (message, messages.items, messages.count)
        assert_true(outbox_remove(notifier.store, message->id, true, &err));
    store_close(notifier.store);
    webhooks_release(&notifier.webhooks);
    return messages;
}

TEST(a_traced_step_is_filed_once_under_an_id_that_any_database_gives_it)
{
    static const char *const commits[] = {"aa", "aa", "bb", "aa"};
    AUTO(messages) first = trace("one.db", commits, 4);
    AUTO(messages) later = trace("one.db", commits, 4);
    AUTO(messages) elsewhere = trace("two.db", commits + 2, 2);
    assert_int_equal(first.count, 2);
    assert_int_equal(later.count, 0);
    assert_string_not_equal(first.items[0].id, first.items[1].id);
    assert_string_equal(first.items[0].id, elsewhere.items[1].id);
}

TEST(a_culprit_is_named_and_a_range_is_not_called_one)
{
    AUTO(result) result = timing(RESULT_COMPARE, "cpu_time", 100, 110);
    struct notice notice = {&result, "now", .commit = "0123456789abcdef", .subject = "@all `x`"};
    AUTO(text) blamed = {0};
    chat_write_mattermost(&notice, &blamed);
    notice_write_json(&notice, &blamed);
    assert_contains(blamed.data, "Culprit: `0123456789`\\n`@\u200ball 'x'`");
    assert_contains(blamed.data, "\"culprit\":\"0123456789abcdef\"");
    notice.after = "fedc";
    AUTO(text) narrowed = {0};
    chat_write_mattermost(&notice, &narrowed);
    notice_write_json(&notice, &narrowed);
    assert_contains(narrowed.data, "Came in after `fedc` and no later than `0123456789`");
    assert_contains(narrowed.data, "\"culprit\":null,\"range\":[\"fedc\",\"0123456789abcdef\"]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_step_is_known_again_when_the_machine_runs_at_another_speed),
        cmocka_unit_test(a_second_step_of_the_same_size_is_news_even_with_the_same_values),
        cmocka_unit_test(history_that_lags_behind_a_step_does_not_announce_it_again),
        cmocka_unit_test(measuring_an_earlier_commit_or_another_branch_undoes_nothing),
        cmocka_unit_test(a_traced_step_is_filed_once_under_an_id_that_any_database_gives_it),
        cmocka_unit_test(a_culprit_is_named_and_a_range_is_not_called_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
