#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "adapters/formats/document/result_parts.h"
#include "core/base/quotation.h"
#include "core/base/text.h"
#include "core/run/toolchain.h"

enum { MOST_BENCHMARKS = 100000, MOST_PARENTS = 1000, MOST_TOOLS = 1000 };
/* Well above the 2,000 results that a benchmark may report in a run, which can differ by run. */
enum { MOST_METRICS = 10000, MOST_CAVEATS = 10000 };

void result_part_caveats(struct fields *fields, struct caveats *caveats)
{
    json_t *lines = fields_texts(fields, "caveats", MOST_CAVEATS);
    for (size_t i = 0; i < json_array_size(lines); i++) {
        const char *line = json_string_value(json_array_get(lines, i));
        const char *colon = strstr(line, ": ");
        AUTO_FREE char *kind = alloc_substring(line, colon ? (size_t)(colon - line) : strlen(line));
        AUTO_FREE char *message = quotation_removed_from_stored(colon ? colon + 2 : "");
        caveats_add(caveats, kind, "%s", message);
    }
}

static void read_samples(struct fields *fields, struct metric *metric)
{
    json_t *samples = fields_array(fields, "samples", SIZE_MAX);
    for (size_t i = 0; fields->ok && i < json_array_size(samples); i++) {
        json_t *sample = json_array_get(samples, i);
        if (!json_is_number(sample) && !json_is_null(sample))
            fields_refuse(fields, "samples", "an array of numbers");
        metric_record(metric,
                      &(struct reading){.status = json_is_null(sample) ? METRIC_MISSING : METRIC_OK,
                                        .reason = "a sample was not a finite number",
                                        .value = json_number_value(sample)});
    }
    if (!fields_boolean(fields, "pruned", false) || !metric->sample_count)
        return;
    metric->pruned.count = (size_t)fields_count(fields, "count", INT32_MAX);
    metric->pruned.mean = fields_number(fields, "mean", NAN);
    metric->pruned.stddev = fields_number(fields, "stddev", NAN);
    if (metric->pruned.count <= metric->sample_count || isnan(metric->pruned.mean) ||
        isnan(metric->pruned.stddev))
        fields_refuse(fields, "pruned", "given with the count, mean and stddev of all the samples");
}

/* For a document that was written by hand, or by a script. */
static const char *usual_unit(const char *name)
{
    if (!metric_is_builtin(name))
        return "";
    if (string_ends_with(name, "_time"))
        return UNIT_SECONDS;
    return string_equal(name, METRIC_MAX_RSS) ? UNIT_BYTES : UNIT_COUNT;
}

static bool read_metric(const char *name, json_t *value, struct benchmark *benchmark, bool is_twin,
                        struct error *err)
{
    static const char *const directions[] = {"lower", "higher"};
    struct fields fields = fields_of(value, err);
    struct metric *metric = ARRAY_PUSH(benchmark->metrics, benchmark->metric_count);
    metric->name = alloc_string(name);
    metric->status = (enum metric_status)fields_word(&fields, "status", metric_status_names,
                                                     METRIC_STATUS_COUNT, METRIC_OK);
    metric->unit = fields_text(&fields, "unit", usual_unit(name));
    metric->meter = fields_text(&fields, "meter", "");
    metric->scope = fields_text(&fields, "scope", "");
    metric->mode = (enum round_mode)fields_word(&fields, "mode", round_mode_names, ROUND_MODE_COUNT,
                                                ROUND_SOLO);
    metric->higher_is_better = fields_word(&fields, "better", directions, COUNT_OF(directions), 0);
    metric->exact = fields_boolean(&fields, "exact", false);
    metric->uncounted_share =
        fields_number(&fields, "uncounted_share", 1 - fields_number(&fields, "counted_share", 1));
    read_samples(&fields, metric);
    if (!metric->reason)
        metric->reason = fields_remark(&fields, "reason", metric->status == METRIC_OK ? NULL : "");
    if (is_twin && metric->mode != ROUND_SOLO)
        fields_refuse(&fields, "mode", "solo");
    json_t *twin = fields_object(&fields, "solo", SIZE_MAX);
    if (twin && metric->mode != ROUND_TANDEM)
        fields_refuse(&fields, "solo", "inside a tandem metric");
    if (twin && fields.ok)
        fields_adopt(&fields, read_metric(name, twin, benchmark, true, err), "solo");
    return fields.ok;
}

