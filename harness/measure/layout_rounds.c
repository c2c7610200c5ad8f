#include "harness/measure/layout_rounds.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "adapters/link/binary.h"
#include "adapters/os/clock.h"
#include "adapters/os/files.h"
#include "harness/isolation/path_kinds.h"
#include "harness/measure/harness_suite.h"
#include "harness/measure/service.h"

/* With fewer, the strata cannot be told from the noise. */
enum { ENOUGH_LAYOUTS = 2 * LAYOUT_STRATA };
static const double LEAST_LINK_LIMIT_S = 15;
#define SCRATCH "$SCRATCH"

/* The runner's own folder is another one each time that it is opened. */
static void remember_files(const struct runner *runner)
{
    const struct string_list *read = &runner->footprint.names[TOUCH_READ];
    struct string_list *used = &runner->record->used_files;
    if (used->count || runner->footprint.blind_spot)
        return;
    FOR_EACH (name, read->items, read->count)
        if (string_starts_with(*name, runner->scratch.path))
            string_list_printf(used, SCRATCH "%s", *name + strlen(runner->scratch.path));
        else
            string_list_add(used, *name);
}

static struct layouts *open_side(const struct runner *runner)
{
    remember_files(runner);
    const struct string_list *known = &runner->record->used_files;
    AUTO(string_list) used = {0};
    FOR_EACH (name, known->items, known->count)
        if (string_starts_with(*name, SCRATCH))
            string_list_printf(&used, "%s%s", runner->scratch.path, *name + strlen(SCRATCH));
        else
            string_list_add(&used, *name);
    string_list_sort_unique(&used);
    const struct inner_plan *plan = runner->config->plan;
    return layouts_open(runner->build, used.count ? &used : NULL, runner->scratch.path,
                        plan ? plan->suite->links : NULL);
}

static void warn(const struct layout_rounds *rounds, const struct runner *about, const char *why)
{
    bool is_base = about == rounds->runners;
    FOR_EACH (head, rounds->runners + 1, rounds->side_count - 1)
        if (head->config && (is_base || head == about) &&
            !caveats_has(&head->record->caveats, CAVEAT_ONE_LAYOUT))
            caveats_add(&head->record->caveats, CAVEAT_ONE_LAYOUT,
                        "the luck of one code layout is part of these times, because %s", why);
}

/* Returns whether any side can be relinked. */
static bool review_obstacles(const struct layout_rounds *rounds)
{
    bool varies = false;
    for (size_t i = rounds->side_count; i-- > 0;) {
        const char *obstacle = rounds->sides[i] ? layouts_obstacle(rounds->sides[i]) : NULL;
        if (obstacle)
            warn(rounds, &rounds->runners[i], obstacle);
        varies |= rounds->sides[i] && layouts_vary(rounds->sides[i]);
    }
    return varies;
}

static bool measures_sizes(const struct benchmark_config *config)
{
    FOR_EACH (metric, config->metrics, config->metric_count)
        if (metric->source == CUSTOM_FILE_SIZE)
            return true;
    return false;
}

/* A binary's padding would then be part of the work, and of what is made from it. */
static char *program_read_as_data(const struct runner *runner)
{
    const struct string_list *opened = &runner->footprint.names[TOUCH_OPEN_PROGRAM];
    FOR_EACH (name, opened->items, opened->count) {
        const char *inner = path_within(*name, runner->build->redirects->tree);
        AUTO(binary) binary = {0};
        /* D's runtime opens every program as it starts, for its table of sections. */
        if (!inner || !binary_read(&binary, *name) || binary.has_d_runtime)
            continue;
        if (footprint_has(&runner->footprint, TOUCH_EXECUTE, *name))
            return alloc_format("%s is read as well as run", inner);
        /* Else an emulator may be running it, and a library is only ever opened. */
        if (measures_sizes(runner->config) && !strstr(basename(inner), ".so"))
            return alloc_format("%s is read, and sizes may depend on it", inner);
    }
    return NULL;
}

