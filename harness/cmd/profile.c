#include <limits.h>
#include <math.h>
#include <string.h>

#include "adapters/formats/input.h"
#include "adapters/formats/profiles/profile_file.h"
#include "adapters/formats/profiles/profile_format.h"
#include "adapters/os/files.h"
#include "core/profile/function_totals.h"
#include "core/profile/profile_rewrite.h"
#include "harness/cli/profile_flags.h"
#include "harness/cli/subcommand.h"
#include "harness/cmd/profile_source.h"
#include "harness/config/rename.h"
#include "harness/judge/profile_caveats.h"
#include "harness/judge/profile_diff.h"
#include "harness/report/profile/profile_view.h"

#define TITLE_LINE(title, format) "  " title "\n"

enum { MOST_SOURCE_BYTES = 64 << 20, MOST_SOURCE_LINE = 200, MOST_LIKELY_SAMPLES = 1000000 };

static bool check_view(const struct options *options, const struct profile_writer *writer,
                       struct error *err)
{
    static const struct {
        const char *flag;
        enum writer_ability ability;
    } views[] = {{"annotate", SHOWS_ANNOTATION},
                 {"diff", SHOWS_DIFFERENCE},
                 {"by-thread", SHOWS_THREADS},
                 {"limit", SHOWS_ROWS}};
    const char *chosen = NULL;
    FOR_EACH (view, views, COUNT_OF(views)) {
        if (!options_has(options, view->flag))
            continue;
        const char *name = view->flag;
        AUTO_FREE char *able = profile_writers_able(view->ability);
        if (!(writer->abilities & view->ability))
            return error_set(err, "--%s cannot be written as %s; use one of %s", name, writer->name,
                             able);
        if (chosen && view->ability != SHOWS_ROWS)
            return error_set(err, "--%s and --%s are different views; ask for one", chosen, name);
        chosen = name;
    }
    return options_has(options, "diff") || !options_has(options, "normalize") ||
           error_set(err, "--normalize scales the base of a difference; add --diff FILE");
}

/* The path comes from debug information, and could name a pipe or a device. */
static void read_source(const char *path, struct input *source)
{
    struct stat status;
    struct error ignored;
    input_release(source);
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && input_open(source, path, &ignored))
        input_read_all(source, MOST_SOURCE_BYTES, "", &ignored);
}