void result_part_layouts(struct fields *fields, struct layout_summary *layouts)
{
    size_t count = (size_t)fields_count(fields, "layouts", INT32_MAX);
    double spread = fields_number(fields, "layout_spread", NAN);
    double luck = fields_number(fields, "layout_luck", NAN);
    double as_built = fields_number(fields, "change_as_built", NAN);
    *layouts = (struct layout_summary){.count = count > 1 ? count : 0};
    if (count > 1 && isfinite(spread + luck + as_built))
        *layouts = (struct layout_summary){count, true, spread, luck, as_built};
}

static bool read_benchmark(json_t *value, struct benchmark *benchmark, struct error *err)
{
    struct fields fields = fields_of(value, err);
    benchmark->name = fields_name(&fields, "name");
    benchmark->position = (size_t)fields_count(&fields, "position", INT32_MAX);
    benchmark->status = (enum benchmark_status)fields_word(
        &fields, "status", benchmark_status_names, BENCHMARK_STATUS_COUNT, BENCHMARK_OK);
    benchmark->failure =
        fields_remark(&fields, "reason", benchmark->status == BENCHMARK_OK ? NULL : "");
    benchmark->command = fields_text(&fields, "command", NULL);
    benchmark->definition = fields_text(&fields, "definition", "");
    benchmark->series = fields_text(&fields, "series", NULL);
    benchmark->sink = fields_text(&fields, "sink", NULL);
    benchmark->method = fields_remark(&fields, "method", NULL);
    benchmark->stop = (enum benchmark_stop)fields_word(&fields, "stop", benchmark_stop_names,
                                                       STOP_COUNT, STOP_EARLY);
    benchmark->seconds = fields_number(&fields, "seconds", 0);
    for (size_t mode = 0; mode < ROUND_MODE_COUNT; mode++) {
        AUTO_FREE char *key = alloc_format("%s_block_rounds", round_mode_names[mode]);
        benchmark->block_rounds[mode] = (size_t)fields_count(&fields, key, INT16_MAX);
    }
    result_part_layouts(&fields, &benchmark->layouts);
    benchmark->sameness.finding = (enum sameness_finding)fields_word(
        &fields, "same", sameness_names, SAMENESS_COUNT, SAMENESS_UNCHECKED);
    benchmark->sameness.reason = fields_text(&fields, "same_reason", NULL);
    benchmark->sameness.code_moved = fields_boolean(&fields, "code_moved", false);
    result_part_caveats(&fields, &benchmark->caveats);
    result_part_causes(&fields, &benchmark->causes);
    json_t *metrics = fields_object(&fields, "metrics", MOST_METRICS);
    for (void *at = json_object_iter(metrics); at && fields.ok;
         at = json_object_iter_next(metrics, at)) {
        const char *name = json_object_iter_key(at);
        fields_adopt(&fields, read_metric(name, json_object_iter_value(at), benchmark, false, err),
                     "metric '%s'", name);
    }
    return fields.ok;
}

static void read_benchmarks(struct fields *fields, struct run *run)
{
    json_t *benchmarks = fields_array(fields, "benchmarks", MOST_BENCHMARKS);
    if (!benchmarks)
        fields_refuse(fields, "benchmarks", "given");
    AUTO(string_list) names = {0};
    for (size_t i = 0; fields->ok && i < json_array_size(benchmarks); i++) {
        struct benchmark *benchmark = ARRAY_PUSH(run->benchmarks, run->benchmark_count);
        fields_adopt(fields, read_benchmark(json_array_get(benchmarks, i), benchmark, fields->err),
                     "benchmarks[%zu]", i);
        string_list_add(&names, benchmark->name);
    }
    string_list_sort_unique(&names);
    if (names.count < run->benchmark_count)
        fields_refuse(fields, "benchmarks", "each of a different name");
}

