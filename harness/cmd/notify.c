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
static bool find_receivers(struct invocation *invocation, struct error *absent, struct error *err)
{
    struct receivers *receivers = &invocation->courier.receivers;
    const struct options *options = &invocation->options;
    const char *format = options_value(options, "format");
    const char *webhook = options_value(options, "webhook");
    if (format && !webhook) {
        struct receiver *shown = ARRAY_PUSH(receivers->items, receivers->count);
        *shown = (struct receiver){.label = alloc_string(format), .when = NOTIFY_ALWAYS};
        return payload_format_named(format, &shown->format, err);
    }
    if (config_file_find(invocation, NULL, absent)) {
        if (!config_file_parse(invocation, err))
            return false;
        error_set(absent, "%s has no `notify` entry", invocation->config_path);
    }
    return receivers_list(&invocation->config, webhook, format, invocation_observer(invocation),
                          receivers, err);
}

static bool show_waiting(struct courier *courier, struct text *out, struct error *err)
{
    AUTO(messages) messages = {0};
    if (courier->store && !outbox_list(courier->store, &messages, err))
        return false;
    if (!messages.count)
        observer_note(courier->observer, NOTE_STEP,
                      "nothing is waiting; to see a payload, name a result or add --test");
    FOR_EACH (message, messages.items, messages.count) {
        AUTO_FREE char *name = message_describe(message);
        observer_note(courier->observer, NOTE_STEP, "waiting: %s", name);
        if (!queued_body_read(courier->store, message, out, err))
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

static bool conclude(const struct invocation *invocation, struct courier *courier, bool has_news,
                     struct error *err)
{
    AUTO(messages) before = {0};
    if (!has_news && courier->store && !outbox_list(courier->store, &before, err))
        return false;
    if (!has_news && !before.count)
        observer_note(courier->observer, NOTE_STEP, "nothing is waiting");
    size_t waiting = options_has(&invocation->options, "test") ? 0 : courier_deliver(courier);
    size_t unreachable = 0;
    FOR_EACH (receiver, courier->receivers.items, courier->receivers.count)
        unreachable += has_news && !receiver->url;
    return !options_has(&invocation->options, "strict") ||
           !(waiting + courier->failures + unreachable) ||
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
    struct receivers *receivers = &invocation->courier.receivers;
    bool has_news = path || tests;
    bool only_outbox = !has_news && (dry || options_has(options, "discard"));
    struct error absent = {0};
    if (!only_outbox && !find_receivers(invocation, &absent, err))
        return false;
    if (has_news && !receivers->count && !dry)
        return error_set(err, "there is no webhook to post to, so name one with --webhook: %s",
                         absent.message);
    if (has_news && !receivers->count)
        *ARRAY_PUSH(receivers->items, receivers->count) = (struct receiver){.when = NOTIFY_ALWAYS};
    if (!tests && !open_outbox(invocation, path && !dry, err))
        return false;
    struct courier *courier = invocation_courier(invocation);
    if (options_has(options, "discard"))
        return !courier->store || courier_discard(courier, err);

    AUTO(text) preview = {0};
    courier->was_asked = true;
    courier->again = options_has(options, "again");
    courier->preview = dry ? &preview : NULL;
    struct notice notice = {.result = &document.result, .is_test = tests};
    struct error problem;
    if (has_news && !dispatch_notice(courier, notice, &problem))
        observer_note(courier->observer, NOTE_WARNING, "cannot use the outbox: %s",
                      problem.message);
    if (!dry)
        return conclude(invocation, courier, has_news, err);
    return (has_news || show_waiting(courier, &preview, err)) && output_print(&preview, err);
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
