#include "harness/cmd/profile_source.h"

#include <string.h>
#include <unistd.h>

#include "adapters/formats/profiles/profile_file.h"
#include "adapters/os/signals.h"
#include "adapters/sampler/choice.h"
#include "harness/cli/adhoc.h"
#include "harness/cli/config_file.h"
#include "harness/cli/profile_flags.h"
#include "harness/cli/subcommand.h"
#include "harness/config/lifetime.h"
#include "harness/measure/inner_sitting.h"
#include "harness/profile/profiling.h"

#define SOURCES "BENCHMARK, -- CMD... or --from FILE"

enum { NAMES_LISTED = 20 };

/* -e is what perf's users type. */
static const char *event_flag(const struct options *options)
{
    return options_value(options, options_has(options, "event") ? "event" : "events");
}

/* A config is read only if it is named, and then only for its `rename` and for which secrets to
 * hide. The flags are not yet applied. */
static bool configure_without_benchmark(struct invocation *invocation, struct error *err)
{
    struct config *config = &invocation->config;
    if (!options_has(&invocation->options, "config")) {
        config_init(config, "profile");
        return true;
    }
    if (!invocation_locate(invocation, err) || !config_file_find(invocation, NULL, err) ||
        !config_file_parse(invocation, err))
        return false;
    command_list_release(&config->build);
    while (config->benchmark_count)
        benchmark_config_release(&config->benchmarks[--config->benchmark_count]);
    return true;
}

static bool read_files(struct invocation *invocation, struct profile *profile, char **title,
                       struct error *err)
{
    const struct options *options = &invocation->options;
    const struct string_list *paths = options_values(options, "from");
    if (options->operands.count)
        return error_set(err, "name only one of " SOURCES "; for several files, repeat --from");
    const char *idle = options_first(
        options, NAMES("sampler", "freq", "call-graph", "native", ROUND_FLAGS, HOOK_FLAGS));
    if (idle)
        return error_set(err, "--%s has no use with --from, which runs nothing", idle);
    if (!configure_without_benchmark(invocation, err) ||
        !options_apply(options, &invocation->config, err))
        return false;
    *title = string_list_join(paths, ", ");
    FOR_EACH (path, paths->items, paths->count) {
        AUTO_FREE char *event = alloc_string(profile->event);
        AUTO_FREE char *unit = alloc_string(profile->unit);
        if (!profile_read_event(*path, event_flag(options), profile, err))
            return false;
        if (event && !(string_equal(event, profile->event) && string_equal(unit, profile->unit)))
            return error_set(err, "%s has %s, which cannot be added to the %s of %s", *path,
                             profile->event, event, paths->items[0]);
    }
    return true;
}

static bool configure_command(struct invocation *invocation, struct error *err)
{
    const struct options *options = &invocation->options;
    if (options->operands_after_dashes < options->operands.count)
        return error_set(err, "name only one of " SOURCES);
    if (!configure_without_benchmark(invocation, err))
        return false;
    struct command command = {0};
    adhoc_command(&command, &options->operands);
    AUTO_FREE char *name = command_summary(&command);
    struct benchmark_config *benchmark = config_add_benchmark(&invocation->config, name, &command);
    benchmark->warmup = 0;
    const char *text = benchmark->command.text;
    if (!text[strspn(text, " \t\n")])
        return error_set(err, "the command to profile is empty");
    return options_apply(options, &invocation->config, err);
}

/* A build that is instrumented for a meter is profiled by the same, unless --sampler is given. */
static const char *sampler_name(const struct invocation *invocation)
{
    if (options_has(&invocation->options, "sampler"))
        return options_value(&invocation->options, "sampler");
    const struct benchmark_config *benchmark = invocation->config.benchmarks;
    const char *meter = benchmark->is_size ? METER_SIZE : meter_names[benchmark->meter];
    return sampler_find(meter) ? meter : NULL;
}

/* What never runs is a question about a whole suite. */
static bool check_one_benchmark(const struct invocation *invocation, const struct config *config,
                                struct error *err)
{
    if (config->benchmark_count == 1 || string_equal(sampler_name(invocation), METER_LLVM))
        return true;
    error_set(err, "name one benchmark of");
    for (size_t i = 0; i < config->benchmark_count && i <= NAMES_LISTED; i++)
        error_append(err, "%s %s", i ? "," : "",
                     i < NAMES_LISTED ? config->benchmarks[i].name : "...");
    return false;
}

static bool keep_benchmarks(struct invocation *invocation, struct error *err)
{
    struct config *config = &invocation->config;
    const char *name = operand(invocation, 0);
    /* A name that has [ or * in it is a name first. */
    AUTO(text) glob = {0};
    FOR_EACH (benchmark, config->benchmarks, config->benchmark_count)
        if (string_equal(benchmark->name, name))
            for (const char *next = name; *next; next++)
                text_printf(&glob, "\\%c", *next);
    AUTO(string_list) globs = {0};
    if (name)
        string_list_add(&globs, glob.length ? glob.data : name);
    /* Beside benchmarks that run, a file is profiled only by name. Files come last. */
    for (; !name && !config->benchmarks->is_size &&
           config->benchmarks[config->benchmark_count - 1].is_size;
         config->benchmark_count--)
        config->filtered_count++;
    return config_filter(config, &globs, err) && check_one_benchmark(invocation, config, err);
}

