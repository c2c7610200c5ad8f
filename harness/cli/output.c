#include "harness/cli/output.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "adapters/os/files.h"
#include "adapters/os/replacement.h"
#include "adapters/os/signals.h"
#include "harness/cli/config_file.h"
#include "harness/judge/rank.h"
#include "harness/judge/shard_join.h"
#include "harness/judge/shard_set.h"
#include "harness/judge/suite_mean.h"
#include "harness/report/result/wording.h"

const char *output_path(const struct invocation *invocation)
{
    const char *path = options_value(&invocation->options, "output");
    return string_equal(path, "-") ? NULL : path;
}

bool output_check_path(const char *path, struct error *err)
{
    if (path && store_recognise(path))
        return error_set(err,
                         "%s is a database, which would be lost; write to another file, and name "
                         "the history with --db",
                         path);
    return !path || file_check_writable(path, err);
}

bool output_is(const struct invocation *invocation, const char *format)
{
    return string_equal(invocation->format->name, format);
}

bool output_is_plain(const struct format *format)
{
    return format->for_people || string_equal(format->name, "json");
}

bool output_prepare(struct invocation *invocation, struct error *err)
{
    const char *path = output_path(invocation);
    const struct option *option = options_find(&invocation->options, "format");
    /* Other formats than the table's are the command's own business. */
    enum value_kind kind = option ? option->flag->kind : VALUE_TEXT;
    const char *name = kind == VALUE_TEXT ? NULL : options_value(&invocation->options, "format");
    invocation->format = format_choose(name, path, err);
    if (kind == VALUE_PLAIN_FORMAT && !(invocation->format && output_is_plain(invocation->format)))
        return error_set(err, "the formats of %s are text, markdown and json",
                         invocation->options.command);
    return invocation->format && output_check_path(path, err);
}

struct page output_page(const struct invocation *invocation, struct text *out)
{
    const struct options *options = &invocation->options;
    const char *separator = options_value(options, "field-separator");
    return (struct page){
        .out = out,
        .markdown = invocation->format && invocation->format->markdown,
        .color = console_wants_color(options, output_path(invocation) ? -1 : STDOUT_FILENO),
        .verbose = options_has(options, "verbose"),
        .separator = string_equal(separator, "\\t") ? "\t" : separator,
        .project = invocation->project,
        .screen_columns = console_columns(output_path(invocation) ? -1 : STDOUT_FILENO),
    };
}

bool output_print(const struct text *content, struct error *err)
{
    return (fwrite(text_string(content), 1, content->length, stdout) == content->length &&
            fflush(stdout) == 0) ||
           error_set_errno(err, "cannot write to standard output");
}

bool output_print_guarded(const struct text *content, struct error *err)
{
    AUTO(text) guarded = {0};
    return output_print(console_guard(content, &guarded), err);
}

bool output_write(const struct invocation *invocation, const struct text *content,
                  struct error *err)
{
    const char *path = output_path(invocation);
    if (path)
        return file_replace(path, content, err);
    bool may_respell = output_is_plain(invocation->format);
    return may_respell ? output_print_guarded(content, err) : output_print(content, err);
}

static bool write_result(const struct invocation *invocation, const struct result *result,
                         struct error *err)
{
    AUTO(text) report = {0};
    struct page page = output_page(invocation, &report);
    invocation->format->write(&page, result);
    return output_write(invocation, &report, err);
}

static enum exit_status status_of(const struct result *result, bool strict)
{
    switch (result_verdict(result)) {
    case VERDICT_FAILED:
        return STATUS_FAILED;
    case VERDICT_REGRESSION:
        return STATUS_REGRESSION;
    default:
        return strict && result_is_open(result) ? STATUS_INCONCLUSIVE : STATUS_OK;
    }
}

/* A shard is judged with the others, when they are merged. */
static bool check_gates(const struct result *result, struct error *err)
{
    const struct run *head = result_head(result);
    const struct comparison *first = result->comparisons.items;
    if (!first || (head && head->shard.count) || !result_lacks_usable_gate(result))
        return true;
    return error_set(err,
                     "nothing was judged, because no gated metric could be measured (%s: %s: %s); "
                     "gate one that can be, under `thresholds`",
                     first->benchmark, first->metric, string_or_empty(first->note));
}

bool output_conclude(struct invocation *invocation, struct result *result, bool measured,
                     struct error *err)
{
    const struct run *head = result_head(result);
    if (!measured && !(head && (head->benchmark_count || result->timeline)))
        return false;
    /* Its judging was not finished, which only the file can tell `merge`. */
    if (head && head->shard.count && (!measured || signals_received()))
        result->runs.items[head - result->runs.items].partial = true;
    rank_sides(result);
    comparisons_sort_worst_first(&result->comparisons);
    suite_means_judge(result);
    bool written = write_result(invocation, result, err);
    if (!measured)
        return false;
    invocation->status = status_of(result, options_has(&invocation->options, "strict"));
    if (result->kind == RESULT_STAT || result->kind == RESULT_HISTORY || signals_received())
        return written;
    AUTO_FREE char *headline = wording_headline(result);
    if (!written) {
        invocation_note(invocation, NOTE_WARNING, "%s; the report is lost", headline);
    } else if (output_path(invocation)) {
        invocation_note(invocation, NOTE_STEP, "%s; the report is in %s", headline,
                        output_path(invocation));
    }
    struct error problem;
    if (!dispatch_and_deliver(invocation_notifier(invocation), (struct notice){.result = result},
                              &problem))
        notifier_warn(&invocation->notifier, &problem);
    return written && check_gates(result, err);
}

/* The shards have judged already. Only the config's `notify` is still of use. */
static bool find_webhooks(struct invocation *invocation, struct error *err)
{
    if (invocation->config_path || options_has(&invocation->options, "no-notify"))
        return true;
    struct error none;
    if (!config_file_find(invocation, NULL, &none))
        invocation_note(invocation, NOTE_STEP, "no config's webhooks are told, because %s",
                        none.message);
    else if (!config_file_parse(invocation, err))
        return false;
    return invocation_prepare_webhooks(invocation, err);
}

bool output_conclude_shards(struct invocation *invocation, struct result *joined,
                            const struct string_list *machines, struct error *err)
{
    if (!shard_set_check(joined, machines, err))
        return error_prefix(err, "there is no verdict");
    shards_drop_repeated_removals(joined);
    return find_webhooks(invocation, err) && output_conclude(invocation, joined, true, err);
}

bool output_conclude_backfill(struct invocation *invocation, const struct result *result,
                              const char *heading, const char *warning, struct error *err)
{
    AUTO(text) summary = {0};
    struct page page = output_page(invocation, &summary);
    page_heading(&page, TONE_STRONG, "%s", heading);
    FOR_EACH (run, result->runs.items, result->runs.count) {
        const struct benchmark *failed = run_first_failure(run);
        if (failed)
            invocation->status = STATUS_FAILED;
        if (failed && run->commit)
            page_item(&page, TONE_BAD, "%.10s: %.*s", run->commit,
                      (int)strcspn(failed->failure, "\n"), failed->failure);
    }
    if (warning)
        page_item(&page, TONE_DOUBTFUL, "%s", warning);
    return invocation->format->for_people ? output_write(invocation, &summary, err)
                                          : write_result(invocation, result, err);
}
