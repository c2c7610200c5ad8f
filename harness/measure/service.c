#include "harness/measure/service.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "adapters/os/clock.h"
#include "adapters/os/files.h"
#include "adapters/os/ports.h"

static const double LONGEST_LINGER_S = 65; /* TIME_WAIT lasts a minute */
static const double RELEASE_S = 2;         /* for another's server that is just ending */

int service_fixed_port(const struct benchmark_config *config)
{
    const char *named = string_list_value(&config->env, "PORT");
    long port = config->service.port || !named ? config->service.port : strtol(named, NULL, 10);
    return config->service.command.text && port > 0 && port <= UINT16_MAX ? (int)port : 0;
}

static bool choose_port(struct runner *runner, struct error *err)
{
    struct service *service = runner->service;
    if (!service->port_is_fixed && !(service->port = port_reserve(&service->reservation, err)))
        return false;
    AUTO_FREE char *port = alloc_format("%d", service->port);
    string_list_assign(&runner->env, "PORT", port);
    string_list_release(&runner->argv);
    runner_command(runner, &runner->config->command, &runner->argv);
    return true;
}

bool service_open(struct runner *runner, struct error *err)
{
    if (!runner->config->service.command.text)
        return true;
    int fixed = service_fixed_port(runner->config);
    runner->service = alloc_zeroed(1, sizeof *runner->service);
    *runner->service = (struct service){fixed, fixed != 0, -1, SAMPLE_WINDOW_CLOSED,
                                        .log_path = path_join(runner->scratch.path, "service.log")};
    return choose_port(runner, err);
}

void service_close(struct runner *runner)
{
    struct service *service = runner->service;
    if (!service)
        return;
    service_stop(runner);
    descriptor_close(&service->reservation);
    FREE_EACH(service->log_path, service->pending.message, service);
    runner->service = NULL;
}

