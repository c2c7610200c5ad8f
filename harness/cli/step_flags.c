#include "harness/cli/step_flags.h"

#include <string.h>

#include "harness/cli/config_file.h"
#include "harness/cli/filter_flags.h"
#include "harness/cli/output.h"

bool step_flags_read(struct invocation *invocation, enum store_access access,
                     struct step_survey *survey, struct error *err)
{
    const struct options *options = &invocation->options;
    if (!stored_flags_open(invocation, access, err))
        return false;
    bool found = config_file_find(invocation, NULL, err);
    bool configured = found && config_file_parse(invocation, err);
    if (!configured && options_has(options, "config"))
        return false;
    if (!configured)
        observer_note(invocation_observer(invocation), found ? NOTE_WARNING : NOTE_STEP,
                      "the default thresholds apply, because %s", err->message);
    *survey = (struct step_survey){.filter = {.repository = invocation->repository,
                                              .suite = options_value(options, "suite"),
                                              .machine = options_value(options, "machine"),
                                              .metrics = options_values(options, "metric")},
                                   .config = configured ? &invocation->config : NULL};
    return true;
}

bool step_flags_choose_format(struct invocation *invocation, const char *others, struct error *err)
{
    const struct format *format =
        format_choose(options_value(&invocation->options, "format"), output_path(invocation), err);
    invocation->format = format;
    return (format && (format->for_people || strstr(others, format->name))) ||
           error_set(err, "the formats here are text, markdown, %s; `benchreg report` writes HTML",
                     others);
}

bool step_flags_write(const struct invocation *invocation, struct text *out, struct error *err)
{
    text_trim_end(out);
    text_append_char(out, '\n');
    return output_write(invocation, out, err);
}