static bool configure_benchmark(struct invocation *invocation, struct error *err)
{
    if (invocation->options.operands.count > 1)
        return error_set(err,
                         "name one benchmark; a command goes after two dashes, as in: "
                         "benchreg profile -- %s ...",
                         operand(invocation, 0));
    const char *hint = "\nTo profile a command, write: benchreg profile -- CMD...";
    return invocation_locate(invocation, err) &&
           (config_file_find(invocation, NULL, err) || error_append(err, "%s", hint)) &&
           config_file_parse(invocation, err) &&
           options_apply(&invocation->options, &invocation->config, err) &&
           (keep_benchmarks(invocation, err) || error_append(err, "%s", hint));
}

static void note_failure(struct invocation *invocation, const char *failure)
{
    invocation_note(invocation, NOTE_ERROR, "%s", failure);
    invocation->status = STATUS_FAILED;
}

static bool sample(struct invocation *invocation, const struct sampling *sampling,
                   const struct benchmark_config *benchmark, const struct build *build,
                   struct profile *profile, struct error *err)
{
    const struct options *options = &invocation->options;
    /* The config's `runs` and `budget` are what a verdict needs, and a profile does not. */
    size_t runs = options_has(options, "runs") ? (size_t)benchmark->runs : 0;
    AUTO(profiling) profiling = {
        .options = {&invocation->context, sampling,
                    .hook_timeout_s = invocation->config.build_timeout_s},
        .sides = {{.config = benchmark, .build = build}},
        .profiles = {*profile},
        .side_count = 1,
        .wanted_rounds = runs ? runs : 1,
        .budget_s = !runs && options_has(options, "budget") ? benchmark->budget_s : 0};
    invocation_note(invocation, NOTE_STEP, "profiling %s with the %s sampler", benchmark->name,
                    sampling->kind->name);
    bool ok = profiling_begin(&profiling, err);
    while (ok && !profiling_failure(&profiling) &&
           (profiling.rounds < profiling.wanted_rounds ||
            executor_spent_s(&profiling.executor) < profiling.budget_s))
        ok = profiling_round(&profiling, err);
    profiling_end(&profiling);
    *profile = profiling.profiles[0];
    profiling.profiles[0] = (struct profile){0};
    if (profiling_failure(&profiling))
        note_failure(invocation, profiling_failure(&profiling));
    if (signals_received() || profiling_failure(&profiling))
        caveats_add(&profile->caveats, CAVEAT_INTERRUPTED,
                    "the command %s, so this is the profile of a part of its work",
                    signals_received() ? "was stopped" : "failed");
    return ok || (signals_received() && profile->node_count);
}

/* Gives the build: `here`, or a variant's in `built`. NULL on an error. */
static const struct build *build_working_tree(struct invocation *invocation, bool adhoc,
                                              struct build *here, struct built_sides *built,
                                              struct error *err)
{
    const struct config *config = &invocation->config;
    bool of_variant = config->variant && !adhoc;
    AUTO(revision) revision = {0};
    if ((config->prebuilt || of_variant) &&
        !git_working_tree(invocation->repository, &revision, err))
        return NULL;
    if (of_variant && revision.commit) {
        struct revision_request request = {config, invocation->repository,
                                           .sides = {{.revision = &revision}}, .side_count = 1};
        return revisions_build(&invocation->context, &request, built, err) ? &built->builds[0].build
                                                                           : NULL;
    }
    here->root = adhoc ? getcwd(NULL, 0) : alloc_string(invocation->root);
    if (!here->root) {
        error_set_errno(err, "cannot find the current folder");
        return NULL;
    }
    if (!revisions_may_build_in_place(config, err))
        return NULL;
    if (config->build.count)
        invocation_note(invocation, NOTE_STEP, "%s the working tree", build_verb(config));
    return build_run(config, revision.dirty ? NULL : revision.commit, &invocation->environment,
                     invocation_observer(invocation), here, err)
               ? here
               : NULL;
}

bool profile_source_get(struct invocation *invocation, struct built_sides *built,
                        struct profile *profile, char **title, struct error *err)
{
    const struct options *options = &invocation->options;
    bool adhoc = options->operands_after_dashes > 0;
    if (options_has(options, "variant") && (adhoc || options_has(options, "from")))
        return error_set(err, "--variant says how to build and run a benchmark; name one");
    if (options_has(options, "from"))
        return read_files(invocation, profile, title, err);
    struct sampling sampling = {.request = {event_flag(options), .shows_libraries = true}};
    if (!(adhoc ? configure_command : configure_benchmark)(invocation, err) ||
        !profile_flags_sampler(invocation, sampler_name(invocation), &sampling, err))
        return false;
    invocation_prepare_children(invocation);
    invocation->context.shared_tmpdir = adhoc;
    const struct config *config = &invocation->config;
    AUTO(build) here = {0};
    const struct build *build = build_working_tree(invocation, adhoc, &here, built, err);
    if (!build)
        return false;
    AUTO(inner_sitting) inner = {0};
    struct sitting alone = {.sides = {{.config = config, .build = build}}, .side_count = 1};
    if (!inner_sitting_init(&inner, &invocation->context, &alone, err) ||
        !check_one_benchmark(invocation, config = inner.sitting.sides[0].config, err))
        return false;
    *title = alloc_string(config->benchmark_count > 1 ? config->name : config->benchmarks->name);
    if (build->failure)
        note_failure(invocation, build->failure);
    FOR_EACH (benchmark, config->benchmarks, config->benchmark_count)
        if (invocation->status != STATUS_FAILED && inner_unrunnable(benchmark))
            note_failure(invocation, inner_unrunnable(benchmark));
    FOR_EACH (benchmark, config->benchmarks, config->benchmark_count)
        if (invocation->status != STATUS_FAILED && !signals_received() &&
            !sample(invocation, &sampling, benchmark, build, profile, err))
            return false;
    return true;
}