void service_expand_port(const struct runner *runner, struct string_list *argv)
{
    FOR_EACH (word, argv->items, runner->service ? argv->count : 0) {
        struct text expanded = {0};
        for (const char *at = *word; *at;) {
            size_t name = strspn(at + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789");
            size_t length = string_starts_with(at, "${PORT}")              ? strlen("${PORT}")
                            : string_starts_with(at, "$PORT") && name == 4 ? strlen("$PORT")
                                                                           : 0;
            if (length)
                text_printf(&expanded, "%d", runner->service->port);
            else
                text_append_char(&expanded, *at);
            at += length ? length : 1;
        }
        alloc_replace(word, text_take(&expanded));
    }
}

void service_stop(struct runner *runner)
{
    struct service *service = runner->service;
    if (!service)
        return;
    launcher_close(service->launcher);
    service->launcher = NULL;
    string_list_release(&service->argv);
    child_outcome_release(&service->outcome);
    tree_usage_release(&service->usage);
    live_tree_unpin(&(struct live_tree){0}, &service->pinning);
    service->runs = 0;
    service->sampled = false;
    memset(service->was_measured, 0, sizeof service->was_measured);
}

/* This takes the place of the command's own failure, which it will have caused. */
static void fail(struct runner *runner, const char *how)
{
    AUTO_FREE char *summary = command_summary(&runner->config->service.command);
    runner->failure.status = BENCHMARK_FAILED;
    alloc_replace(&runner->failure.message, alloc_format("the service `%s` %s", summary, how));
}

static void show_log(const struct runner *runner)
{
    AUTO(child_outcome) printed = {0};
    AUTO_FREE char *summary = command_summary(&runner->config->service.command);
    struct error ignored;
    file_read(runner->service->log_path, 64 << 20, &printed.err, &ignored);
    child_show_output(&printed, summary, runner->options.observer);
}

/* How it ended, or NULL while it is up. A daemon's first process exits with 0, and leaves others.
 */
static char *describe_death(struct service *service, const struct live_tree *tree)
{
    bool is_alive = live_tree_is_alive(tree);
    if (!launcher_has_ended(service->launcher, is_alive ? 0 : 0.2))
        return NULL;
    if (!child_exited_with(&service->outcome, 0) || !service->outcome.report.left_survivors)
        return child_describe_end(&service->spec, &service->outcome);
    /* The listing can miss a process that is just passing to its new parent. */
    AUTO(live_tree) again = {0};
    if (!is_alive)
        live_tree_list(&again, launcher_pid(service->launcher));
    return is_alive || live_tree_is_alive(&again) ? NULL : alloc_string("ended in the background");
}

static bool is_listened_on(int port)
{
    AUTO(listeners) listeners = {0};
    listeners_read(&listeners);
    FOR_EACH (listener, listeners.items, listeners.count)
        if (listener->port == port)
            return true;
    return !listeners.count && port_accepts(port); /* /proc may not tell */
}

static bool await_free_port(struct runner *runner, struct error *err)
{
    struct service *service = runner->service;
    for (double deadline_s = clock_now_s() + RELEASE_S; is_listened_on(service->port);) {
        if (clock_now_s() > deadline_s)
            return error_refuse(err,
                                "another program listens on port %d, which the service of %s is to "
                                "use; stop that program, or have the service listen on $PORT with "
                                "no fixed `port`",
                                service->port, runner->config->name);
        if (!clock_sleep(0.05))
            return error_set(err, "interrupted");
    }
    return true;
}

static bool launch(struct runner *runner, const struct run_setting *setting, struct error *err)
{
    struct service *service = runner->service;
    remove(service->log_path);
    runner_command(runner, &runner->config->service.command, &service->argv);
    service->spec = (struct child_spec){.argv = &service->argv,
                                        .env = &runner->env,
                                        .cwd = runner->cwd,
                                        .stdout_path = service->log_path,
                                        .stderr_path = service->log_path,
                                        .fixed_layout = !runner->config->aslr,
                                        .spare_survivors = true,
                                        .filter = setting->filter};
    service->sampled = setting->metered && runner->sampler;
    struct meter *sampler = service->sampled ? &runner->sampler->meter : NULL;
    /* Most memory is first touched at the start. */
    if (sampler)
        sample_window_set(&service->window, sampling_is_of_memory(runner->options.sampling));
    if (sampler && sampler->ops->adjust)
        sampler->ops->adjust(sampler, &service->spec);
    pid_t child;
    return (service->launcher = launcher_open(err)) &&
           launcher_hold(service->launcher, &service->spec, &service->outcome, &child, err) &&
           (!sampler || !child || sampler->ops->attach(sampler, 0, child, err)) &&
           launcher_release(service->launcher, err);
}

/* `why_not` is left NULL if it is ready. */
static bool ask_if_ready(struct runner *runner, const struct run_setting *setting, double left_s,
                         char **why_not, struct error *err)
{
    const struct command *ready = &runner->config->service.ready;
    if (!ready->text) {
        if (!port_accepts(runner->service->port))
            *why_not = alloc_format("nothing accepted a connection on port %d ($PORT)",
                                    runner->service->port);
        return true;
    }
    AUTO(string_list) argv = {0};
    runner_command(runner, ready, &argv);
    struct child_spec spec = {&argv, &runner->env, runner->cwd, .timeout_s = fmax(left_s, 0.1),
                              .filter = setting->filter};
    AUTO(child_outcome) outcome = {0};
    if (!launcher_run(runner->launcher, &spec, &outcome, err))
        return false;
    AUTO_FREE char *summary = command_summary(ready);
    AUTO_FREE char *end = child_describe_end(&spec, &outcome);
    if (!child_exited_with(&outcome, 0))
        *why_not = alloc_format("`%s` %s", summary, end);
    return true;
}

static void fail_unready(struct runner *runner, const struct live_tree *tree, const char *why)
{
    AUTO(text) how = {0};
    text_printf(&how, "was not ready within its `ready_timeout` of %g s: %s",
                runner->config->service.ready_timeout_s, why);
    AUTO(listeners) listeners = {0};
    listeners_read(&listeners);
    FOR_EACH (listener, listeners.items, listeners.count) {
        if (listener->port == runner->service->port ||
            !live_tree_may_hold_socket(tree, listener->inode))
            continue;
        text_printf(&how, ". It listens on port %d; have it use $PORT, or give it `port: %d`",
                    listener->port, listener->port);
        break;
    }
    fail(runner, how.data);
}

static bool check_listener(const struct runner *runner, const struct live_tree *tree,
                           struct error *err)
{
    AUTO(listeners) listeners = {0};
    listeners_read(&listeners);
    FOR_EACH (listener, listeners.items, listeners.count)
        if (listener->port == runner->service->port &&
            !live_tree_may_hold_socket(tree, listener->inode))
            return error_refuse(err,
                                "what listens on port %d is no process of the service of %s, so "
                                "it cannot be measured. The service's command must start the "
                                "server itself, and not through Docker or systemd",
                                listener->port, runner->config->name);
    return true;
}

static bool await_ready(struct runner *runner, const struct run_setting *setting, struct error *err)
{
    struct service *service = runner->service;
    double began_s = clock_now_s();
    double deadline_s = began_s + runner->config->service.ready_timeout_s;
    for (;;) {
        AUTO_FREE char *why_not = NULL;
        if (!ask_if_ready(runner, setting, deadline_s - clock_now_s(), &why_not, err))
            return false;
        AUTO(live_tree) tree = {0};
        (why_not ? live_tree_list : live_tree_list_at_rest)(&tree, launcher_pid(service->launcher));
        AUTO_FREE char *death = describe_death(service, &tree);
        if (death) {
            bool ran = service->outcome.report.failed_step == STEP_NONE;
            AUTO_FREE char *how = alloc_format("%s%s", death, ran ? " before it was ready" : "");
            fail(runner, how);
            return true;
        }
        if (!why_not)
            return check_listener(runner, &tree, err);
        if (clock_now_s() >= deadline_s) {
            fail_unready(runner, &tree, why_not);
            return true;
        }
        if (!clock_sleep(fmin(0.002 + (clock_now_s() - began_s) / 20, 0.1)))
            return error_set(err, "interrupted");
    }
}

/* A server that lacks SO_REUSEADDR cannot bind the port that it has just served on. */
static bool outlast_old_connections(struct runner *runner, struct error *err)
{
    struct service *service = runner->service;
    if (!service->port_is_fixed && !runner->config->setup.count)
        return choose_port(runner, err);
    observer_note(runner->options.observer, NOTE_WARNING,
                  "the service of %s did not start, perhaps because port %d has just been used; "
                  "waiting up to a minute for that. A server that sets SO_REUSEADDR need not wait",
                  runner->config->name, service->port);
    double deadline_s = clock_now_s() + LONGEST_LINGER_S;
    while (port_lingers(service->port) && clock_now_s() < deadline_s)
        if (!clock_sleep(0.25))
            return error_set(err, "interrupted");
    return true;
}

/* Whether it says what strerror(EADDRINUSE) does, or Node's name for that. */
static bool blames_port(const struct service *service)
{
    AUTO(text) log = {0};
    struct error ignored;
    file_read(service->log_path, 1 << 20, &log, &ignored);
    return strcasestr(text_string(&log), "in use") || strstr(text_string(&log), "EADDRINUSE");
}

bool service_start(struct runner *runner, const struct run_setting *setting, struct error *err)
{
    struct service *service = runner->service;
    if (!service)
        return true;
    bool is_special =
        setting->filter || service->spec.filter || (setting->metered && runner->sampler);
    if (service->launcher && !is_special)
        return true;
    const struct services *all = runner->options.services;
    FOR_EACH (other, all->runners, all->count)
        if (other == runner || !(all->together || setting->sharers))
            service_stop(other);
    for (bool is_last = false;; is_last = true) {
        alloc_replace(&runner->failure.message, NULL);
        if (!await_free_port(runner, err))
            return false;
        bool lingers = port_lingers(service->port);
        if (!launch(runner, setting, err) || !await_ready(runner, setting, err))
            return false;
        if (!runner->failure.message)
            return true;
        service_stop(runner);
        bool can_move = !service->port_is_fixed && !runner->config->setup.count;
        if (is_last || !lingers || !(can_move || blames_port(service)))
            break;
        if (!outlast_old_connections(runner, err))
            return false;
    }
    /* What fails under a filter is run again without it. */
    if (!setting->filter)
        show_log(runner);
    return true;
}

void service_begin_run(struct runner *runner)
{
    struct service *service = runner->service;
    if (!service || !service->launcher)
        return;
    AUTO(live_tree) tree = {0};
    live_tree_list_at_rest(&tree, launcher_pid(service->launcher));
    service->pin_errno = 0;
    if (runner->setting.sharers && !runner->setting.sliced)
        service->pin_errno = live_tree_pin(&tree, runner->setting.cpu, &service->pinning);
    else
        live_tree_unpin(&tree, &service->pinning);
    tree_usage_read(&service->usage, launcher_pid(service->launcher), &tree);
    if (service->sampled && runner->setting.metered)
        sample_window_set(&service->window, true);
}

void service_stall(struct runner *runner)
{
    AUTO(live_tree) tree = {0};
    live_tree_list(&tree, launcher_pid(runner->service->launcher));
    live_tree_signal(&tree, SIGSTOP);
    runner->service->stalls = true;
}

void service_resume(struct runner *runner)
{
    struct service *service = runner->service;
    AUTO(live_tree) tree = {0};
    if (service->stalls)
        live_tree_list(&tree, launcher_pid(service->launcher));
    live_tree_signal(&tree, SIGCONT);
    service->stalls = false;
}

/* Samples are taken from the server, so it is the server's time that they must account for. */
static void collect_samples(struct runner *runner)
{
    const struct service *service = runner->service;
    int64_t cpu_ns = (int64_t)(service->cpu_s * 1e9);
    int64_t sys_ns = (int64_t)(fmin(service->sys_s, service->cpu_s) * 1e9);
    struct child_outcome served = {.report.usage = {.user_ns = cpu_ns - sys_ns, .sys_ns = sys_ns}};
    AUTO(readings) none = {0};
    runner->sampler->meter.ops->collect(&runner->sampler->meter, 0, &served, &none);
}

void service_end_run(struct runner *runner)
{
    struct service *service = runner->service;
    if (!service || !service->launcher)
        return;
    service_resume(runner);
    AUTO(live_tree) tree = {0};
    live_tree_list_at_rest(&tree, launcher_pid(service->launcher));
    struct tree_usage before = service->usage;
    tree_usage_read(&service->usage, launcher_pid(service->launcher), &tree);
    service->cpu_s = fmax((double)(service->usage.cpu_ns - before.cpu_ns) / 1e9, 0);
    service->sys_s = fmax((double)(service->usage.sys_ns - before.sys_ns) / 1e9, 0);
    struct child_report *report = &runner->outcome.report;
    service->wall_s = (double)report->usage.wall_ns / 1e9;
    report->pin_errno = report->pin_errno ? report->pin_errno : service->pin_errno;
    service->report = load_report_read(text_string(&runner->outcome.out));
    service->runs++;
    service->was_measured[runner->setting.mode] |= runner->setting.metered;

    /* Its client may hear of a server's death before it has ended. */
    if (runner->failure.message)
        launcher_has_ended(service->launcher, 0.5);
    AUTO_FREE char *death = describe_death(service, &tree);
    if (death) {
        AUTO_FREE char *how = alloc_format("%s while it was in use", death);
        fail(runner, how);
    }
    if (runner->failure.message && !runner->setting.filter)
        show_log(runner);
    bool was_sampled = service->sampled && runner->setting.metered;
    if (was_sampled) {
        sample_window_set(&service->window, false);
        collect_samples(runner);
    }
    if (was_sampled || runner->setting.filter || runner->failure.message)
        service_stop(runner);
}
