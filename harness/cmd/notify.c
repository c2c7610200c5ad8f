#include "adapters/formats/document/result_document.h"
#include "adapters/os/files.h"
#include "harness/cli/config_file.h"
#include "harness/cli/subcommand.h"
#include "harness/notify/queued_body.h"

static const struct flag flags[] = {
    {"dry-run", .help = "print each payload, and post nothing"},
    {"format", 0, "NAME",
     .help = "of --webhook or --dry-run: json, slack, discord, teams "
             "or mattermost"},
    {"again", .help = "post the result even if it was announced before"},
    {"test", .help = "post a test message to every webhook"},
    {"discard", .help = "drop all that is waiting"},
    {"strict", .help = "exit 2 if anything is left undelivered"},
    SHARED_FLAGS("config", "no-notify", "webhook", STORE_FLAGS),
};

static bool check_flags(const struct invocation *invocation, struct error *err)
{
    const struct options *options = &invocation->options;
    bool has_file = operand(invocation, 0);
    bool tests = options_has(options, "test");
    bool dry = options_has(options, "dry-run");
    if (has_file + tests + options_has(options, "discard") > 1)
        return error_set(err, "give only one of a result, --test and --discard");
    if (options_has(options, "no-notify"))
        return error_set(err, "--no-notify has no use here; to post nothing, use --dry-run");
    if (dry && options_has(options, "discard"))
        return error_set(err, "--dry-run alone shows what --discard would drop");
    if (options_has(options, "again") && !has_file)
        return error_set(err, "--again needs a result: benchreg notify --again RESULT.json");
    if (options_has(options, "format") && !dry && !options_has(options, "webhook"))
        return error_set(err, "--format is for --webhook or --dry-run; an entry of `notify` has "
                              "its own `format`");
    return true;
}

static bool open_outbox(struct invocation *invocation, bool create, struct error *err)
{
    AUTO_FREE char *path = invocation_database_path(invocation);
    if (!create)
        return !file_exists(path) || invocation_open_store(invocation, STORE_READ, err);
    struct error problem;
    if (!invocation_open_store(invocation, STORE_WRITE, &problem))
        invocation_note(invocation, NOTE_WARNING, "cannot use the outbox: %s", problem.message);
    return true;
}

/* `absent` says why there is no webhook, for when there is none. */
static bool find_webhooks(struct invocation *invocation, struct error *absent, struct error *err)
{
    struct webhooks *webhooks = &invocation->notifier.webhooks;
    const struct options *options = &invocation->options;
    const char *format = options_value(options, "format");
    const char *flag_url = options_value(options, "webhook");
    if (format && !flag_url) {
        struct webhook *shown = ARRAY_PUSH(webhooks->items, webhooks->count);
        *shown = (struct webhook){.label = alloc_string(format), .when = NOTIFY_ALWAYS};
        return payload_format_named(format, &shown->format, err);
    }
    if (config_file_find(invocation, NULL, absent)) {
        if (!config_file_parse(invocation, err))
            return false;
        error_set(absent, "%s has no `notify` entry", invocation->config_path);
    }
    return webhooks_list(&invocation->config, flag_url, format, invocation_observer(invocation),
                         webhooks, err);
}

static bool show_waiting(struct notifier *notifier, struct text *out, struct error *err)
{
    AUTO(messages) messages = {0};
    if (notifier->store && !outbox_list(notifier->store, &messages, err))
        return false;
    if (!messages.count)
        observer_note(notifier->observer, NOTE_STEP,
                      "nothing is waiting; to see a payload, name a result or add --test");
    FOR_EACH (message, messages.items, messages.count) {
        AUTO_FREE char *name = message_describe(message);
        observer_note(notifier->observer, NOTE_STEP, "waiting: %s", name);
        if (!queued_body_read(notifier->store, message, out, err))
            return false;
    }
    return true;
}

static bool read_result(const char *path, struct result_document *document, struct error *err)
{
    return result_document_read(path, document, err) &&
           (document->result.comparisons.count ||
            error_set(err,
                      "%s holds no verdict; give what `run`, `compare` or `versus` wrote with "
                      "--format json",
                      path));
}

static bool conclude(const struct invocation *invocation, struct notifier *notifier, bool has_news,
                     struct error *err)
{
    AUTO(messages) before = {0};
    if (!has_news && notifier->store && !outbox_list(notifier->store, &before, err))
        return false;
    if (!has_news && !before.count)
        observer_note(notifier->observer, NOTE_STEP, "nothing is waiting");
    size_t waiting = options_has(&invocation->options, "test") ? 0 : notifier_deliver(notifier);
    size_t unreachable = 0;
    FOR_EACH (webhook, notifier->webhooks.items, notifier->webhooks.count)
        unreachable += has_news && !webhook->url;
    return !options_has(&invocation->options, "strict") ||
           !(waiting + notifier->failures + unreachable) ||
           error_set(err, "not everything was delivered");
}

static bool notify_command(struct invocation *invocation, struct error *err)
{
    const struct options *options = &invocation->options;
    const char *path = operand(invocation, 0);
    bool tests = options_has(options, "test");
    bool dry = options_has(options, "dry-run");
    AUTO(result_document) document = {0};
    if (!check_flags(invocation, err) || (path && !read_result(path, &document, err)) ||
        !invocation_locate(invocation, err))
        return false;
    struct webhooks *webhooks = &invocation->notifier.webhooks;
    bool has_news = path || tests;
    bool only_outbox = !has_news && (dry || options_has(options, "discard"));
    struct error absent = {0};
    if (!only_outbox && !find_webhooks(invocation, &absent, err))
        return false;
    if (has_news && !webhooks->count && !dry)
        return error_set(err, "there is no webhook to post to, so name one with --webhook: %s",
                         absent.message);
    if (has_news && !webhooks->count)
        *ARRAY_PUSH(webhooks->items, webhooks->count) = (struct webhook){.when = NOTIFY_ALWAYS};
    if (!tests && !open_outbox(invocation, path && !dry, err))
        return false;
    struct notifier *notifier = invocation_notifier(invocation);
    if (options_has(options, "discard"))
        return !notifier->store || notifier_discard(notifier, err);

    AUTO(text) preview = {0};
    notifier->was_asked = true;
    notifier->again = options_has(options, "again");
    notifier->preview = dry ? &preview : NULL;
    struct notice notice = {.result = &document.result, .is_test = tests};
    struct error problem;
    if (has_news && !dispatch_notice(notifier, notice, &problem))
        observer_note(notifier->observer, NOTE_WARNING, "cannot use the outbox: %s",
                      problem.message);
    if (!dry)
        return conclude(invocation, notifier, has_news, err);
    return (has_news || show_waiting(notifier, &preview, err)) && output_print(&preview, err);
}

const struct subcommand notify_subcommand = {
    .syntax = {"notify", .flags = flags},
    .operands = "[RESULT.json]",
    .most_operands = 1,
    .summary = "Post a result to the webhooks, or what is still undelivered",
    .details =
        "A result is what `run` or `compare` wrote with --format json; - is standard input.\n"
        "The database holds no URL, so give the config or the --webhook that the run had.\n",
    .examples = "  benchreg notify\n"
                "  benchreg notify --test\n"
                "  benchreg notify result.json --dry-run --format slack\n",
    .run = notify_command,
};
