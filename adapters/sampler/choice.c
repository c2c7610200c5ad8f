#include "adapters/sampler/choice.h"

#define ROW(name) &name##_sampler,
static const struct sampler_kind *const kinds[] = {SAMPLERS(ROW)};

const struct sampler_kind *sampler_find(const char *name)
{
    FOR_EACH (entry, kinds, COUNT_OF(kinds))
        if (string_equal(name, (*entry)->name))
            return *entry;
    return NULL;
}

static const struct sampler_kind *choose_best(const struct sampler_request *request,
                                              struct text *passed_over, struct error *err)
{
    FOR_EACH (entry, kinds, COUNT_OF(kinds)) {
        if (!sampler_interrupts(*entry))
            continue;
        if ((*entry)->check(*entry, request, err))
            return *entry;
        error_prefix(err, "%s", (*entry)->name);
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
        return kind->check(kind, request, err) ? kind : NULL;
    error_set(err, "--sampler: there is no sampler '%s'; use one of auto", name);
    FOR_EACH (entry, kinds, COUNT_OF(kinds))
        error_append(err, ", %s", (*entry)->name);
    return NULL;
}
