#include "harness/report/render/html.h"

#include "harness/report/render/escape.h"

extern const char embedded_common_css[], embedded_common_js[];

void html_begin(struct text *out, const char *title, const char *style)
{
    text_append(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                     "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                     "script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; "
                     "frame-src blob:; base-uri 'none'; form-action 'none'\">\n"
                     "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                     "<meta name=\"referrer\" content=\"no-referrer\">\n"
                     "<meta name=\"generator\" content=\"benchreg " BENCHREG_VERSION "\">\n"
                     /* Else a browser asks the server for one. */
                     "<link rel=\"icon\" href=\"data:image/svg+xml,%3Csvg "
                     "xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%3E%3Cpath "
                     "d='M1 12h7V4h7' fill='none' stroke='%233b7ddd' stroke-width='3'/%3E"
                     "%3C/svg%3E\">\n");
    html_element(out, "title", NULL, "%s", title);
    text_printf(out, "\n<style>\n%s%s</style>\n", embedded_common_css, style);
    html_script(out, embedded_common_js);
    text_append(out, "</head>\n<body>\n");
}

void html_element(struct text *out, const char *tag, const char *class_name, const char *format,
                  ...)
{
    FORMATTED(content, format);
    if (class_name)
        text_printf(out, "<%s class=\"%s\">", tag, class_name);
    else
        text_printf(out, "<%s>", tag);
    escape_xml(out, content);
    text_printf(out, "</%s>", tag);
}

void html_preformatted(struct text *out, const char *string)
{
    text_append(out, "<pre tabindex=\"0\">\n");
    escape_xml_lines(out, string);
    text_append(out, "</pre>\n");
}

void html_data(struct text *out, const char *id, const struct text *json)
{
    text_printf(out, "<script type=\"application/json\" id=\"%s\">", id);
    /* Nothing but a < can end a script, or start a comment in one. */
    FOR_EACH (character, json->data, json->length) {
        if (*character == '<')
            text_append(out, "\\u003c");
        else
            text_append_char(out, *character);
    }
    text_append(out, "</script>\n");
}

void html_script(struct text *out, const char *script)
{
    text_printf(out, "<script>\n%s</script>\n", script);
}

void html_end(struct text *out)
{
    text_append(out, "</body>\n</html>\n");
}
