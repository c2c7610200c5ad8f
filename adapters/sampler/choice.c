#include "adapters/sampler/choice.h"

#include "adapters/sampler/calls.h"
#include "adapters/sampler/ghc.h"
#include "adapters/sampler/llvm.h"
#include "adapters/sampler/perf.h"
#include "adapters/sampler/timer.h"

/* The best comes first. */
static const struct entry {
    const struct sampler_kind *kind;
    bool statistical;
} entries[] = {
    {&perf_sampler, true},  {&timer_sampler, true}, {&calls_sampler, false},
    {&llvm_sampler, false}, {&ghc_sampler, false},  {NULL, false},
};

const struct sampler_kind *sampler_find(const char *name)
{
    for (const struct entry *entry = entries; entry->kind; entry++)
        if (string_equal(name, entry->kind->name))
            return entry->kind;
    return NULL;
}

bool sampler_is_statistical(const struct sampler_kind *kind)
{
    const struct entry *entry = entries;
    while (entry->kind && entry->kind != kind)
        entry++;
    return entry->statistical;
}

static const struct sampler_kind *choose_best(const struct sampler_request *request,
                                              struct text *passed_over, struct error *err)
{
    for (const struct entry *entry = entries; entry->kind; entry++) {
        if (!entry->statistical)
            continue;
        if (entry->kind->check(request, err))
            return entry->kind;
        error_prefix(err, "%s", entry->kind->name);
        text_append_item(passed_over, "\n", err->message);
    }
    error_set(err, "no sampler can do that here\n%s", text_string(passed_over));
    return NULL;
}

const struct sampler_kind *sampler_choose(const char *name, const struct sampler_request *request,
                                          struct text *passed_over, struct error *err)
{
    if (!name || string_equal(name, "auto"))
        return choose_best(request, passed_over, err);
    const struct sampler_kind *kind = sampler_find(name);
    if (kind)
        return kind->check(request, err) ? kind : NULL;
    error_set(err, "--sampler: there is no sampler '%s'; use one of auto", name);
    for (const struct entry *entry = entries; entry->kind; entry++)
        error_append(err, ", %s", entry->kind->name);
    return NULL;
}
