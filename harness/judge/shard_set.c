#include "harness/judge/shard_set.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "core/verdict/sharded_result.h"

enum { MOST_LISTED = 10 };

enum grouping { ALL_TOGETHER, BY_MACHINE, BY_CPU };

struct part {
    const struct run *head;
    const char *base; /* of a comparison */
    size_t heads;     /* `head` is the last of them */
    const char *set;  /* what the parts of one whole suite have in common */
};

static char *describe_shard(const struct run *head)
{
    return alloc_format("shard %zu/%zu on %s", head->shard.index, head->shard.count,
                        head->machine.name);
}

static char *describe_subject(const struct part *part)
{
    const struct run *head = part->head;
    AUTO(text) commits = {0};
    FOR_EACH (run, head + 1 - part->heads, part->heads) {
        text_printf(&commits, "%s%.12s", commits.length ? ", " : "",
                    run->commit ? run->commit : "no commit");
        if (part->heads > 1)
            text_printf(&commits, " as '%s'", string_or_empty(run->side));
    }
    text_append(&commits, head->dirty ? " with changes" : "");
    const char *base_suite = part->base ? (head - part->heads)->suite : head->suite;
    if (!string_equal(base_suite, head->suite))
        text_printf(&commits, " against %s", base_suite);
    else if (part->base)
        text_printf(&commits, " against %.12s", part->base);
    return alloc_format("%s at %s", head->suite, text_string(&commits));
}

static bool is_edited(const struct run *head)
{
    return head->dirty && !head->dirty_reason;
}

/* Where the base fails, each shard finds the ancestor that works for it. */
static bool base_may_differ(const struct part *part)
{
    FOR_EACH (head, part->head + 1 - part->heads, part->heads)
        FOR_EACH (benchmark, head->benchmarks, head->benchmark_count)
            if (caveats_has(&benchmark->caveats, CAVEAT_BASE_REPLACED))
                return true;
    return false;
}

/* Several heads are told apart by their names, so those must agree too. */
static bool has_same_heads(const struct part *a, const struct part *b)
{
    bool same = a->heads == b->heads;
    for (size_t i = 0; same && i < a->heads; i++) {
        const struct run *one = a->head - i;
        const struct run *other = b->head - i;
        same = string_equal(one->commit, other->commit) && is_edited(one) == is_edited(other) &&
               (a->heads == 1 || string_equal(one->side, other->side));
    }
    /* The first of several variants is told by its suite. */
    return same && (!a->base || !b->base ||
                    string_equal((a->head - a->heads)->suite, (b->head - b->heads)->suite));
}

static bool check_part(const struct part *part, const struct part *first, struct error *err)
{
    const struct run *head = part->head;
    AUTO_FREE char *name = describe_shard(head);
    if (!head->shard.index || head->shard.index > head->shard.count)
        return error_set(err, "the run %s is among shards, but is not one", head->id);
    if (head->partial)
        return error_set(err, "%s was cut short; run it again", name);
    if (string_equal(head->suite, first->head->suite) && has_same_heads(part, first) &&
        (string_equal(part->base, first->base) ||
         (part->base && first->base && (base_may_differ(part) || base_may_differ(first)))))
        return true;
    AUTO_FREE char *subject = describe_subject(part);
    AUTO_FREE char *first_name = describe_shard(first->head);
    AUTO_FREE char *first_subject = describe_subject(first);
    return error_set(err, "%s measured %s, but %s measured %s; merge one job's shards at a time",
                     first_name, first_subject, name, subject);
}

static bool check_alike(const struct run *a, const struct run *b, struct error *err)
{
    AUTO_FREE char *a_name = describe_shard(a);
    AUTO_FREE char *b_name = describe_shard(b);
    if (a->shard.count != b->shard.count)
        return error_set(err, "%s and %s are of different splits; give all the same N", a_name,
                         b_name);
    if (strcmp(a->shard.digest, b->shard.digest) != 0 || a->shard.suite_size != b->shard.suite_size)
        return error_set(err,
                         "%s and %s differ in their benchmarks or thresholds; give all the same "
                         "config and flags",
                         a_name, b_name);
    return true;
}

