#include "harness/config/service.h"

#include "core/run/service_metrics.h"
#include "harness/config/keys.h"
#include "harness/config/scalar.h"

enum { USUAL_READY_TIMEOUT_S = 30 };

bool read_service(const struct reader *reader, const struct node *value, void *field)
{
    struct service_config *service = field;
    service_config_release(service);
    if (node_is_null(value) || (value->kind == NODE_SCALAR && scalar_is_off(value->text)))
        return true;
    service->ready_timeout_s = USUAL_READY_TIMEOUT_S;
    if (value->kind != NODE_MAP)
        return read_command(reader, value, &service->command);
    return keys_check(value, LEVEL_SERVICE, reader->err) &&
           keys_read(reader, value, LEVEL_SERVICE, service) &&
           (service->command.text ||
            reader_fail(reader, value,
                        "it has no command; write {command: ./server --port $PORT}"));
}

/* A threshold that the whole suite shares is meant for the program, not for a load generator. */
void service_adopt_thresholds(struct benchmark_config *benchmark, const struct node *own)
{
    static const struct {
        const char *command;
        const char *service;
    } pairs[] = {{METRIC_CPU_TIME, METRIC_SERVICE_CPU_TIME},
                 {METRIC_MAX_RSS, METRIC_SERVICE_MAX_RSS}};
    struct thresholds *thresholds = &benchmark->thresholds;
    FOR_EACH (pair, pairs, benchmark->service.command.text ? COUNT_OF(pairs) : 0) {
        struct threshold *shared = thresholds_find(thresholds, pair->command);
        if (!shared || shared->off || (own && node_find(own, pair->command)))
            continue;
        if (thresholds_find(thresholds, pair->service))
            shared->off = true;
        else
            alloc_replace(&shared->metric, alloc_string(pair->service));
    }
}

void service_config_release(struct service_config *service)
{
    command_release(&service->command);
    command_release(&service->ready);
    *service = (struct service_config){0};
}
