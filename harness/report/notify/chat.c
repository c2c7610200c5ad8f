/* Users' text goes where a service reads no markup: a code span, or an Adaptive Card's text run. */
#include "harness/report/notify/chat.h"

#include <jansson.h>
#include <string.h>

#include "harness/report/render/json.h"

#define ZERO_WIDTH_SPACE "\u200b"
#define LINK_LABEL "Open the CI run"

enum service { SLACK, DISCORD, TEAMS, MATTERMOST };

static const char *stand_in_for(const char *at, enum service service)
{
    /* No mention, even if a client or a bridge should drop the code span. */
    if (*at == '@')
        return "@" ZERO_WIDTH_SPACE;
    if (service == SLACK && strchr("&<>", *at))
        return *at == '&' ? "&amp;" : *at == '<' ? "&lt;" : "&gt;";
    if (*at == '<' && at[1] && strchr("!@#", at[1]))
        return "<" ZERO_WIDTH_SPACE;
    if (service == TEAMS) /* text runs expand {{DATE(...)}} */
        return *at == '{' ? "{" ZERO_WIDTH_SPACE : NULL;
    if (*at == '`') /* nothing escapes the end of a code span */
        return "'";
    /* The server rewrites <a|b> as a link before it reads any Markdown. */
    return service == MATTERMOST && *at == '|' ? "¦" : NULL;
}

static void append_quoted(struct text *out, const char *quoted, enum service service)
{
    for (const char *at = quoted; *at; at++) {
        const char *stand_in = stand_in_for(at, service);
        text_append_bytes(out, stand_in ? stand_in : at, stand_in ? strlen(stand_in) : 1);
    }
}

static void append_markdown(struct text *out, const struct passage *passage, enum service service)
{
    const char *bold = service == SLACK ? "*" : "**";
    FOR_EACH (span, passage->spans, passage->count) {
        if (span->style == SPAN_QUOTED) {
            text_append_char(out, '`');
            append_quoted(out, span->text, service);
            text_append_char(out, '`');
        } else if (span->style == SPAN_STRONG) {
            text_printf(out, "%s%s%s", bold, span->text, bold);
        } else {
            text_append(out, span->style == SPAN_BREAK ? "\n" : span->text);
        }
    }
}

static void append_left_out(struct text *out, const struct notice_layout *layout)
{
    if (layout->left_out)
        text_printf(out, "… and %zu more", layout->left_out);
}

/* All but the title. */
static void append_page(struct text *out, const struct notice_layout *layout, enum service service)
{
    append_markdown(out, &layout->origin, service);
    text_append_char(out, '\n');
    FOR_EACH (row, layout->rows, layout->row_count) {
        text_append_char(out, '\n');
        append_markdown(out, row, service);
    }
    text_append_char(out, '\n');
    append_left_out(out, layout);
    text_trim_end(out);
    if (layout->link)
        text_printf(out, "\n\n[" LINK_LABEL "](%s)", layout->link);
}

/* Without `verbatim`, Slack makes mentions and links of bare words. */
static json_t *slack_text(const struct text *text)
{
    return json_pack("{s:s, s:b, s:s}", "type", "mrkdwn", "verbatim", true, "text",
                     text_string(text));
}

static json_t *slack_section(const struct passage *passage)
{
    AUTO(text) text = {0};
    append_markdown(&text, passage, SLACK);
    return json_pack("{s:s, s:o}", "type", "section", "text", slack_text(&text));
}

static json_t *slack_payload(const struct notice_layout *layout)
{
    const char *title = text_string(&layout->title);
    json_t *blocks = json_pack("[{s:s, s:{s:s, s:s}}, o]", "type", "header", "text", "type",
                               "plain_text", "text", title, slack_section(&layout->origin));
    FOR_EACH (row, layout->rows, layout->row_count)
        json_array_append_new(blocks, slack_section(row));
    AUTO(text) footer = {0};
    append_left_out(&footer, layout);
    if (layout->link) {
        text_append_item(&footer, " · ", "<");
        append_quoted(&footer, layout->link, SLACK);
        text_append(&footer, "|" LINK_LABEL ">");
    }
    if (footer.length)
        json_array_append_new(
            blocks, json_pack("{s:s, s:[o]}", "type", "context", "elements", slack_text(&footer)));
    return json_pack("{s:s, s:b, s:o}", "text", title, "unfurl_links", false, "blocks", blocks);
}

static json_t *discord_payload(const struct notice_layout *layout)
{
    static const int colors[] = {[MOOD_BAD] = 0xd1242f,
                                 [MOOD_DOUBTFUL] = 0xd4a72c,
                                 [MOOD_GOOD] = 0x1a7f37,
                                 [MOOD_NEUTRAL] = 0x808080};
    AUTO(text) title = {0};
    text_printf(&title, "**%s**", text_string(&layout->title));
    AUTO(text) page = {0};
    append_page(&page, layout, DISCORD);
    return json_pack("{s:s, s:[{s:i, s:s}], s:{s:[]}}", "content", title.data, "embeds", "color",
                     colors[layout->mood], "description", page.data, "allowed_mentions", "parse");
}

