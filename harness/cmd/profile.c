#include <limits.h>

#include "adapters/formats/profiles/profile_file.h"
#include "adapters/formats/profiles/profile_format.h"
#include "core/profile/profile_rewrite.h"
#include "harness/cli/profile_flags.h"
#include "harness/cli/subcommand.h"
#include "harness/cmd/profile_source.h"
#include "harness/config/rename.h"
#include "harness/judge/profile_caveats.h"
#include "harness/profile/difference.h"
#include "harness/profile/source_lines.h"
#include "harness/report/profile/profile_view.h"

#define TITLE_LINE(title, format) "  " title "\n"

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
    if (!options_has(options, "format") && output_is(invocation, "html"))
        return error_set(err, "a profile is not written as HTML; for a flame graph that a browser "
                              "opens, end the file's name in .svg");
    const char *base_path = options_value(options, "diff");
    const char *annotated = options_value(options, "annotate");
    int limit = (int)writer->usual_limit;
    struct sampler_request request = {0};
    AUTO(profile) base = {0};
    AUTO(profile) found = {0};
    AUTO_FREE char *title = NULL;
    AUTO(built_sides) built = {0};
    if (!check_view(options, writer, err) ||
        !options_integer(options, "limit", 0, INT_MAX, &limit, err) ||
        !profile_flags_request(options, &request, err) ||
        (base_path && !profile_read_file(base_path, &base, err)) ||
        !profile_source_get(invocation, &built, &found, &title, err))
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
         !difference_find(&base, &found, options_has(options, "normalize"), &explanation, err)))
        return false;
    source_lines_add(&annotation, &found.caveats);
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

static const struct flag flags[] = {SHARED_FLAGS(
    "config", "variant", ROUND_FLAGS, "events", HOOK_FLAGS, SAMPLE_FLAGS, "from", "annotate",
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
