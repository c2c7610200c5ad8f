#include "harness/report/profile/cause_text.h"

#include <math.h>

#include "harness/report/profile/short_name.h"

char *cause_touch_words(const struct cause *cause)
{
    if (cause->touched_caller)
        return alloc_format("called by the changed %s", short_name(cause->touched_caller).text);
    return alloc_string(cause->touched == IN_DIFF_YES  ? "changed"
                        : cause->touched == IN_DIFF_NO ? "not changed"
                                                       : "");
}

char *causes_words(const struct causes *causes)
{
    struct text words = {0};
    FOR_EACH (cause, causes->items, causes->count) {
        text_append_item(&words, "; ", short_name(cause->function).text);
        text_printf(&words, " %s", number_delta(cause->delta, cause->unit).text);
        if (cause->file)
            text_printf(&words, " at %s:%u", cause->file, cause->line);
        else if (cause->caller && !string_equal(cause->caller, cause->touched_caller))
            text_printf(&words, " for %s", short_name(cause->caller).text);
        AUTO_FREE char *touch = cause_touch_words(cause);
        if (*touch)
            text_printf(&words, " (%s)", touch);
    }
    return causes->count ? text_take(&words) : NULL;
}

void touch_put_json(struct json_writer *json, enum in_diff touched)
{
    if (touched == IN_DIFF_UNKNOWN)
        json_put_text(json, "touched", NULL);
    else
        json_put_boolean(json, "touched", touched == IN_DIFF_YES);
}

void causes_put_json(struct json_writer *json, const struct causes *causes)
{
    json_open(json, "causes", '[');
    FOR_EACH (cause, causes->items, causes->count) {
        json_open(json, NULL, '{');
        json_put_text(json, "metric", cause->metric);
        json_put_text(json, "against", cause->against);
        json_put_text(json, "function", cause->function);
        json_put_text(json, "caller", cause->caller);
        json_put_text(json, "event", cause->event);
        json_put_text(json, "unit", cause->unit);
        json_put_exact(json, "delta", cause->delta);
        json_put_exact(json, "change", cause->change);
        json_put_text(json, "file", cause->file);
        json_put_number(json, "line", cause->file ? (double)cause->line : NAN);
        touch_put_json(json, cause->touched);
        json_put_text(json, "touched_caller", cause->touched_caller);
        json_close(json, '}');
    }
    json_close(json, ']');
}