static json_t *mattermost_payload(const struct notice_layout *layout)
{
    AUTO(text) page = {0};
    text_printf(&page, "#### %s\n", text_string(&layout->title));
    append_page(&page, layout, MATTERMOST);
    return json_pack("{s:s}", "text", page.data);
}

static void add_teams_passage(json_t *blocks, const struct passage *passage)
{
    json_t *runs = NULL;
    FOR_EACH (span, passage->spans, passage->count) {
        if (!runs || span->style == SPAN_BREAK) {
            const char *spacing = runs ? "None" : "Small";
            runs = json_array();
            json_array_append_new(blocks, json_pack("{s:s, s:s, s:o}", "type", "RichTextBlock",
                                                    "spacing", spacing, "inlines", runs));
        }
        if (!*span->text)
            continue;
        AUTO(text) text = {0};
        append_quoted(&text, span->text, TEAMS);
        json_array_append_new(
            runs, json_pack("{s:s, s:s, s:s*, s:s*}", "type", "TextRun", "text", text.data,
                            "weight", span->style == SPAN_STRONG ? "Bolder" : NULL, "fontType",
                            span->style == SPAN_QUOTED ? "Monospace" : NULL));
    }
}

static json_t *teams_payload(const struct notice_layout *layout)
{
    static const char *const colors[] = {[MOOD_BAD] = "Attention",
                                         [MOOD_DOUBTFUL] = "Warning",
                                         [MOOD_GOOD] = "Good",
                                         [MOOD_NEUTRAL] = "Default"};
    const char *title = text_string(&layout->title);
    json_t *blocks =
        json_pack("[{s:s, s:s, s:s, s:s, s:b, s:s}]", "type", "TextBlock", "size", "Medium",
                  "weight", "Bolder", "color", colors[layout->mood], "wrap", true, "text", title);
    add_teams_passage(blocks, &layout->origin);
    FOR_EACH (row, layout->rows, layout->row_count)
        add_teams_passage(blocks, row);
    AUTO(text) footer = {0};
    append_left_out(&footer, layout);
    if (footer.length)
        json_array_append_new(blocks, json_pack("{s:s, s:b, s:s}", "type", "TextBlock", "isSubtle",
                                                true, "text", footer.data));
    json_t *card =
        json_pack("{s:s, s:s, s:s, s:{s:s}, s:o}", "$schema",
                  "http://adaptivecards.io/schemas/adaptive-card.json", "type", "AdaptiveCard",
                  "version", "1.2", "msteams", "width", "Full", "body", blocks);
    if (layout->link)
        json_object_set_new(card, "actions",
                            json_pack("[{s:s, s:s, s:s}]", "type", "Action.OpenUrl", "title",
                                      LINK_LABEL, "url", layout->link));
    return json_pack("{s:s, s:[{s:s, s:n, s:o}]}", "type", "message", "attachments", "contentType",
                     "application/vnd.microsoft.card.adaptive", "contentUrl", "content", card);
}

/* Leaves out rows until the whole body is within `most_bytes`. No text in it can then be longer,
 * however a service counts characters. */
static void write_within(const struct notice *notice,
                         json_t *(*payload)(const struct notice_layout *layout), size_t most_bytes,
                         struct text *body)
{
    AUTO(notice_layout) layout = {0};
    notice_lay_out(notice, &layout);
    for (;; layout.row_count--, layout.left_out++) {
        AUTO(text) draft = {0};
        json_put_value(&(struct json_writer){.out = &draft}, NULL, payload(&layout));
        text_append_char(&draft, '\n');
        if (draft.length <= most_bytes || !layout.row_count) {
            text_append(body, draft.data);
            return;
        }
    }
}

/* The limits are 50 blocks and 3,000 characters a section, which no layout reaches. */
void chat_write_slack(const struct notice *notice, struct text *body)
{
    write_within(notice, slack_payload, 12000, body);
}

/* An embed's description holds 4,096 characters. */
void chat_write_discord(const struct notice *notice, struct text *body)
{
    write_within(notice, discord_payload, 4096, body);
}

/* About 28 KB, taken to be of UTF-16. */
void chat_write_teams(const struct notice *notice, struct text *body)
{
    write_within(notice, teams_payload, 14000, body);
}

/* Past 16,383 characters a post is split, perhaps inside a code span. */
void chat_write_mattermost(const struct notice *notice, struct text *body)
{
    write_within(notice, mattermost_payload, 12000, body);
}
