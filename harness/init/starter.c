#include "harness/init/starter.h"

#include <string.h>

enum { COMMENT_WIDTH = 100, MOST_ALTERNATIVES = 5 };

#define ARGUMENTS_ADVICE "its arguments, or `< FILE`, or nothing if it needs none"
#define TIMED_ADVICE                                                                               \
    "arguments that fix the amount of work, or nothing if that is fixed. It times itself, and a "  \
    "program that runs for a set time takes as long however slow the code is"
#define INCIDENTAL_ADVICE                                                                          \
    "its arguments, or nothing if it needs none. If it is only a demonstration, name a program "   \
    "that does real work"
#define DETACHED_ADVICE                                                                            \
    "Replace " CONFIG_BLANK " with a step that gives the benchmarks the revision's own code, or "  \
    "remove it if they have that. Their files name no folder above theirs, so they may measure a " \
    "released or installed copy."

/* Patterns for a source in any language. */
#define USES_HARNESS                                                                               \
    "\\b(?:nanobench|picobench|ubench|celero|hayai|divan|pyperf|timeit|tinybench|mitata|benny|"    \
    "openjdk\\.jmh|testing\\.Benchmark)\\b|^\\h*+BENCHMARK\\w*\\h*\\("
#define READS_CLOCK                                                                                \
    "\\b(?:clock|clock_gettime|gettimeofday|time|_*rdtsc|(?:perf_counter|process_time|monotonic)"  \
    "(?:_ns)?|nanoTime|currentTimeMillis|hrtime(?:\\.bigint)?)\\h*\\(|(?:::|\\.)[nN]ow\\h*\\("

static bool is_printable(const char *text)
{
    return pattern_matches(text, "(*UTF)\\A[^\\p{C}\\p{Zl}\\p{Zp}]*\\z");
}

const char *starter_scalar(struct plan *plan, const char *value)
{
    if (!is_printable(value))
        return CONFIG_BLANK;
    if (pattern_matches(
            value, "\\A(?!(?i:null|true|false|yes|no|on|off)\\z|[\\d.]+\\z|.*(?:: | #|[: ]\\z))"
                   "(?:[\\w./$<]|-\\w)"))
        return value;
    return plan_format(plan, "'%s'", plan_replace(plan, value, "'", "''"));
}

static void write_comment(struct text *yaml, const char *indent, const char *comment)
{
    size_t room = COMMENT_WIDTH - strlen(indent) - strlen("# ");
    for (const char *rest = is_printable(comment) ? comment : ""; *rest;
         rest += strspn(rest, " ")) {
        const char *space = strlen(rest) > room ? memrchr(rest, ' ', room) : NULL;
        int length = (int)(space ? (size_t)(space - rest) : strlen(rest));
        text_printf(yaml, "%s# %.*s\n", indent, length, rest);
        rest += length;
    }
}

static bool is_suite(const struct candidate *candidate)
{
    return candidate->source && (candidate->harness || candidate->results);
}

static bool is_for_measuring(const struct candidate *program)
{
    return pattern_matches(program->source, BENCHMARK_PATH) ||
           pattern_matches(program->name, BENCHMARK_PATH);
}

/* All suites are equal. Below them, what was written to be measured leads, and then the product. */
static int rank(const struct survey *survey, const struct candidate *candidate)
{
    if (!candidate->source)
        return 0;
    int near = string_starts_with(candidate->source, survey->focus) ? 32 : 0;
    if (is_suite(candidate))
        return near + 16;
    if (is_for_measuring(candidate))
        return near + 8;
    if (pattern_matches(candidate->source, AUXILIARY_PATH))
        return near + 1;
    return near + 2 + 2 * candidate->is_default + string_equal(candidate->name, survey->plan.name);
}

/* What the user must settle, or NULL. Run bare, a program may print its usage, read nothing or run
 * for a set time, and each of those would pass. */
