#include "harness/report/result/ranking_page.h"

#include "harness/report/result/wording.h"

static const char *remark_on(const struct ranking *ranking, const struct placing *placing)
{
    if (placing->status != PLACING_OK)
        return placing->status == PLACING_FAILED ? "failed" : "not measured";
    if (!placing->tied)
        return "";
    return ranking->paired ? "cannot be told from the one above"
                           : "cannot be told from the one above: no shared rounds";
}

static void add_row(struct table *table, const struct ranking *ranking,
                    const struct placing *placing)
{
    bool first = placing == ranking->placings;
    bool shared =
        placing->tied || (placing + 1 < ranking->placings + ranking->count && placing[1].tied);
    double delta = placing->value - ranking->placings->value;
    TABLE_CELLS(table, TONE_PLAIN, first ? ranking->benchmark : "", first ? ranking->metric : "");
    if (placing->rank)
        table_cell(table, TONE_PLAIN, "%s%zu", shared ? "=" : "", placing->rank);
    else
        table_cell(table, TONE_PLAIN, "-");
    TABLE_CELLS(table, placing->rank == 1 && !shared ? TONE_STRONG : TONE_PLAIN, placing->side);
    TABLE_CELLS(table, TONE_PLAIN, number_quantity(placing->value, ranking->unit).text,
                first || !placing->rank
                    ? ""
                    : wording_size(placing->change, delta, ranking->unit, !placing->tied).text);
    TABLE_CELLS(table, placing->status == PLACING_FAILED ? TONE_BAD : TONE_FAINT,
                remark_on(ranking, placing));
}

void ranking_page(const struct page *page, const struct rankings *rankings, size_t most_rows)
{
    if (!rankings->count)
        return;
    AUTO(table) table =
        table_with_columns("benchmark,metric,rank,side,value,from the best,note", "wwrwrrl");
    size_t shown = 0;
    for (; shown < rankings->count && rankings->items[shown].count <= most_rows; shown++) {
        const struct ranking *ranking = &rankings->items[shown];
        most_rows -= ranking->count;
        FOR_EACH (placing, ranking->placings, ranking->count)
            add_row(&table, ranking, placing);
    }
    page_heading(page, TONE_STRONG, "Ranking, best first");
    page_table(page, &table);
    if (shown < rankings->count)
        page_item(page, TONE_FAINT, "%zu of %zu rankings are left out", rankings->count - shown,
                  rankings->count);
}

static void put_placing(struct json_writer *json, const struct placing *placing)
{
    json_open(json, NULL, '{');
    json_put_text(json, "side", placing->side);
    json_put_text(json, "status", placing_status_names[placing->status]);
    if (placing->rank)
        json_put_count(json, "rank", placing->rank);
    else
        json_put_text(json, "rank", NULL);
    json_put_boolean(json, "tied", placing->tied);
    json_put_number(json, "value", placing->value);
    json_put_number(json, "change", placing->change);
    json_close(json, '}');
}

void rankings_put_json(struct json_writer *json, const struct rankings *rankings)
{
    if (!rankings->count)
        return;
    json_open(json, "rankings", '[');
    FOR_EACH (ranking, rankings->items, rankings->count) {
        json_open(json, NULL, '{');
        json_put_text(json, "machine", ranking->machine);
        json_put_text(json, "benchmark", ranking->benchmark);
        json_put_text(json, "metric", ranking->metric);
        json_put_text(json, "unit", ranking->unit);
        json_put_boolean(json, "paired", ranking->paired);
        json_open(json, "sides", '[');
        FOR_EACH (placing, ranking->placings, ranking->count)
            put_placing(json, placing);
        json_close(json, ']');
        json_close(json, '}');
    }
    json_close(json, ']');
}
