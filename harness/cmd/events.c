#include <jansson.h>
#include <string.h>

#include "adapters/perf/counter_survey.h"
#include "harness/cli/output.h"
#include "harness/cli/subcommand.h"
#include "harness/report/render/json.h"

enum { FLAG_ALL = FLAG_OWN };
OWN_FLAGS(own_flags) = {
    [FLAG_ALL - FLAG_OWN] = {"all", .help = "also what cannot be counted, and why"},
};

static const char *const family_names[FAMILY_COUNT] = {"software", "hardware", "cache", "sysfs",
                                                       "libpfm4"};

static void add_json(json_t *rows, const struct surveyed_event *event)
{
    json_t *row = json_pack("{s:o, s:s, s:b}", "name", json_from_text(event->name), "kind",
                            family_names[event->family], "countable", !event->reason);
    if (event->reason)
        json_object_set_new(row, "reason", json_string(event->reason));
    else
        json_object_set_new(row, "meter",
                            json_string(event->from_rusage ? METER_RUSAGE : METER_PERF));
    if (!event->reason && event->user_only)
        json_object_set_new(row, "scope", json_string(SCOPE_USER));
    json_array_append_new(rows, row);
}

static void add_cells(struct table *table, const struct surveyed_event *event)
{
    enum tone tone = event->reason ? TONE_FAINT : TONE_PLAIN;
    table_cell(table, tone, "%s", event->name);
    table_cell(table, tone, "%s", family_names[event->family]);
    if (event->reason)
        table_cell(table, tone, "not supported: %s", event->reason);
    else
        table_cell(table, tone, "%s",
                   event->from_rusage ? "from rusage"
                   : event->user_only ? "user code only"
                                      : "");
}

static void write_survey(const struct page *page, const struct event_survey *survey, bool all,
                         bool json)
{
    json_auto_t *rows = json_array();
    AUTO(table) table = table_with_columns("event,kind,limit", "lll");
    size_t hidden = 0;
    FOR_EACH (event, survey->items, survey->count) {
        if (event->reason && !all)
            hidden++;
        else if (json)
            add_json(rows, event);
        else
            add_cells(&table, event);
    }
    if (json) {
        json_write(json_pack("{s:i, s:O}", "schema", 1, "events", rows), true, page->out);
        return;
    }
    page_table(page, &table);
    if (hidden)
        page_item(page, TONE_FAINT, "%zu of %zu cannot be counted here; --all says why.", hidden,
                  survey->count);
}

static bool list_events(struct invocation *invocation, struct error *err)
{
    const struct string_list *patterns = &invocation->options.operands;
    bool json = string_equal(invocation->format->name, "json");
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
        observer_note(invocation_observer(invocation), NOTE_WARNING, "%s", *paragraph);
    AUTO(text) out = {0};
    struct page page = output_page(invocation, &out);
    write_survey(&page, &survey, options_has(&invocation->options, FLAG_ALL), json);
    return output_write(invocation, &out, err);
}

const struct subcommand events_subcommand = {
    .syntax = {"events", .groups = FLAGS_PLAIN_REPORT, .own_flags = own_flags},
    .operands = "[PATTERN...]",
    .most_operands = ANY_OPERANDS,
    .summary = "List the events that this user can count on this machine",
    .details = "Each is tried out first. A pattern is a glob, or else a part of a name.\n",
    .examples = "  benchreg events\n"
                "  benchreg events --all cache '*-misses'\n",
    .run = list_events,
};