static bool runs_other_program(const struct footprint *one, const struct footprint *other)
{
    FOR_EACH (name, one->names[TOUCH_EXECUTE].items, one->names[TOUCH_EXECUTE].count)
        if (!footprint_has(other, TOUCH_EXECUTE, *name) && path_is_elf(*name))
            return true;
    return false;
}

/* `versus` is given binaries, and not the means to link them. */
static void warn_of_given_binaries(const struct layout_rounds *rounds)
{
    const struct footprint *base = &rounds->runners->footprint;
    FOR_EACH (head, rounds->runners + 1, rounds->side_count - 1)
        if (runs_other_program(base, &head->footprint) &&
            runs_other_program(&head->footprint, base))
            warn(rounds, head, "benchreg did not build the programs; that can be a few percent");
}

static void note_built_sizes(struct layout_rounds *rounds, const struct runner *runner)
{
    FOR_EACH (metric, runner->config->metrics, runner->config->metric_count) {
        AUTO_FREE char *path = metric->source == CUSTOM_FILE_SIZE
                                   ? runner_resolve_path(runner, metric->pattern)
                                   : NULL;
        struct stat status;
        if (path && stat(path, &status) == 0)
            *ARRAY_PUSH(rounds->sizes, rounds->size_count) = (struct built_size){
                runner, metric->name, alloc_string(path), status.st_ino, (double)status.st_size};
    }
}

void layout_rounds_open(struct layout_rounds *rounds, struct runner *runners, size_t count)
{
    rounds->runners = runners;
    rounds->side_count = count;
    if (rounds->most < 2)
        return;
    if (!runners[count - 1].build || !runners[count - 1].build->redirects)
        warn_of_given_binaries(rounds);
    for (size_t i = 0; i < count; i++) {
        if (!runners[i].config || runners[i].record->failure || !runners[i].build->redirects)
            continue;
        AUTO_FREE char *why = program_read_as_data(&runners[i]);
        if (why) {
            warn(rounds, &runners[i], why);
            rounds->most = 0;
            return;
        }
        rounds->sides[i] = open_side(&runners[i]);
    }
    if (!review_obstacles(rounds))
        rounds->most = rounds->made;
}

double layout_rounds_link_s(const struct layout_rounds *rounds)
{
    double link_s = 0;
    FOR_EACH (side, rounds->sides, rounds->most > 1 ? rounds->side_count : 0)
        link_s += *side && layouts_vary(*side) ? layouts_link_s(*side) : 0;
    return link_s;
}

static size_t varying_sides(const struct layout_rounds *rounds, struct layouts **sides)
{
    size_t count = 0;
    for (size_t i = 0; i < rounds->side_count; i++)
        if (rounds->sides[i] && layouts_vary(rounds->sides[i]) &&
            !rounds->runners[i].record->failure)
            sides[count++] = rounds->sides[i];
    return count;
}

bool layout_rounds_make(struct layout_rounds *rounds, size_t block, size_t *layout,
                        struct error *err)
{
    if (rounds->linking_s > rounds->budget_s && rounds->made >= ENOUGH_LAYOUTS)
        rounds->most = MIN(rounds->most, rounds->made);
    *layout = 0;
    if (rounds->most < 2)
        return true;
    /* Every comparison needs the first few, and together they keep more CPUs busy. */
    size_t wanted = MIN(MAX(MAX(block + 1, rounds->made), (size_t)LAYOUT_STRATA), rounds->most);
    struct layouts *sides[MOST_SIDES];
    double began_s = clock_now_s();
    if (!layouts_make(sides, varying_sides(rounds, sides), wanted,
                      fmax(rounds->budget_s / 2, LEAST_LINK_LIMIT_S), err))
        return false;
    rounds->linking_s += clock_now_s() - began_s;
    if (review_obstacles(rounds))
        rounds->made = MAX(rounds->made, MIN(block + 1, rounds->most));
    else
        rounds->most = 0;
    *layout = rounds->most ? block % rounds->most + 1 : 0;
    return true;
}

