#include "harness/notify/announce.h"

#include "harness/notify/dispatch.h"

static bool is_silenced(const struct invocation *invocation)
{
    return options_has(&invocation->options, FLAG_NO_NOTIFY) ||
           options_has(&invocation->options, FLAG_SHARD);
}

static bool hire(struct invocation *invocation, struct courier *courier, struct error *err)
{
    *courier = (struct courier){.store = invocation->store,
                                .suite = invocation->config.name,
                                .observer = invocation_observer(invocation)};
    return receivers_list(&invocation->config, options_value(&invocation->options, FLAG_WEBHOOK),
                          NULL, courier->observer, &courier->receivers, err);
}

bool announce_prepare(struct invocation *invocation, struct error *err)
{
    AUTO(courier) courier = {0};
    return is_silenced(invocation) || hire(invocation, &courier, err);
}

static bool tell(struct invocation *invocation, const struct notice *notice, size_t *waiting,
                 struct error *err)
{
    *waiting = 0;
    if (is_silenced(invocation))
        return true;
    AUTO(courier) courier = {0};
    struct error malformed;
    if (!hire(invocation, &courier, &malformed))
        observer_note(courier.observer, NOTE_WARNING, "%s", malformed.message);
    bool ok = !notice ||
              dispatch_notice(
                  &courier, &(struct dispatch){*notice, .repository = invocation->repository}, err);
    *waiting = courier_deliver(&courier);
    return ok;
}

void announce_result(struct invocation *invocation, const struct result *result)
{
    size_t waiting;
    struct error problem;
    if (!tell(invocation, &(struct notice){.result = result}, &waiting, &problem))
        observer_note(invocation_observer(invocation), NOTE_WARNING, "cannot use the outbox: %s",
                      problem.message);
}

bool announce_step(struct invocation *invocation, const struct traced_step *step, struct error *err)
{
    size_t waiting;
    struct notice notice = {.result = step->result,
                            .commit = step->commit,
                            .subject = step->subject,
                            .after = step->after};
    return tell(invocation, &notice, &waiting, err);
}

size_t announce_waiting(struct invocation *invocation)
{
    size_t waiting;
    struct error unused;
    tell(invocation, NULL, &waiting, &unused);
    return waiting;
}
