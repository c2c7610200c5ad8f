#include "adapters/formats/document/result_document.h"

#include <jansson.h>

#include "adapters/formats/document/result_parts.h"
#include "adapters/formats/json_splitter.h"
#include "core/verdict/result_kind.h"

#define WHAT_TO_USE "use what `export` or `run --format json` wrote; `import` reads other formats"

struct reader {
    struct json_splitter splitter;
    struct result_document *document;
    run_receiver *receive; /* NULL: every run is kept */
    void *context;
    bool has_schema;
    bool has_kind;
    bool has_runs;
    bool dropped_runs;
    bool receiver_failed;
    int64_t last_order;
    size_t kept_bytes;
};

static void reader_release(struct reader *reader)
{
    json_splitter_release(&reader->splitter);
}

static bool count_as_kept(struct reader *reader, struct error *err)
{
    reader->kept_bytes += reader->splitter.piece.length;
    return reader->kept_bytes <= (size_t)JSON_PIECE_LIMIT_MIB << 20 ||
           error_set(err, "the result is over the limit of %d MiB", JSON_PIECE_LIMIT_MIB);
}

static bool is_judged(const struct result *result)
{
    return result->kind == RESULT_RUN || result->kind == RESULT_COMPARE;
}

/* A role that `compare --stored` gave is not the one that the run was measured in. */
static struct run as_measured(const struct run *run)
{
    struct run measured = *run;
    if (run->from_history) {
        measured.role = ROLE_SINGLE;
        measured.side = NULL;
    }
    return measured;
}

static bool read_run(struct reader *reader, json_t *value, struct error *err)
{
    AUTO(run) run = {0};
    if (!result_part_run(value, &run, err))
        return false;
    /* From the file alone, so that it is the same wherever and whenever the file is read. */
    if (!run.order)
        run.order = run_order_after(&run, reader->last_order);
    reader->last_order = run.order;
    struct result *result = &reader->document->result;
    if (reader->receive) {
        struct run measured = as_measured(&run);
        reader->receiver_failed = !reader->receive(reader->context, &measured, err);
        reader->dropped_runs |= reader->has_kind ? !is_judged(result) : !run.shard.count;
        if (reader->receiver_failed || reader->dropped_runs)
            return !reader->receiver_failed;
    }
    runs_take(&result->runs, &run);
    return count_as_kept(reader, err);
}

static bool read_comparison(struct reader *reader, json_t *value, struct error *err)
{
    return result_part_comparison(value, &reader->document->result, err) &&
           count_as_kept(reader, err);
}

static bool read_mean(struct reader *reader, json_t *value, struct error *err)
{
    return result_part_mean(value, &reader->document->result, err) && count_as_kept(reader, err);
}

static bool read_ranking(struct reader *reader, json_t *value, struct error *err)
{
    return result_part_ranking(value, &reader->document->result.rankings, err) &&
           count_as_kept(reader, err);
}

static bool read_acceptance(struct reader *reader, json_t *value, struct error *err)
{
    return result_part_acceptance(value, &reader->document->acceptances, err) &&
           count_as_kept(reader, err);
}

static bool read_array(struct reader *reader, const char *key,
                       bool (*read_member)(struct reader *, json_t *, struct error *),
                       struct error *err)
{
    struct json_splitter *splitter = &reader->splitter;
    if (!json_splitter_expect(splitter, '[', err))
        return error_prefix(err, "%s", key);
    if (json_splitter_take(splitter, ']'))
        return true;
    size_t index = 0;
    do {
        json_auto_t *value = json_splitter_value(splitter, err);
        if (!value)
            return false;
        if (!read_member(reader, value, err))
            return !reader->receiver_failed && error_prefix(err, "%s[%zu]", key, index);
        index++;
    } while (json_splitter_take(splitter, ','));
    return json_splitter_expect(splitter, ']', err);
}

static bool read_member(struct reader *reader, const char *key, struct error *err)
{
    if (string_equal(key, "runs")) {
        reader->has_runs = true;
        return read_array(reader, key, read_run, err);
    }
    if (string_equal(key, "comparisons"))
        return read_array(reader, key, read_comparison, err);
    if (string_equal(key, "summary"))
        return read_array(reader, key, read_mean, err);
    if (string_equal(key, "rankings"))
        return read_array(reader, key, read_ranking, err);
    if (string_equal(key, "acceptances"))
        return read_array(reader, key, read_acceptance, err);
    json_auto_t *value = json_splitter_value(&reader->splitter, err);
    if (!value)
        return false;
    if (string_equal(key, "kind")) {
        int kind =
            name_index(result_kind_names, COUNT_OF(result_kind_names), json_string_value(value));
        reader->has_kind = true;
        reader->document->result.kind = kind < 0 ? RESULT_HISTORY : (enum result_kind)kind;
    } else if (string_equal(key, "schema")) {
        double schema = json_number_value(value);
        if (schema > DOCUMENT_SCHEMA)
            return error_set(err, "it has schema %g, from a newer benchreg; upgrade this one",
                             schema);
        reader->has_schema = schema == DOCUMENT_SCHEMA;
    }
    return true;
}