/* The parts are in order of their index, and none is there twice. */
static bool check_set(const struct part *parts, size_t count, struct error *err)
{
    const struct shard *shard = &parts->head->shard;
    size_t measured = 0;
    FOR_EACH (part, parts, count) {
        if (!check_alike(parts->head, part->head, err))
            return false;
        measured += part->head->benchmark_count;
    }
    AUTO(text) missing = {0};
    size_t lacking = 0;
    for (size_t index = 1, at = 0; index <= shard->count; index++) {
        if (at < count && parts[at].head->shard.index == index)
            at++;
        else if (lacking++ < MOST_LISTED)
            text_printf(&missing, "%s%zu/%zu", lacking > 1 ? ", " : "", index, shard->count);
    }
    if (lacking > MOST_LISTED)
        text_printf(&missing, " and %zu more", lacking - MOST_LISTED);
    if (lacking)
        return error_set(err, "shard%s %s %s missing%s%s; run %s and merge them all again",
                         lacking > 1 ? "s" : "", text_string(&missing), lacking > 1 ? "are" : "is",
                         *parts->set ? " on " : "", parts->set, lacking > 1 ? "those" : "that");
    /* The suite's size leaves out inner benchmarks. */
    return measured >= shard->suite_size ||
           error_set(err, "the shards hold %zu benchmarks, but the suite has %zu; run them again",
                     measured, shard->suite_size);
}

static int by_set(const void *left, const void *right)
{
    const struct part *a = left;
    const struct part *b = right;
    int order = strcmp(a->set, b->set);
    size_t a_index = a->head->shard.index;
    size_t b_index = b->head->shard.index;
    return order ? order : ORDER(a_index, b_index);
}

/* Gives a part that its set has twice, or NULL. */
static const struct part *group(struct part *parts, size_t count, enum grouping grouping)
{
    FOR_EACH (part, parts, count) {
        const struct machine *machine = &part->head->machine;
        part->set = grouping == BY_MACHINE ? machine->name
                    : grouping == BY_CPU   ? machine->fingerprint
                                           : "";
    }
    SORT(parts, count, by_set);
    for (size_t i = 1; i < count; i++)
        if (by_set(&parts[i - 1], &parts[i]) == 0)
            return &parts[i];
    return NULL;
}

static bool check_sets(const struct part *parts, size_t count, struct error *err)
{
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && string_equal(parts[end].set, parts[start].set))
            end++;
        if (!check_set(&parts[start], end - start, err))
            return false;
    }
    return true;
}

static bool check_parts(struct part *parts, size_t count, bool by_machine_alone, struct error *err)
{
    FOR_EACH (part, parts, count)
        if (!check_part(part, parts, err))
            return false;
    if (!by_machine_alone && !group(parts, count, ALL_TOGETHER))
        return check_sets(parts, count, err);
    const struct part *repeated = group(parts, count, BY_MACHINE);
    if (repeated) {
        AUTO_FREE char *name = describe_shard(repeated->head);
        return error_set(err,
                         "there are two results of %s; leave one out, or give each kind of "
                         "machine its own name with --machine",
                         name);
    }
    struct error ignored;
    return check_sets(parts, count, err) || (!by_machine_alone && !group(parts, count, BY_CPU) &&
                                             check_sets(parts, count, &ignored));
}

bool shard_set_check(const struct result *joined, const struct string_list *expected,
                     struct error *err)
{
    AUTO(string_list) machines = {0};
    sharded_list_machines(joined, &machines);
    FOR_EACH (name, expected->items, expected->count) {
        if (string_list_find_sorted(&machines, *name))
            continue;
        AUTO_FREE char *present = string_list_join(&machines, ", ");
        return error_set(err, "every shard is missing on %s%s%s", *name,
                         machines.count ? "; those given are from " : "", present);
    }
    AUTO_FREE struct part *parts = NULL;
    size_t count = 0;
    for (size_t i = 0; i < joined->runs.count; i++) {
        const struct run *run = &joined->runs.items[i];
        const struct run *base = result_base_of(joined, run);
        if (sharded_run_is_judged(joined, i))
            *ARRAY_PUSH(parts, count) = (struct part){
                run, base ? base->commit : NULL, base ? result_count_heads(joined, base) : 1, ""};
    }
    return count ? check_parts(parts, count, expected->count > 0, err)
                 : error_set(err, "no shard was given");
}
