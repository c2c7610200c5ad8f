#include "harness/report/profile/annotation.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/suggestion.h"
#include "core/profile/function_name.h"
#include "core/profile/function_totals.h"
#include "harness/report/render/number.h"

enum likeness { UNLIKE, LIKE_A_PART, LIKE_WITHOUT_PARAMETERS, LIKE_WITHOUT_SUFFIX, LIKE_EXACTLY };
enum { NAMES_LISTED = 10, INSTRUCTIONS_BEFORE = 2 };
static const double HOT_SHARE = 0.2;

static enum likeness likeness_of(const char *name, const char *wanted)
{
    AUTO_FREE char *stable = function_name_stable(name);
    if (string_equal(name, wanted))
        return LIKE_EXACTLY;
    if (string_equal(stable, wanted))
        return LIKE_WITHOUT_SUFFIX;
    if (string_starts_with(stable, wanted) && stable[strlen(wanted)] == '(')
        return LIKE_WITHOUT_PARAMETERS;
    return strstr(name, wanted) ? LIKE_A_PART : UNLIKE;
}

static const struct function_total *find_function(const struct profile *profile,
                                                  const struct function_totals *totals,
                                                  const char *wanted, struct error *err)
{
    struct suggestion suggestion = {.typed = wanted};
    enum likeness best = UNLIKE;
    const struct function_total *found = NULL;
    AUTO(string_list) rivals = {0};
    FOR_EACH (row, totals->rows, totals->row_count) {
        const char *name = profile->functions[row->function].name;
        enum likeness likeness = likeness_of(name, wanted);
        suggestion_offer(&suggestion, name);
        if (likeness > best) {
            string_list_release(&rivals);
            best = likeness;
            found = row;
        }
        if (likeness == best && rivals.count < NAMES_LISTED && !string_list_contains(&rivals, name))
            string_list_add(&rivals, name);
    }
    if (!found) {
        error_set(err, "the profile has no function '%s'", wanted);
        if (!suggestion_explain(&suggestion, err))
            error_append(err, "; it may have been inlined, or never sampled");
    } else if (rivals.count > 1) {
        AUTO_FREE char *names = string_list_join(&rivals, "\n  ");
        error_set(err, "'%s' fits several functions; name one, such as:\n  %s", wanted, names);
        return NULL;
    }
    return found;
}

static int by_source(const void *left, const void *right)
{
    const struct address_cost *a = left;
    const struct address_cost *b = right;
    int order = strcmp(a->file ? a->file : "", b->file ? b->file : "");
    return order ? order : ORDER(a->line, b->line);
}

static int hotter_first(const void *left, const void *right)
{
    const struct address_cost *a = left;
    const struct address_cost *b = right;
    return a->self != b->self ? ORDER(b->self, a->self) : ORDER(a->address, b->address);
}

static void sum_lines(struct annotation *annotation)
{
    SORT(annotation->address_costs, annotation->address_cost_count, by_source);
    FOR_EACH (entry, annotation->address_costs, annotation->address_cost_count) {
        annotation->self += entry->self;
        if (!entry->file)
            continue;
        if (!annotation->line_count || by_source(entry - 1, entry))
            *ARRAY_PUSH(annotation->lines, annotation->line_count) =
                (struct annotated_line){.file = entry->file, .line = entry->line};
        annotation->lines[annotation->line_count - 1].self += entry->self;
    }
    SORT(annotation->address_costs, annotation->address_cost_count, hotter_first);
}

bool annotation_init(struct annotation *annotation, const struct profile *profile,
                     const char *wanted, struct error *err)
{
    AUTO(function_totals) totals = function_totals_of(profile, ALL_THREADS);
    const struct function_total *row = find_function(profile, &totals, wanted, err);
    if (!row)
        return false;
    const struct profile_function *function = &profile->functions[row->function];
    *annotation = (struct annotation){function->name, function->binary, .whole = totals.cost};
    if (row->self <= 0)
        return error_set(err, "all of the cost of %s is in what it calls; annotate one of those",
                         annotation->function);
    FOR_EACH (entry, profile->address_costs, profile->address_cost_count)
        if (entry->function == row->function && entry->self > 0 && (entry->address || entry->file))
            *ARRAY_PUSH(annotation->address_costs, annotation->address_cost_count) = *entry;
    if (!annotation->address_costs)
        return error_set(err,
                         "this %s profile has no addresses or lines; build with -g, or use "
                         "--sampler perf or timer",
                         profile->source);
    sum_lines(annotation);
    bool has_addresses = false; /* some sources know only lines */
    FOR_EACH (entry, annotation->address_costs, annotation->address_cost_count)
        has_addresses |= entry->address != 0;
    if (!has_addresses)
        annotation->address_cost_count = 0;
    return true;
}

static enum tone add_share(struct table *table, const struct annotation *annotation, double self,
                           const char *unit)
{
    enum tone tone = self >= HOT_SHARE * annotation->self ? TONE_STRONG : TONE_PLAIN;
    table_cell(table, tone, "%.2f%%", 100 * self / annotation->self);
    table_cell(table, TONE_PLAIN, "%s", number_quantity(self, unit).text);
    return tone;
}

static void add_place(struct table *table, const char *file, unsigned line)
{
    if (file)
        table_cell(table, TONE_FAINT, "%s:%u", basename(file), line);
    else
        table_cell(table, TONE_FAINT, "%s", "");
}

