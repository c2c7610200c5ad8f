/* GHC's cost-centre report, as +RTS -p, -P or -pj writes it. */
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "adapters/formats/lines.h"
#include "adapters/formats/profiles/profile_format.h"
#include "core/run/metric.h"

#define TITLE "Time and Allocation Profiling Report"

struct report {
    struct profile *profile;
    const char *event;
    size_t thread;
    double tick_s;
    double ticks;
    double bytes;
};

struct costs {
    uint64_t entries;
    double ticks;
    double bytes;
};

static size_t add_centre(const struct report *report, size_t parent, const char *label,
                         const char *module, struct costs costs)
{
    struct profile *profile = report->profile;
    /* Every module has a CAF, and many have a `go`. */
    AUTO_FREE char *name =
        string_equal(label, module) ? alloc_string(label) : alloc_format("%s.%s", module, label);
    size_t position =
        profile_node(profile, report->thread, parent, profile_function(profile, name, ""));
    struct profile_node *node = &profile->nodes[position];
    node->calls += costs.entries;
    if (string_equal(report->event, GHC_TIME)) {
        node->self += costs.ticks * report->tick_s;
        node->samples += (uint64_t)round(costs.ticks);
    } else {
        node->self +=
            string_equal(report->event, METRIC_CALLS) ? (double)costs.entries : costs.bytes;
    }
    return position;
}

struct tree {
    bool has_raw_costs; /* -P */
    size_t *ancestors;
    size_t depth;
    size_t row_count;
    double ticks; /* summed over the rows */
    double bytes;
};

static void tree_release(struct tree *tree)
{
    free(tree->ancestors);
}

/* LABEL MODULE [SOURCE] NUMBER ENTRIES %TIME %ALLOC %TIME %ALLOC [TICKS BYTES], one space in for
 * each level. A source may hold spaces, so the numbers are taken from the end. */
static bool read_row(const struct report *report, struct tree *tree, char *line)
{
    struct costs costs = {0};
    if (tree->has_raw_costs && !(word_as_amount(word_take_last(line), &costs.bytes) &&
                                 word_as_amount(word_take_last(line), &costs.ticks)))
        return false;
    double shares[4];
    for (size_t i = COUNT_OF(shares); i-- > 0;)
        if (!word_as_amount(word_take_last(line), &shares[i]) || shares[i] > 101)
            return false;
    uint64_t number;
    size_t depth = strspn(line, " ");
    char *rest = NULL;
    if (!word_as_count(word_take_last(line), &costs.entries) ||
        !word_as_count(word_take_last(line), &number) || depth > tree->depth)
        return false;
    const char *label = strtok_r(line, " \t", &rest);
    const char *module = strtok_r(NULL, " \t", &rest);
    if (!module)
        return false;
    if (!tree->has_raw_costs) {
        costs.ticks = report->ticks * shares[0] / 100;
        costs.bytes = round(report->bytes * shares[1] / 100);
    }
    size_t node =
        add_centre(report, depth ? tree->ancestors[depth - 1] : PROFILE_ROOT, label, module, costs);
    tree->depth = depth;
    *ARRAY_PUSH(tree->ancestors, tree->depth) = node;
    tree->row_count++;
    tree->ticks += costs.ticks;
    tree->bytes += costs.bytes;
    return true;
}

/* The report has no end mark, but its rows must add up to its totals. */
static bool is_whole(const struct report *report, const struct tree *tree)
{
    double rounding = tree->has_raw_costs ? 0 : 0.0005 * (double)tree->row_count;
    return tree->row_count && tree->ticks >= report->ticks * (1 - rounding) &&
           tree->bytes >= report->bytes * (1 - rounding);
}

static bool read_tree(struct lines *lines, const struct report *report, struct error *err)
{
    AUTO(tree) tree = {.has_raw_costs = string_ends_with(lines->line.data, "bytes")};
    for (char *line; (line = lines_next(lines));)
        if (*line && !read_row(report, &tree, line))
            return lines_refuse(lines, "a row of the cost-centre tree", err);
    if (!is_whole(report, &tree))
        return error_set(err, "its rows fall short of its totals; the file is cut short, so write "
                              "it again");
    if (!tree.has_raw_costs && !string_equal(report->event, METRIC_CALLS))
        caveats_add(&report->profile->caveats, "rounded",
                    "+RTS -p rounds each cost to 0.1%% of the whole; -P does not");
    return true;
}

/* The number that follows `marker`, less its commas. */
static void take_figure(const char *line, const char *marker, double *figure)
{
    const char *at = strstr(line, marker);
    if (!at)
        return;
    AUTO(text) digits = {0};
    at += strlen(marker);
    for (at += strspn(at, " \t"); *at && *at != ' '; at++)
        if (*at != ',')
            text_append_char(&digits, *at);
    if (!word_as_amount(digits.data, figure))
        *figure = NAN;
}

