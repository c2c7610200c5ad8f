/* The title holds none of the user's text. The lines do, so they go where a service reads no
 * markup and no mentions: a code block, or an Adaptive Card's text runs. */
#include "harness/report/chat.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

#include "harness/report/escape.h"
#include "harness/report/json.h"
#include "harness/report/number.h"
#include "harness/report/topdown_tree.h"

/* In bytes once escaped. Discord allows the least: 2,000 characters for the whole message. */
enum { MOST_LINE_BYTES = 1800, MOST_FIELD_BYTES = 160, MOST_ROWS = 15 };

struct message {
    struct text title;
    struct string_list lines;
    bool entities; /* write & < > as HTML does, which is Slack's one escape */
};

static void message_release(struct message *message)
{
    text_release(&message->title);
    string_list_release(&message->lines);
}

static const char *stand_in_for(char character, bool entities)
{
    if (character == '`')
        return "'"; /* nothing escapes the end of a code block */
    if (entities && character == '&')
        return "&amp;";
    if (entities && character == '<')
        return "&lt;";
    return entities && character == '>' ? "&gt;" : NULL;
}

static void append_field(const struct message *message, struct text *line, const char *field)
{
    AUTO(text) plain = {0};
    escape_line(&plain, field);
    size_t end = line->length + MOST_FIELD_BYTES;
    FOR_EACH (byte, plain.data, plain.length) {
        bool starts_character = (*byte & 0xc0) != 0x80;
        if (line->length >= end && starts_character) {
            text_append(line, "…");
            return;
        }
        const char *stand_in = stand_in_for(*byte, message->entities);
        text_append_bytes(line, stand_in ? stand_in : byte, stand_in ? strlen(stand_in) : 1);
    }
}

static void append_revision(struct text *text, const struct run *run)
{
    text_printf(text, "%.10s%s", run->commit, run->dirty ? " with changes" : "");
}

static void add_origin(struct message *message, const struct result *result)
{
    const struct run *head = result_head(result);
    if (!head)
        return;
    struct text line = {0};
    append_field(message, &line, head->suite);
    text_append(&line, " on ");
    append_field(message, &line, head->machine.name);
    if (head->commit) {
        text_append(&line, " at ");
        append_revision(&line, head);
    }
    if (result->kind == RESULT_COMPARE && result->runs.items[0].commit) {
        text_append(&line, ", against ");
        append_revision(&line, &result->runs.items[0]);
    }
    string_list_add_owned(&message->lines, text_take(&line));
    if (head->subject && !head->dirty) {
        append_field(message, &line, head->subject);
        string_list_add_owned(&message->lines, text_take(&line));
    }
}

static void describe_numbers(const struct comparison *comparison, struct text *text)
{
    if (isfinite(comparison->base))
        text_printf(text, "%s → ", number_quantity(comparison->base, comparison->unit).text);
    text_append(text, number_quantity(comparison->head, comparison->unit).text);
    if (isfinite(comparison->change))
        text_printf(text, ", %s", number_change(comparison->change).text);
    if (isfinite(comparison->low) && comparison->low != comparison->high)
        text_printf(text, " (%s to %s)", number_change(comparison->low).text,
                    number_change(comparison->high).text);
}

static char *make_row(const struct message *message, const struct comparison *comparison,
                      const struct result *result)
{
    struct text row = {0};
    text_printf(&row, "%s: ", verdict_names[comparison->verdict]);
    append_field(message, &row, comparison->benchmark);
    if (comparison->verdict != VERDICT_FAILED) {
        text_append(&row, ", ");
        append_field(message, &row, comparison->metric);
    }
    AUTO(text) detail = {0};
    if (isfinite(comparison->head))
        describe_numbers(comparison, &detail);
    else if (comparison->note) /* a failed command's output, on the later lines, stays in the log */
        text_append_bytes(&detail, comparison->note, strcspn(comparison->note, "\n"));
    AUTO_FREE char *shift =
        comparison->primary ? topdown_shift_describe(&result->comparisons, comparison->benchmark)
                            : NULL;
    if (shift)
        text_append_item(&detail, "; ", shift);
    text_append(&row, detail.length ? ": " : "");
    append_field(message, &row, text_string(&detail));
    const struct explanation *explanation = result_explanation(result, comparison);
    const struct function_change *culprit = explanation ? explanation_culprit(explanation) : NULL;
    if (culprit) {
        text_append(&row, "; chiefly in ");
        append_field(message, &row, culprit->function);
    }
    return text_take(&row);
}

