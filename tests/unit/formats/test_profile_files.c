/* No cut of a profile file passes for the whole, and no damage does worse than give an error. */
#include <stdio.h>
#include <stdlib.h>

#include "adapters/formats/profiles/llvm_text.h"
#include "adapters/formats/profiles/profile_file.h"
#include "adapters/os/files.h"
#include "core/profile/function_totals.h"
#include "stats/random.h"
#include "tests/unit/support/unit.h"

static const struct sample {
    const char *name;
    const char *record_end; /* where a cut leaves a whole, shorter file */
} samples[] = {
    {"parser.folded", "\n"}, {"primes.perf", "\n\n"},   {"mean-ticks.prof", NULL},
    {"mean-p.prof", NULL},   {"small-json.prof", NULL}, {"mean.hp", NULL},
};

enum { MOST_BYTES = 2500 };

static struct text load(const struct sample *sample)
{
    AUTO_FREE char *path =
        alloc_format("%s/tests/profiles/%s", getenv("BENCHREG_SOURCE"), sample->name);
    struct text content = {0};
    struct error err;
    assert_true(file_read(path, 1 << 20, &content, &err));
    return content;
}

static bool read_back(const struct text *content, struct profile *profile)
{
    struct error err;
    remove("profile"); /* overwriting would wait for the disk */
    assert_true(file_write("profile", content, &err));
    if (profile_read_file("profile", profile, &err))
        return true;
    assert_contains(err.message, "profile");
    return false;
}

static double cost_of(const struct profile *profile)
{
    AUTO(function_totals) totals = function_totals_of(profile, ALL_THREADS);
    return totals.cost;
}

static bool doubts_its_end(const struct profile *profile)
{
    FOR_EACH (caveat, profile->caveats.items, profile->caveats.count)
        if (strstr(caveat->message, "cut short"))
            return true;
    return false;
}

TEST(every_cut_is_refused_or_doubted)
{
    FOR_EACH (sample, samples, COUNT_OF(samples)) {
        AUTO(text) content = load(sample);
        AUTO(profile) whole = {0};
        assert_true(read_back(&content, &whole));
        assert_false(doubts_its_end(&whole));
        text_truncate(&content, MOST_BYTES);
        while (content.length) {
            text_truncate(&content, content.length - 1);
            AUTO(profile) cut = {0};
            if (!read_back(&content, &cut) || doubts_its_end(&cut) ||
                (sample->record_end && string_ends_with(content.data, sample->record_end)))
                continue;
            if (cost_of(&cut) != cost_of(&whole))
                fail_msg("%s passes when cut to %zu bytes", sample->name, content.length);
        }
    }
}

TEST(damage_gives_an_error_or_sane_costs)
{
    static const char bytes[] = " \t\n;:/()[]{}\"#-.0919eE";
    struct random random = {1};
    FOR_EACH (sample, samples, COUNT_OF(samples)) {
        for (int trial = 0; trial < 400; trial++) {
            AUTO(text) content = load(sample);
            for (uint64_t left = 1 + random_below(&random, 4); left > 0; left--)
                content.data[random_below(&random, content.length)] =
                    bytes[random_below(&random, sizeof bytes)];
            AUTO(profile) profile = {0};
            if (read_back(&content, &profile))
                assert_between(cost_of(&profile), 0, 1e30);
        }
    }
}

static void read_llvm(const char *string, struct profile *profile, struct llvm_totals *totals)
{
    AUTO(text) content = {0};
    text_append(&content, string);
    struct error err;
    assert_true(llvm_text_read(&content, false, profile, totals, &err));
}

TEST(llvm_names_lose_their_file_in_either_spelling)
{
    AUTO(profile) profile = {0};
    struct llvm_totals totals = {0};
    read_llvm("src/a.c:old\n# Func Hash:\n1\n2\n3\n40\n\n"
              "src/b.cc;_ZL3nowv\n1\n1\n5\n# Num Value Kinds:\n1\n0\n\n"
              "-[View draw:]\n1\n1\n0\n",
              &profile, &totals);
    assert_string_equal(profile.functions[0].name, "old");
    assert_string_equal(profile.functions[0].module, "a.c");
    assert_contains(profile.functions[1].name, "now");
    assert_string_equal(profile.functions[1].module, "b.cc");
    assert_string_equal(profile.functions[2].name, "-[View draw:]");
    assert_true(totals.calls == 8 && totals.blocks == 48 && totals.unreached == 1);
}

TEST(pgo_counters_are_calls_only_if_the_entry_is_first)
{
    AUTO(profile) edges = {0};
    AUTO(profile) entries = {0};
    read_llvm("# IR level\n:ir\nf\n1\n2\n3\n4\n", &edges, &(struct llvm_totals){0});
    read_llvm(":ir\n:entry_first\nf\n1\n2\n3\n4\n", &entries, &(struct llvm_totals){0});
    assert_true(!edges.counts_calls && edges.nodes[0].self == 7);
    assert_true(entries.counts_calls && entries.nodes[0].calls == 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_cut_is_refused_or_doubted),
        cmocka_unit_test(damage_gives_an_error_or_sane_costs),
        cmocka_unit_test(llvm_names_lose_their_file_in_either_spelling),
        cmocka_unit_test(pgo_counters_are_calls_only_if_the_entry_is_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