/* Only the files that have been replaced are of interest. */
static void keep_replaced_sizes(struct layout_rounds *rounds)
{
    size_t kept = 0;
    FOR_EACH (size, rounds->sizes, rounds->size_count) {
        struct stat status;
        if (stat(size->path, &status) == 0 && status.st_ino != size->inode)
            rounds->sizes[kept++] = *size;
        else
            free(size->path);
    }
    rounds->size_count = kept;
}

static void forget_sizes(struct layout_rounds *rounds)
{
    while (rounds->size_count)
        free(rounds->sizes[--rounds->size_count].path);
    free(rounds->sizes);
    rounds->sizes = NULL;
}

bool layout_rounds_place(struct layout_rounds *rounds, size_t layout, bool base_alone,
                         struct error *err)
{
    forget_sizes(rounds);
    rounds->placed = layout;
    for (size_t i = 0; i < rounds->side_count; i++) {
        struct layouts *side = rounds->sides[i];
        if (!side)
            continue;
        layouts_restore(side);
        if (!layout || (i && base_alone) || !layouts_vary(side) ||
            rounds->runners[i].record->failure)
            continue;
        note_built_sizes(rounds, &rounds->runners[i]);
        if (!layouts_place(side, layout - 1, err))
            return false;
    }
    keep_replaced_sizes(rounds);
    return true;
}

void layout_rounds_correct_sizes(const struct layout_rounds *rounds)
{
    FOR_EACH (size, rounds->sizes, rounds->size_count)
        for (enum round_mode mode = 0; mode < ROUND_MODE_COUNT; mode++) {
            struct metric *metric = benchmark_metric(size->runner->record, size->metric, mode);
            if (metric_has_samples(metric))
                metric->samples[metric->sample_count - 1] = size->bytes;
        }
}

static bool place_anew(struct layout_rounds *rounds, size_t layout, struct error *err)
{
    FOR_EACH (runner, rounds->runners, rounds->side_count)
        service_stop(runner);
    return layout_rounds_place(rounds, layout, false, err);
}

static bool review_failure(struct layout_rounds *rounds, struct runner *runner,
                           const struct progress_timer *timer, struct error *err)
{
    AUTO_FREE char *failure = alloc_string(runner->failure.message);
    size_t layout = rounds->placed;
    if (!runner_run(runner, &(struct run_setting){0}, timer, err))
        return false;
    bool repeats = runner->failure.message;
    if (repeats &&
        (!place_anew(rounds, 0, err) || !runner_run(runner, &(struct run_setting){0}, timer, err)))
        return false;
    if (!repeats || runner->failure.message) {
        runner->failure.status = BENCHMARK_FAILED;
        alloc_replace(&runner->failure.message, alloc_string(failure));
        return !repeats || place_anew(rounds, layout, err);
    }
    AUTO_FREE char *why = alloc_format("the program fails once it is relinked: %.*s",
                                       (int)strcspn(failure, "\n"), failure);
    warn(rounds, rounds->runners, why);
    FOR_EACH (each, rounds->runners, rounds->side_count)
        alloc_replace(&each->failure.message, NULL);
    rounds->most = rounds->made = 0;
    rounds->abandoned = true;
    return true;
}

bool layout_rounds_review_failures(struct layout_rounds *rounds, const struct progress_timer *timer,
                                   struct error *err)
{
    for (size_t i = 0; rounds->placed && i < rounds->side_count; i++) {
        struct runner *runner = &rounds->runners[i];
        if (runner->failure.message && runner->failure.status == BENCHMARK_FAILED &&
            rounds->sides[i] && layouts_vary(rounds->sides[i]) &&
            !review_failure(rounds, runner, timer, err))
            return false;
    }
    return true;
}

void layout_rounds_close(struct layout_rounds *rounds)
{
    FOR_EACH (side, rounds->sides, rounds->side_count)
        layouts_close(*side);
    forget_sizes(rounds);
    *rounds = (struct layout_rounds){rounds->most, rounds->budget_s, rounds->linking_s,
                                     .made = rounds->made};
}