static const char *doubt_about(const struct plan *plan, const struct candidate *program)
{
    AUTO(string_list) sources = {0};
    AUTO(string_list) own = {0};
    pattern_filter(&plan->files, plan->kind->sources, &sources);
    bool measures = is_for_measuring(program);
    if (measures)
        pattern_filter(&sources, BENCHMARK_PATH, &own);
    else if (pattern_matches(program->source, AUXILIARY_PATH))
        return ARGUMENTS_ADVICE;
    if (!own.count)
        pattern_filter(
            &sources, "\\A(?!(?:tests?|docs?|examples?|(?:.*/)?src/test)/|setup\\.py|.*_test\\.go)",
            &own);
    if (plan_any_mentions(plan, &own, measures ? USES_HARNESS "|" READS_CLOCK : USES_HARNESS))
        return TIMED_ADVICE;
    if (!own.count || plan_any_mentions(plan, &own, plan->kind->input))
        return ARGUMENTS_ADVICE;
    return program->may_be_demo && !program->is_default && !measures && own.count > 1
               ? INCIDENTAL_ADVICE
               : NULL;
}

/* Benchmarks that are a project of their own may get the product from a registry. Maven's path to a
 * parent brings no code. */
static bool is_detached(const struct plan *plan)
{
    if (!pattern_matches(plan->folder,
                         "(?i)(?:\\A|[/_-])(?:(?:micro)?bench(?:es|marks?)?|perf|jmh)/\\z"))
        return false;
    AUTO_FREE char *paths = alloc_format("%s|(?:\\A|/)(?:%s)\\z", plan->kind->sources,
                                         string_or_empty(plan->kind->manifest));
    AUTO(string_list) found = {0};
    plan_grep(plan, paths, "(?<![.\\w]|relativePath>|\\.\\./)\\.\\.(?:[/\"')]|$)", &found);
    return !found.count;
}

struct choice {
    struct candidate **items;
    size_t count;
};

static void choice_release(struct choice *choice)
{
    free(choice->items);
}

/* Every suite, or else one program. */
static void choose(struct survey *survey, struct choice *choice)
{
    struct plan *plan = &survey->plan;
    int best = 0;
    FOR_EACH (candidate, plan->candidates, plan->candidate_count) {
        int own = rank(survey, candidate);
        if (own > best)
            choice->count = 0;
        best = own > best ? own : best;
        if (own == best)
            choice->items[choice->count++] = candidate;
    }
    struct candidate *first = choice->items[0];
    if (is_suite(first) || first->advice)
        return;
    first->advice = doubt_about(plan, first);
    if (!first->advice && choice->count > 1)
        first->advice = ARGUMENTS_ADVICE;
    if (first->advice)
        first->command = plan_format(plan, "%s " CONFIG_BLANK, first->command);
    choice->count = 1;
}

static void write_build(struct plan *plan, const struct choice *choice, struct starter *starter)
{
    struct text *yaml = &starter->yaml;
    bool detached = is_detached(plan);
    AUTO(string_list) steps = {0};
    string_list_extend(&steps, &plan->build);
    FOR_EACH (chosen, choice->items, choice->count)
        FOR_EACH (step, (*chosen)->build.items, (*chosen)->build.count)
            if (!string_list_contains(&steps, *step))
                string_list_add(&steps, *step);
    if (steps.count || detached || !plan->kind) {
        text_append(yaml, "\n# Runs once for each revision, from its root.\n");
        write_comment(yaml, "", string_or_empty(plan->build_remark));
        text_append(yaml, steps.count || detached ? "build:\n" : "# build: ./build.sh\n");
    }
    if (detached) {
        write_comment(yaml, "  ", DETACHED_ADVICE);
        text_append(yaml, "  - " CONFIG_BLANK "\n");
        text_append_item(&starter->blanks, "\n", DETACHED_ADVICE);
    }
    const char *enter =
        *plan->folder
            ? plan_format(plan, "cd %s && ",
                          plan_word(plan, "%.*s", (int)strlen(plan->folder) - 1, plan->folder))
            : "";
    FOR_EACH (step, steps.items, steps.count)
        text_printf(yaml, "  - %s\n",
                    starter_scalar(plan, plan_format(plan, "%s%s", enter, *step)));
    text_append(yaml, !plan->env.count ? "" : steps.count ? "env:\n" : "\nenv:\n");
    FOR_EACH (variable, plan->env.items, plan->env.count) {
        int length = (int)strcspn(*variable, "=");
        text_printf(yaml, "  %.*s: %s\n", length, *variable,
                    starter_scalar(plan, *variable + length + 1));
    }
}