static bool read_text(const struct text *content, struct report *report, struct error *err)
{
    AUTO(lines) lines = lines_of(content);
    lines_next_filled(&lines);
    char *line = lines_next_filled(&lines);
    char *rest = NULL;
    const char *program = line ? strtok_r(line, " \t", &rest) : NULL;
    report->thread = profile_thread(report->profile, program ? program : "", 0, 0);
    double tick_us = NAN;
    double tick_ms = NAN;
    while ((line = lines_next(&lines))) {
        if (string_starts_with(line, "COST CENTRE") && strstr(line, " entries "))
            break;
        if (strstr(line, "total time")) {
            take_figure(line, "(", &report->ticks);
            take_figure(line, "@", strstr(line, " ms") ? &tick_ms : &tick_us);
        }
        take_figure(line, "total alloc =", &report->bytes);
    }
    report->tick_s = isnan(tick_us) ? tick_ms / 1e3 : tick_us / 1e6;
    if (!line || isnan(report->tick_s + report->ticks + report->bytes))
        return error_set(err, "it lacks its %s; the file is cut short, so write it again",
                         line ? "totals" : "cost-centre tree");
    return read_tree(&lines, report, err);
}

/* Jansson bounds the depth. */
static bool read_json_stack(const struct report *report, const json_t *centres, json_t *stack,
                            size_t parent)
{
    json_int_t id = 0;
    json_int_t entries = 0;
    struct costs costs = {0};
    json_t *children = NULL;
    if (json_unpack(stack, "{s:I, s:I, s:F, s:F, s:o}", "id", &id, "entries", &entries, "ticks",
                    &costs.ticks, "alloc", &costs.bytes, "children", &children) ||
        entries < 0 || !(costs.ticks >= 0 && costs.ticks < 1e18 && costs.bytes >= 0))
        return false;
    costs.entries = (uint64_t)entries;
    AUTO_FREE char *key = alloc_format("%lld", (long long)id);
    const char *label = NULL;
    const char *module = NULL;
    if (json_unpack(json_object_get(centres, key), "{s:s, s:s}", "label", &label, "module",
                    &module))
        return false;
    /* Unlike the text, it has a stack for every CAF of every library. */
    if (entries == 0 && costs.ticks == 0 && costs.bytes == 0 && !json_array_size(children))
        return true;
    size_t node = add_centre(report, parent, label, module, costs);
    for (size_t i = 0; i < json_array_size(children); i++)
        if (!read_json_stack(report, centres, json_array_get(children, i), node))
            return false;
    return true;
}

static bool read_json(const struct text *content, struct report *report, struct error *err)
{
    json_error_t problem;
    const char *start = strchr(content->data, '{');
    json_auto_t *root = json_loads(start, 0, &problem);
    if (!root)
        return error_set(err, "line %d is not JSON (%s); if the file is cut short, write it again",
                         problem.line, problem.text);
    const char *program = NULL;
    json_t *list = NULL;
    json_t *stack = NULL;
    if (json_unpack_ex(root, &problem, 0, "{s:s, s:F, s:F, s:o, s:o}", "program", &program,
                       "tick_interval", &report->tick_s, "total_alloc", &report->bytes,
                       "cost_centres", &list, "profile", &stack))
        return error_set(err, "%s; write it again with +RTS -pj", problem.text);
    report->tick_s = fabs(report->tick_s) / 1e6;
    report->thread = profile_thread(report->profile, program, 0, 0);
    json_auto_t *centres = json_object();
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *centre = json_array_get(list, i);
        AUTO_FREE char *key =
            alloc_format("%lld", (long long)json_integer_value(json_object_get(centre, "id")));
        json_object_set(centres, key, centre);
    }
    return read_json_stack(report, centres, stack, PROFILE_ROOT) ||
           error_set(err, "a stack lacks its costs or its cost centre; write it again with -pj");
}

static bool is_json(const struct text *content)
{
    AUTO(lines) lines = lines_of(content);
    const char *line = lines_next_filled(&lines);
    return line && *line == '{' && strstr(content->data, "\"rts_arguments\"");
}

static bool read_report(const struct text *content, const char *event, struct profile *profile,
                        struct error *err)
{
    event = event ? event : GHC_TIME;
    const char *unit = string_equal(event, GHC_TIME)           ? UNIT_SECONDS
                       : string_equal(event, METRIC_ALLOCATED) ? UNIT_BYTES
                       : string_equal(event, METRIC_CALLS)     ? UNIT_COUNT
                                                               : NULL;
    if (!unit)
        return error_set(err,
                         "it has no event '%s'; use one of " GHC_TIME ", " METRIC_ALLOCATED
                         ", " METRIC_CALLS,
                         event);
    profile_describe(profile, METER_GHC, event, unit);
    profile->counts_calls = true;
    struct report report = {profile, event, .ticks = NAN, .bytes = NAN};
    if (!(is_json(content) ? read_json : read_text)(content, &report, err))
        return false;
    profile->allocated_bytes += report.bytes;
    return true;
}

static bool recognises(const struct text *content)
{
    AUTO(lines) lines = lines_of(content);
    const char *line = lines_next_filled(&lines);
    return (line && strstr(line, TITLE)) || is_json(content);
}

const struct profile_format ghc_prof_format = {false, recognises, read_report};