static bool is_news(const struct comparison *comparison)
{
    return comparison->decides && (comparison->primary || comparison->verdict < VERDICT_UNCHANGED);
}

/* Worst first, for as many as fit. */
static void add_rows(struct message *message, const struct result *result)
{
    const struct comparisons *comparisons = &result->comparisons;
    AUTO_FREE struct comparison *items =
        alloc_copy(comparisons->items, comparisons->count, sizeof *items);
    comparisons_sort_worst_first(&(struct comparisons){items, comparisons->count});
    size_t bytes = 0;
    FOR_EACH (line, message->lines.items, message->lines.count)
        bytes += strlen(*line) + 1;
    size_t rows = 0;
    size_t left_out = 0;
    FOR_EACH (comparison, items, comparisons->count) {
        if (!is_news(comparison))
            continue;
        AUTO_FREE char *row = make_row(message, comparison, result);
        bytes += strlen(row) + 1;
        if (++rows > MOST_ROWS || bytes > MOST_LINE_BYTES)
            left_out++;
        else
            string_list_add(&message->lines, row);
    }
    if (left_out)
        string_list_add_owned(&message->lines, alloc_format("… and %zu more", left_out));
}

static struct message compose(const struct result *result, bool entities)
{
    struct message message = {.entities = entities};
    text_printf(&message.title, "benchreg: %s", verdict_names[result_verdict(result)]);
    add_origin(&message, result);
    add_rows(&message, result);
    return message;
}

static json_t *as_markdown(const struct message *message, const char *bold)
{
    AUTO_FREE char *lines = string_list_join(&message->lines, "\n");
    return json_sprintf("%s%s%s\n```\n%s\n```", bold, text_string(&message->title), bold, lines);
}

void chat_write_slack(const struct result *result, struct text *body)
{
    AUTO(message) message = compose(result, true);
    json_write(json_pack("{s:s, s:[{s:s, s:{s:s, s:b, s:o}}]}", "text", text_string(&message.title),
                         "blocks", "type", "section", "text", "type", "mrkdwn", "verbatim", true,
                         "text", as_markdown(&message, "*")),
               false, body);
}

void chat_write_discord(const struct result *result, struct text *body)
{
    AUTO(message) message = compose(result, false);
    json_write(json_pack("{s:o, s:{s:[]}}", "content", as_markdown(&message, "**"),
                         "allowed_mentions", "parse"),
               false, body);
}

void chat_write_mattermost(const struct result *result, struct text *body)
{
    AUTO(message) message = compose(result, false);
    json_write(json_pack("{s:o}", "text", as_markdown(&message, "**")), false, body);
}

void chat_write_teams(const struct result *result, struct text *body)
{
    AUTO(message) message = compose(result, false);
    json_t *blocks = json_pack("[{s:s, s:s, s:s}]", "type", "TextBlock", "weight", "Bolder", "text",
                               text_string(&message.title));
    FOR_EACH (line, message.lines.items, message.lines.count)
        json_array_append_new(blocks, json_pack("{s:s, s:s, s:[{s:s, s:s}]}", "type",
                                                "RichTextBlock", "spacing", "Small", "inlines",
                                                "type", "TextRun", "text", *line));
    json_t *card =
        json_pack("{s:s, s:s, s:o}", "type", "AdaptiveCard", "version", "1.2", "body", blocks);
    json_write(json_pack("{s:s, s:[{s:s, s:o}]}", "type", "message", "attachments", "contentType",
                         "application/vnd.microsoft.card.adaptive", "content", card),
               false, body);
}