static bool is_among_hottest(const struct annotation *annotation, const struct annotated_line *line,
                             size_t limit)
{
    size_t hotter = 0;
    FOR_EACH (other, annotation->lines, annotation->line_count)
        hotter += other->self > line->self || (other->self == line->self && other < line);
    return !limit || hotter < limit;
}

static void address_table(const struct page *page, const struct annotation *annotation,
                          const char *unit, size_t shown)
{
    AUTO(table) table = table_with_columns("share,cost,address,line", "rrrl");
    FOR_EACH (entry, annotation->address_costs, shown) {
        add_share(&table, annotation, entry->self, unit);
        table_cell(&table, TONE_PLAIN, "0x%" PRIx64, entry->address);
        add_place(&table, entry->file, entry->line);
    }
    page_table(page, &table);
}

/* In the code's order. A sample tends to fall just after the instruction that was slow, so each hot
 * one comes with those before it. */
static void instruction_table(const struct page *page, const struct annotation *annotation,
                              const char *unit, size_t shown)
{
    const struct instructions *all = &annotation->instructions;
    AUTO_FREE struct instruction_row {
        const struct address_cost *cost;
        bool listed;
    } *rows = alloc_zeroed(all->count, sizeof *rows);
    FOR_EACH (entry, annotation->address_costs, annotation->address_cost_count) {
        const struct instruction *found = instructions_find(all, entry->address);
        if (!found)
            continue;
        size_t at = (size_t)(found - all->items);
        rows[at].cost = entry;
        for (size_t back = 0;
             entry < annotation->address_costs + shown && back <= at && back <= INSTRUCTIONS_BEFORE;
             back++)
            rows[at - back].listed = true;
    }
    AUTO(table) table = table_with_columns("share,cost,address,line,instruction", "rrrll");
    bool any = false;
    for (size_t i = 0; i < all->count; i++) {
        if (!rows[i].listed)
            continue;
        if (any && !rows[i - 1].listed)
            TABLE_CELLS(&table, TONE_FAINT, "", "", "", "", "…");
        any = true;
        const struct address_cost *cost = rows[i].cost;
        enum tone tone = cost ? add_share(&table, annotation, cost->self, unit) : TONE_FAINT;
        if (!cost)
            TABLE_CELLS(&table, tone, "", "");
        table_cell(&table, TONE_FAINT, "0x%" PRIx64, all->items[i].address);
        add_place(&table, cost ? cost->file : NULL, cost ? cost->line : 0);
        table_cell(&table, tone, "%s", all->items[i].text);
    }
    page_table(page, &table);
}

void annotation_page(const struct page *page, const struct annotation *annotation, const char *unit,
                     size_t limit)
{
    page_heading(page, TONE_STRONG, "%s: %s of its own, %.2f%% of the whole", annotation->function,
                 number_quantity(annotation->self, unit).text,
                 100 * annotation->self / annotation->whole);
    AUTO(table) lines = table_with_columns("share,cost,line,source", "rrll");
    FOR_EACH (line, annotation->lines, annotation->line_count) {
        if (!is_among_hottest(annotation, line, limit))
            continue;
        enum tone tone = add_share(&lines, annotation, line->self, unit);
        add_place(&lines, line->file, line->line);
        table_cell(&lines, tone, "%s", line->source ? line->source : "");
    }
    page_table(page, &lines);
    size_t shown =
        limit && limit < annotation->address_cost_count ? limit : annotation->address_cost_count;
    if (instructions_find(&annotation->instructions, annotation->address_costs->address))
        instruction_table(page, annotation, unit, shown);
    else
        address_table(page, annotation, unit, shown);
    if (shown < annotation->address_cost_count)
        page_item(page, TONE_FAINT, "the hottest %zu of %zu addresses; -n 0 shows all", shown,
                  annotation->address_cost_count);
    if (!annotation->line_count)
        page_item(page, TONE_DOUBTFUL, "there are no source lines; build with -g to get them");
}

void annotation_put_json(struct json_writer *json, const struct annotation *annotation)
{
    json_open(json, "annotation", '{');
    json_put_text(json, "function", annotation->function);
    json_put_number(json, "self", annotation->self);
    json_open(json, "lines", '[');
    FOR_EACH (line, annotation->lines, annotation->line_count) {
        json_open(json, NULL, '{');
        json_put_text(json, "file", line->file);
        json_put_count(json, "line", line->line);
        json_put_number(json, "self", line->self);
        json_put_text(json, "source", line->source);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_open(json, "addresses", '[');
    FOR_EACH (entry, annotation->address_costs, annotation->address_cost_count) {
        json_open(json, NULL, '{');
        json_put_text(json, "address", figure_format("0x%" PRIx64, entry->address).text);
        json_put_text(json, "file", entry->file);
        json_put_number(json, "line", entry->file ? (double)entry->line : NAN);
        json_put_number(json, "self", entry->self);
        const struct instruction *found =
            instructions_find(&annotation->instructions, entry->address);
        json_put_text(json, "instruction", found ? found->text : NULL);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_close(json, '}');
}

void annotation_release(struct annotation *annotation)
{
    FOR_EACH (line, annotation->lines, annotation->line_count)
        free(line->source);
    free(annotation->lines);
    free(annotation->address_costs);
    instructions_release(&annotation->instructions);
    *annotation = (struct annotation){0};
}
