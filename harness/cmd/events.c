#include <string.h>

#include "adapters/perf/counter_survey.h"
#include "harness/cli/subcommand.h"
#include "harness/report/render/json.h"

static const struct flag flags[] = {
    {"all", .help = "also what cannot be counted, and why"},
    SHARED_FLAGS(PLAIN_REPORT_FLAGS),
};

static const char *const family_names[FAMILY_COUNT] = {"software", "hardware", "cache", "sysfs",
                                                       "libpfm4"};

static void put_json(struct json_writer *json, const struct surveyed_event *event)
{
    json_open(json, NULL, '{');
    json_put_text(json, "name", event->name);
    json_put_text(json, "kind", family_names[event->family]);
    json_put_boolean(json, "countable", !event->reason);
    if (event->reason)
        json_put_text(json, "reason", event->reason);
    else
        json_put_text(json, "meter", event->from_rusage ? METER_RUSAGE : METER_PERF);
    if (!event->reason && event->user_only)
        json_put_text(json, "scope", SCOPE_USER);
    json_close(json, '}');
}

static void add_cells(struct table *table, const struct surveyed_event *event)
{
    enum tone tone = event->reason ? TONE_FAINT : TONE_PLAIN;
    TABLE_CELLS(table, tone, event->name, family_names[event->family]);
    if (event->reason)
        table_cell(table, tone, "not supported: %s", event->reason);
    else
        table_cell(table, tone, "%s",
                   event->from_rusage ? "from rusage"
                   : event->user_only ? "user code only"
                                      : "");
}

static void write_json(const struct page *page, const struct event_survey *survey, bool all)
{
    struct json_writer json = json_begin(page->out, JSON_INDENTED);
    json_open(&json, "events", '[');
    FOR_EACH (event, survey->items, survey->count)
        if (all || !event->reason)
            put_json(&json, event);
    json_close(&json, ']');
    json_close(&json, '}');
}

static void write_table(const struct page *page, const struct event_survey *survey, bool all)
{
    AUTO(table) table = table_with_columns("event,kind,limit", "lll");
    size_t hidden = 0;
    FOR_EACH (event, survey->items, survey->count) {
        if (event->reason && !all)
            hidden++;
        else
            add_cells(&table, event);
    }
    page_table(page, &table);
    if (hidden)
        page_item(page, TONE_FAINT, "%zu of %zu cannot be counted here; --all says why.", hidden,
                  survey->count);
}

static bool list_events(struct invocation *invocation, struct error *err)
{
    const struct string_list *patterns = &invocation->options.operands;
    AUTO(string_list) globs = {0};
    FOR_EACH (pattern, patterns->items, patterns->count)
        string_list_add_owned(&globs, strpbrk(*pattern, "*?[") ? alloc_string(*pattern)
                                                               : alloc_format("*%s*", *pattern));
    AUTO(event_survey) survey = {0};
    event_survey_init(&survey, &globs, "", NULL);
    if (!survey.count) {
        AUTO_FREE char *wanted = string_list_join(patterns, "' or '");
        return error_set(err, "no event matches '%s'; `benchreg events --all` lists every name",
                         wanted);
    }
    AUTO(counter_access) access = {0};
    counter_access_init(&access, "", NULL);
    FOR_EACH (paragraph, access.advice.items, access.advice.count)
        invocation_note(invocation, NOTE_WARNING, "%s", *paragraph);
    AUTO(text) out = {0};
    struct page page = output_page(invocation, &out);
    (output_is(invocation, "json") ? write_json : write_table)(
        &page, &survey, options_has(&invocation->options, "all"));
    return output_write(invocation, &out, err);
}

const struct subcommand events_subcommand = {
    .syntax = {"events", .flags = flags},
    .operands = "[PATTERN...]",
    .most_operands = ANY_OPERANDS,
    .summary = "List the events that this user can count on this machine",
    .details = "Each is tried out first. A pattern is a glob, or else a part of a name.\n",
    .examples = "  benchreg events\n"
                "  benchreg events --all cache '*-misses'\n",
    .run = list_events,
};