static char *line_of(const struct text *source, unsigned number)
{
    const char *line = number ? text_string(source) : NULL;
    for (; line && number > 1; number--)
        if ((line = strchr(line, '\n')))
            line++;
    if (!line)
        return NULL;
    line += strspn(line, " \t");
    size_t length = strcspn(line, "\r\n");
    char *copy = alloc_substring(line, length < MOST_SOURCE_LINE ? length : MOST_SOURCE_LINE);
    for (char *tab = copy; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    return copy;
}

static void add_sources(struct annotation *annotation, struct caveats *caveats)
{
    AUTO(input) source = {0};
    FOR_EACH (line, annotation->lines, annotation->line_count) {
        if (line == annotation->lines || !string_equal(line->file, line[-1].file))
            read_source(line->file, &source);
        if (source.text.length)
            line->source = line_of(&source.text, line->line);
        else
            caveats_add(caveats, CAVEAT_NO_SOURCE, "%s cannot be read", line->file);
    }
}

/* Folded stacks count either samples or their periods. Periods are in the thousands at least, so
 * the other side's total tells which. */
static const char *scale_bare(struct profile *bare, const struct profile *other)
{
    AUTO(function_totals) own = function_totals_of(bare, ALL_THREADS);
    AUTO(function_totals) others = function_totals_of(other, ALL_THREADS);
    double unit = profile_least_unit(other);
    double quantum = profile_quantum(other);
    bool periods = own.cost * sqrt(unit * quantum) > others.cost;
    profile_scale(bare, periods ? unit : quantum);
    if (!periods)
        return "samples";
    FOR_EACH (node, bare->nodes, bare->node_count)
        node->samples = (uint64_t)ceil(node->self / quantum);
    return unit < 1 ? "nanoseconds" : "counts";
}

/* Folded stacks have lost their unit, and are taken to have the other side's. */
static bool agree_on_unit(struct profile *base, struct profile *head, struct caveats *caveats,
                          struct error *err)
{
    if (string_equal(base->event, head->event) && string_equal(base->unit, head->unit))
        return true;
    struct profile *bare = string_equal(base->event, "samples") ? base : head;
    const struct profile *other = bare == base ? head : base;
    if (string_equal(bare->event, "samples")) {
        caveats_add(caveats, CAVEAT_UNLIKE_PROFILES,
                    "the %s has bare counts, which are taken to be %s of %s, as on the other side",
                    bare == base ? "base" : "head", scale_bare(bare, other), other->event);
        alloc_replace(&bare->event, alloc_string(other->event));
        alloc_replace(&bare->unit, alloc_string(other->unit));
        return true;
    }
    caveats_add(caveats, CAVEAT_UNLIKE_PROFILES, "the base has %s, and the head has %s",
                base->event, head->event);
    return string_equal(base->unit, head->unit) ||
           error_set(err, "the base's %s cannot be held against %s; profile both in one way",
                     base->event, head->event);
}

static bool find_difference(struct profile *base, struct profile *head, bool normalize,
                            struct explanation *explanation, struct error *err)
{
    if (!agree_on_unit(base, head, &explanation->caveats, err))
        return false;
    AUTO(function_totals) before = function_totals_of(base, ALL_THREADS);
    AUTO(function_totals) after = function_totals_of(head, ALL_THREADS);
    if (normalize && before.cost > 0)
        profile_scale(base, after.cost / before.cost);
    AUTO(round_costs) base_costs = {.profile = base};
    AUTO(round_costs) head_costs = {.profile = head};
    round_costs_add_round(&base_costs);
    round_costs_add_round(&head_costs);
    profile_diff(&base_costs, &head_costs, NULL, 1, explanation);
    caveats_of_both_profiles(base, head, &explanation->caveats);
    if (string_equal(head->event, "samples") && after.cost > MOST_LIKELY_SAMPLES)
        caveats_add(&explanation->caveats, CAVEAT_UNCONFIRMED,
                    "each count is taken for a sample; if they are periods, the noise is far "
                    "greater than is shown, so compare `perf script` text");
    if (before.samples || after.samples)
        caveats_add(&explanation->caveats, CAVEAT_UNCONFIRMED,
                    "two profiles show the noise of sampling, but not the machine's; `versus "
                    "--explain` allows for both");
    return true;
}

static bool show(struct invocation *invocation, const struct profile_writer *writer,
                 const struct profile_view *view, struct error *err)
{
    struct observer *observer = invocation_observer(invocation);
    const struct caveats *caveats =
        view->explanation ? &view->explanation->caveats : &view->profile->caveats;
    if (output_path(invocation) || !(writer->abilities & SHOWS_CAVEATS))
        FOR_EACH (caveat, caveats->items, caveats->count)
            observer_note(observer, NOTE_WARNING, "%s", caveat->message);
    AUTO(text) out = {0};
    struct page page = output_page(invocation, &out);
    page.markdown = writer->markdown;
    writer->write(&page, view);
    if (!output_write(invocation, &out, err))
        return false;
    if (output_path(invocation))
        observer_note(observer, NOTE_STEP, "the profile is in %s", output_path(invocation));
    return true;
}

static bool profile(struct invocation *invocation, struct error *err)
{
    const struct options *options = &invocation->options;
    const struct profile_writer *writer =
        profile_writer_choose(options_value(options, "format"), output_path(invocation), err);
    if (!writer)
        return false;
    const char *base_path = options_value(options, "diff");
    const char *annotated = options_value(options, "annotate");
    int limit = (int)writer->usual_limit;
    struct sampler_request request = {0};
    AUTO(profile) base = {0};
    AUTO(profile) found = {0};
    AUTO_FREE char *title = NULL;
    if (!check_view(options, writer, err) ||
        !options_integer(options, "limit", 0, INT_MAX, &limit, err) ||
        !profile_flags_request(options, &request, err) ||
        (base_path && !profile_read_file(base_path, &base, err)) ||
        !profile_source_get(invocation, &found, &title, err))
        return false;
    if (invocation->status == STATUS_FAILED && !found.node_count)
        return true;
    struct profile *profiles[] = {&found, &base};
    FOR_EACH (each, profiles, base_path ? 2 : 1) {
        profile_rewrite(*each, renames_renamer(&invocation->config.renames), request.max_stack);
        caveats_check_profile(*each);
    }

    AUTO(annotation) annotation = {0};
    AUTO(explanation) explanation = {0};
    if ((writer->prepare && !writer->prepare(&found, err)) ||
        (annotated && !annotation_init(&annotation, &found, annotated, err)) ||
        (base_path &&
         !find_difference(&base, &found, options_has(options, "normalize"), &explanation, err)))
        return false;
    add_sources(&annotation, &found.caveats);
    if (base_path)
        alloc_replace(&title, alloc_format("%s, against %s", title, base_path));
    struct profile_view view = {.profile = &found,
                                .title = title,
                                .limit = (size_t)limit,
                                .by_thread = options_has(options, "by-thread"),
                                .annotation = annotated ? &annotation : NULL,
                                .base = base_path ? &base : NULL,
                                .explanation = base_path ? &explanation : NULL};
    return show(invocation, writer, &view, err);
}

static const struct flag flags[] = {
    SHARED_FLAGS("config", ROUND_FLAGS, "events", HOOK_FLAGS, SAMPLE_FLAGS, "from", "annotate",
                 "diff", "normalize", "by-thread", "profile-limit", "profile-format", "output")};

const struct subcommand profile_subcommand = {
    .syntax = {"profile", .flags = flags},
    .operands = "(BENCHMARK | -- CMD... | --from FILE)",
    .most_operands = ANY_OPERANDS,
    .summary = "Show where the time goes: hot functions and flame graphs",
    .details =
        "A benchmark is built and run in the working tree. It runs once, unless -r or --budget\n"
        "says otherwise. --from reads:\n" PROFILE_FORMATS(TITLE_LINE),
    .examples = "  benchreg profile -- ./parser big.json\n"
                "  benchreg profile phobos --call-graph dwarf -o flame.svg\n"
                "  benchreg profile --annotate next_token -r 10 -- ./parser big.json\n"
                "  benchreg profile --from new.folded --diff old.folded -o diff.svg\n",
    .run = profile,
};