static bool read_machine(json_t *value, struct machine *machine, struct error *err)
{
    struct fields fields = fields_of(value, err);
    machine->name = fields_name(&fields, "name");
    machine->fingerprint = fields_text(&fields, "fingerprint", "");
    machine->cpu = fields_text(&fields, "cpu", "");
    machine->system = fields_text(&fields, "system", "");
    return fields.ok;
}

static bool read_shard(json_t *value, struct shard *shard, struct error *err)
{
    struct fields fields = fields_of(value, err);
    shard->count = (size_t)fields_count(&fields, "count", MOST_SHARDS);
    shard->index = (size_t)fields_count(&fields, "index", MOST_SHARDS);
    shard->suite_size = (size_t)fields_count(&fields, "suite_size", INT32_MAX);
    AUTO_FREE char *digest = fields_text(&fields, "digest", "");
    if (!shard->index || shard->index > shard->count)
        fields_refuse(&fields, "index", "from 1 to the count");
    if (snprintf(shard->digest, sizeof shard->digest, "%s", digest) >= SHARD_DIGEST_SIZE)
        fields_refuse(&fields, "digest", "shorter");
    return fields.ok;
}

static void read_commit(struct fields *fields, struct run *run)
{
    run->commit = fields_text(fields, "commit", NULL);
    if (run->commit && !*run->commit)
        alloc_replace(&run->commit, NULL);
    json_t *parents = fields_texts(fields, "parents", MOST_PARENTS);
    for (size_t i = 0; i < json_array_size(parents); i++) {
        const char *parent = json_string_value(json_array_get(parents, i));
        if (!*parent || strchr(parent, ' '))
            fields_refuse(fields, "parents", "hashes");
        string_list_add(&run->parents, parent);
    }
    run->subject = fields_text(fields, "subject", NULL);
    run->dirty = fields_boolean(fields, "dirty", false);
    run->dirty_reason = fields_text(fields, "dirty_reason", NULL);
}

static void read_toolchain(struct fields *fields, struct run *run)
{
    json_t *toolchain = fields_object(fields, "toolchain", MOST_TOOLS);
    AUTO(string_list) entries = {0};
    for (void *at = json_object_iter(toolchain); at; at = json_object_iter_next(toolchain, at)) {
        const char *name = json_object_iter_key(at);
        const char *value = json_string_value(json_object_iter_value(at));
        if (!value || strchr(value, '\n') || strpbrk(name, "=\n"))
            fields_refuse(fields, "toolchain", "names, each with one line of text");
        else
            string_list_assign(&entries, name, value);
    }
    run->toolchain = toolchain_of(&entries);
}

bool result_part_run(json_t *value, struct run *run, struct error *err)
{
    struct fields fields = fields_of(value, err);
    run->id = fields_name(&fields, "id");
    run->sitting = fields_text(&fields, "sitting", run->id);
    run->role =
        (enum run_role)fields_word(&fields, "role", run_role_names, ROLE_COUNT, ROLE_SINGLE);
    run->side = fields_text(&fields, "side", NULL);
    run->from_history = fields_boolean(&fields, "from_history", false);
    run->suite = fields_name(&fields, "suite");
    read_commit(&fields, run);
    read_toolchain(&fields, run);
    run->partial = fields_boolean(&fields, "partial", false);
    run->started = fields_text(&fields, "started", "");
    run->order = fields_count(&fields, "order", RUN_ORDER_LIMIT);
    json_t *shard = fields_object(&fields, "shard", SIZE_MAX);
    if (shard)
        fields_adopt(&fields, read_shard(shard, &run->shard, err), "shard");
    if (fields.ok)
        fields_adopt(&fields, read_machine(json_object_get(value, "machine"), &run->machine, err),
                     "machine");
    read_benchmarks(&fields, run);
    return fields.ok;
}