/* Names go into file names, globs and tables, so they are kept plain. */
static const char *plain_name(struct plan *plan, const char *name)
{
    const char *core = plan_find(plan, name, "(\\w.{0,63})");
    return core ? plan_replace(plan, core, "[^\\w.+-]+", "-") : "benchmarks";
}

static void write_benchmark(struct plan *plan, const struct candidate *chosen,
                            struct string_list *names, struct starter *starter)
{
    struct text *yaml = &starter->yaml;
    const char *name = plain_name(plan, chosen->name);
    for (int i = 2; string_list_contains(names, name); i++)
        name = plan_format(plan, "%s-%d", plain_name(plan, chosen->name), i);
    string_list_add(names, name);
    text_printf(yaml, "  - name: %s\n", starter_scalar(plan, name));
    if (chosen->advice) {
        const char *advice = plan_format(plan, "Replace " CONFIG_BLANK " with %s.", chosen->advice);
        write_comment(yaml, "    ", advice);
        text_append_item(&starter->blanks, "\n", advice);
    }
    if (!chosen->harness && !chosen->results)
        write_comment(yaml, "    ",
                      "It should be busy for 0.1 s or more: shorter runs are mostly noise.");
    text_printf(yaml, "    command: %s\n", starter_scalar(plan, chosen->command));
    const char *cwd = plan_format(plan, "%s%s", plan->folder, string_or_empty(chosen->cwd));
    if (*cwd)
        text_printf(yaml, "    cwd: %s\n",
                    starter_scalar(plan, plan_replace(plan, cwd, "/\\z", "")));
    if (chosen->harness)
        text_printf(yaml, "    harness: %s\n", chosen->harness);
    else if (!chosen->results)
        text_append(yaml, "    timeout: 60s\n");
    else
        text_printf(yaml,
                    "    results: {format: %s%s%s}\n"
                    "    budget: 5m # the sides take turns, and each run is one sample\n",
                    chosen->results, chosen->results_file ? ", file: " : "",
                    string_or_empty(chosen->results_file));
}

static void write_alternatives(struct plan *plan, const struct candidate *chosen, struct text *yaml)
{
    AUTO(string_list) names = {0};
    FOR_EACH (other, plan->candidates, plan->candidate_count)
        if (other != chosen && other->source && !is_suite(other) && names.count < MOST_ALTERNATIVES)
            string_list_add(&names, plain_name(plan, other->name));
    AUTO_FREE char *list = string_list_join(&names, ", ");
    if (names.count)
        write_comment(yaml, "  ", plan_format(plan, "The project also has: %s.", list));
}

void starter_write(struct survey *survey, struct starter *starter)
{
    struct plan *plan = &survey->plan;
    struct text *yaml = &starter->yaml;
    AUTO(choice) choice = {.items =
                               alloc_zeroed(plan->candidate_count, sizeof(struct candidate *))};
    choose(survey, &choice);
    text_printf(
        yaml,
        "# `benchreg run` measures this checkout; `benchreg compare HEAD~1 HEAD` compares two "
        "commits.\nname: %s\n",
        starter_scalar(plan, plain_name(plan, plan->name)));
    write_build(plan, &choice, starter);
    text_append(yaml, "\nbenchmarks:\n");
    AUTO(string_list) names = {0};
    FOR_EACH (chosen, choice.items, choice.count)
        write_benchmark(plan, *chosen, &names, starter);
    write_alternatives(plan, choice.items[0], yaml);
    if (!is_suite(choice.items[0]))
        text_append(yaml, "  # For a server, `service` starts it and `command` puts load on it:\n"
                          "  #   service: ./server --port $PORT\n"
                          "  #   command: wrk --latency -t1 -c4 -d1s http://127.0.0.1:$PORT/\n");
    text_append(yaml, "\n# How much worse counts as a regression. These are the defaults.\n"
                      "# thresholds: {cpu_time: 1%, wall_time: 5%, max_rss: 5%}\n");
}

void starter_release(struct starter *starter)
{
    text_release(&starter->yaml);
    text_release(&starter->blanks);
}
