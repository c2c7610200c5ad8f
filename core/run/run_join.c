#include "core/run/run_join.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"

/* Each comparison here is above 0 if the first is to be preferred. */
#define GREATER(a, b) (((a) > (b)) - ((a) < (b)))

/* Any text beats none. The shorter wins, since a document spells out bytes that are not UTF-8. */
static int compare_texts(const char *a, const char *b)
{
    if (!a || !b || !*a || !*b)
        return GREATER((a != NULL) + (a && *a), (b != NULL) + (b && *b));
    int order = GREATER(strlen(b), strlen(a));
    return order ? order : strcmp(b, a);
}

/* For fields of which a document does not tell NULL from "". */
static int compare_remarks(const char *a, const char *b)
{
    return compare_texts(string_or_empty(a), string_or_empty(b));
}

static int first_difference(const int *orders, size_t count)
{
    FOR_EACH (order, orders, count)
        if (*order != 0)
            return *order;
    return 0;
}

static int compare_metrics(const struct metric *a, const struct metric *b)
{
    const int orders[] = {
        compare_remarks(a->name, b->name),
        GREATER(a->mode, b->mode),
        GREATER(b->status, a->status),
        compare_remarks(a->unit, b->unit),
        compare_remarks(a->meter, b->meter),
        compare_remarks(a->scope, b->scope),
        compare_remarks(a->reason, b->reason),
        GREATER(a->higher_is_better, b->higher_is_better),
        GREATER(a->exact, b->exact),
        GREATER(a->uncounted_share, b->uncounted_share),
        GREATER(a->sample_count, b->sample_count),
        GREATER(a->pruned.count, b->pruned.count),
        GREATER(a->pruned.mean, b->pruned.mean),
        GREATER(a->pruned.stddev, b->pruned.stddev),
    };
    int order = first_difference(orders, COUNT_OF(orders));
    for (size_t i = 0; !order && i < a->sample_count; i++)
        order = GREATER(a->samples[i], b->samples[i]);
    return order;
}

static size_t count_samples(const struct benchmark *benchmark, bool with_pruned)
{
    size_t count = 0;
    FOR_EACH (metric, benchmark->metrics, benchmark->metric_count)
        count += with_pruned && metric->pruned.count ? metric->pruned.count : metric->sample_count;
    return count;
}

/* A failure is a benchmark's last word. Until then the time spent on it only grows, though some
 * rounds may be dropped; it is rounded because the first documents kept only 15 digits. */
static int compare_benchmarks(const struct benchmark *a, const struct benchmark *b)
{
    const int orders[] = {
        GREATER(a->status, b->status),
        GREATER(round(a->seconds * 1e3), round(b->seconds * 1e3)),
        GREATER(count_samples(a, true), count_samples(b, true)),
        GREATER(count_samples(a, false), count_samples(b, false)),
        GREATER(a->metric_count, b->metric_count),
        causes_compare(&a->causes, &b->causes),
        GREATER(a->caveats.count, b->caveats.count),
        compare_texts(a->command, b->command),
        compare_remarks(a->definition, b->definition),
        compare_remarks(a->series, b->series),
        compare_texts(a->sink, b->sink),
        compare_remarks(a->method, b->method),
        compare_remarks(a->failure, b->failure),
        GREATER(a->seconds, b->seconds),
        GREATER(a->layouts.count, b->layouts.count),
        GREATER(a->layouts.probed, b->layouts.probed),
        GREATER(a->sameness.finding, b->sameness.finding),
        GREATER(b->stop, a->stop), /* a copy that came through CSV says "fixed" */
    };
    int order = first_difference(orders, COUNT_OF(orders));
    for (size_t i = 0; !order && i < a->caveats.count; i++) {
        order = compare_remarks(a->caveats.items[i].kind, b->caveats.items[i].kind);
        if (!order)
            order = compare_remarks(a->caveats.items[i].message, b->caveats.items[i].message);
    }
    if (order)
        return order;
    AUTO_FREE const struct metric **of_a = benchmark_listed_metrics(a);
    AUTO_FREE const struct metric **of_b = benchmark_listed_metrics(b);
    for (size_t i = 0; !order && of_a[i] && of_b[i]; i++)
        order = compare_metrics(of_a[i], of_b[i]);
    return order;
}

static void copy_metric(struct metric *copy, const struct metric *metric)
{
    *copy = *metric;
    char **texts[] = {&copy->name, &copy->unit, &copy->meter, &copy->scope, &copy->reason};
    FOR_EACH (text, texts, COUNT_OF(texts))
        **text = alloc_string(**text);
    copy->samples = alloc_copy(metric->samples, metric->sample_count, sizeof *metric->samples);
}