static bool read_members(struct reader *reader, struct error *err)
{
    struct json_splitter *splitter = &reader->splitter;
    if (json_splitter_peek(splitter) < 0)
        return json_splitter_finish(splitter, err) && error_set(err, "it is empty");
    if (!json_splitter_take(splitter, '{') || json_splitter_peek(splitter) == '}')
        return error_set(err, "it is not a result document; " WHAT_TO_USE);
    do {
        json_auto_t *key = json_splitter_value(splitter, err);
        if (key && !json_is_string(key))
            return error_set(err, "line %zu: a key in quotes was expected", splitter->line);
        if (!key || !json_splitter_expect(splitter, ':', err) ||
            !read_member(reader, json_string_value(key), err))
            return false;
    } while (json_splitter_take(splitter, ','));
    return json_splitter_expect(splitter, '}', err) && json_splitter_finish(splitter, err);
}

/* The first documents did not say. */
static enum result_kind apparent_kind(const struct result *result)
{
    const struct runs *runs = &result->runs;
    if (!result->comparisons.count)
        return RESULT_HISTORY;
    return runs->count == 2 && string_equal(runs->items[0].sitting, runs->items[1].sitting)
               ? RESULT_COMPARE
               : RESULT_RUN;
}

/* Before roles were recorded, a result listed each base just before its one head. */
static void complete_roles(struct result *result)
{
    struct runs *runs = &result->runs;
    FOR_EACH (run, runs->items, runs->count)
        if (run->role != ROLE_SINGLE)
            return;
    for (size_t i = 0; i + 1 < runs->count; i++) {
        struct run *pair = &runs->items[i];
        if (pair->role == ROLE_SINGLE &&
            (result->kind == RESULT_COMPARE ||
             (i + 2 < runs->count && string_equal(pair[0].sitting, pair[1].sitting)))) {
            pair[0].role = ROLE_BASE;
            pair[1].role = ROLE_HEAD;
        }
    }
}

static bool has_its_runs(const struct result *result)
{
    const struct run *head = result_head(result);
    if (result->kind == RESULT_HISTORY)
        return head || !result->comparisons.count;
    size_t heads = 0;
    FOR_EACH (run, result->runs.items, result->runs.count) {
        if (run->role == ROLE_HEAD && (run == result->runs.items || run[-1].role == ROLE_SINGLE))
            return false;
        heads = run->role == ROLE_HEAD ? heads + 1 : 0;
        if (heads >= MOST_SIDES)
            return false;
    }
    return head != NULL;
}

static bool conclude(struct reader *reader, struct error *err)
{
    struct result *result = &reader->document->result;
    if (!reader->has_schema || !reader->has_runs)
        return error_set(err, "it has no %s, so it is not a result document; " WHAT_TO_USE,
                         reader->has_schema ? "\"runs\"" : "\"schema\": 1");
    if (!reader->has_kind)
        result->kind = apparent_kind(result);
    if (reader->dropped_runs || (reader->receive && !is_judged(result))) {
        result_release(result);
        *result = (struct result){.kind = RESULT_HISTORY};
    }
    if (is_judged(result))
        complete_roles(result);
    else
        comparisons_release(&result->summary);
    return has_its_runs(result) || error_set(err, "it lacks the runs that it is the result of");
}

bool result_document_stream(struct input *input, run_receiver *receive, void *context,
                            struct result_document *document, struct error *err)
{
    AUTO(reader) reader = {.document = document, .receive = receive, .context = context};
    json_splitter_init(&reader.splitter, input);
    if (read_members(&reader, err) && conclude(&reader, err))
        return true;
    return !reader.receiver_failed && error_prefix(err, "%s", input->name);
}

bool result_document_read(const char *path, struct result_document *document, struct error *err)
{
    AUTO(input) input = {0};
    return input_open(&input, path, err) ? result_document_stream(&input, NULL, NULL, document, err)
                                         : error_prefix(err, "%s", input.name);
}

bool result_document_parse(const char *name, const char *bytes, size_t length,
                           struct result_document *document, struct error *err)
{
    AUTO(input) input = {.name = name};
    return input_of_bytes(&input, bytes, length, err)
               ? result_document_stream(&input, NULL, NULL, document, err)
               : error_prefix(err, "%s", name);
}

/* By its first key, which may be any of ours if a tool has sorted them. In Bencher's format, where
 * keys are users' names, the value would be an object. */
bool result_document_recognise(const struct input *input)
{
    static const char *const keys[] = {"schema", "rankings",    "kind",    "verdict",
                                       "runs",   "comparisons", "summary", "acceptances"};
    struct input start = {.text = input->text}; /* with no file, so that nothing is used up */
    AUTO(json_splitter) splitter = {0};
    json_splitter_init(&splitter, &start);
    struct error ignored;
    if (!json_splitter_take(&splitter, '{'))
        return false;
    json_auto_t *key = json_splitter_value(&splitter, &ignored);
    return name_index(keys, COUNT_OF(keys), json_string_value(key)) >= 0 &&
           json_splitter_take(&splitter, ':') && json_splitter_peek(&splitter) != '{';
}

void result_document_release(struct result_document *document)
{
    result_release(&document->result);
    acceptances_release(&document->acceptances);
    *document = (struct result_document){0};
}