static struct benchmark copy_of(const struct benchmark *benchmark)
{
    struct benchmark copy = {.name = alloc_string(benchmark->name),
                             .command = alloc_string(benchmark->command),
                             .definition = alloc_string(benchmark->definition),
                             .series = alloc_string(benchmark->series),
                             .sink = alloc_string(benchmark->sink),
                             .method = alloc_string(benchmark->method),
                             .status = benchmark->status,
                             .failure = alloc_string(benchmark->failure),
                             .stop = benchmark->stop,
                             .seconds = benchmark->seconds,
                             .layouts = benchmark->layouts,
                             .sameness = benchmark->sameness};
    copy.sameness.reason = alloc_string(benchmark->sameness.reason);
    causes_extend(&copy.causes, &benchmark->causes);
    memcpy(copy.block_rounds, benchmark->block_rounds, sizeof copy.block_rounds);
    FOR_EACH (caveat, benchmark->caveats.items, benchmark->caveats.count)
        caveats_add(&copy.caveats, caveat->kind, "%s", caveat->message);
    FOR_EACH (metric, benchmark->metrics, benchmark->metric_count)
        copy_metric(ARRAY_PUSH(copy.metrics, copy.metric_count), metric);
    return copy;
}

static bool join_benchmarks(struct run *own, const struct run *other)
{
    bool gained = false;
    size_t index = 0;
    FOR_EACH (offered, other->benchmarks, other->benchmark_count) {
        if (benchmark_is_blank(offered))
            continue;
        struct benchmark *held = run_benchmark(own, offered->name, index++);
        /* A copy that lacks some benchmarks can only put the others too early. */
        size_t position = offered->position ? offered->position : index;
        if (held && held->position > position)
            position = held->position;
        gained |= !held || held->position != position;
        if (!held || compare_benchmarks(offered, held) > 0) {
            held = held ? held : ARRAY_PUSH(own->benchmarks, own->benchmark_count);
            benchmark_release(held);
            *held = copy_of(offered);
            gained = true;
        }
        held->position = position;
    }
    return gained;
}

static bool join_text(char **own, const char *other)
{
    bool better = compare_texts(other, *own) > 0;
    if (better)
        alloc_replace(own, alloc_string(other));
    return better;
}

static bool join_parents(struct string_list *own, const struct string_list *other)
{
    int order = GREATER(other->count, own->count);
    for (size_t i = 0; !order && i < own->count; i++)
        order = compare_texts(other->items[i], own->items[i]);
    if (order > 0) {
        string_list_release(own);
        string_list_extend(own, other);
    }
    return order > 0;
}

static bool join_shard(struct shard *own, const struct shard *other)
{
    const int orders[] = {GREATER(other->count, own->count), GREATER(other->index, own->index),
                          GREATER(other->suite_size, own->suite_size),
                          strcmp(other->digest, own->digest)};
    bool better = first_difference(orders, COUNT_OF(orders)) > 0;
    if (better)
        *own = *other;
    return better;
}

const char *run_conflict(const struct run *a, const struct run *b)
{
    if (!string_equal(a->suite, b->suite))
        return "suite";
    /* A run may turn out to be dirty after a copy of its first part was made. */
    if (!string_equal(a->commit, b->commit) ||
        (a->dirty != b->dirty && !a->dirty_reason && !b->dirty_reason))
        return "commit";
    return string_equal(a->machine.name, b->machine.name) ? NULL : "machine";
}

bool run_join(struct run *own, const struct run *other)
{
    bool gained = other->order > own->order || (own->partial && !other->partial);
    own->order = other->order > own->order ? other->order : own->order;
    own->dirty |= other->dirty;
    own->partial = own->partial && other->partial;
    gained |= other->role > own->role;
    own->role = other->role > own->role ? other->role : own->role;
    gained |= join_text(&own->sitting, other->sitting);
    gained |= join_text(&own->side, other->side);
    gained |= join_text(&own->subject, other->subject);
    gained |= join_text(&own->dirty_reason, other->dirty_reason);
    gained |= join_text(&own->toolchain, other->toolchain);
    gained |= join_text(&own->started, other->started);
    gained |= join_text(&own->machine.fingerprint, other->machine.fingerprint);
    gained |= join_text(&own->machine.cpu, other->machine.cpu);
    gained |= join_text(&own->machine.system, other->machine.system);
    gained |= join_parents(&own->parents, &other->parents);
    gained |= join_shard(&own->shard, &other->shard);
    gained |= join_benchmarks(own, other);
    return gained;
}
