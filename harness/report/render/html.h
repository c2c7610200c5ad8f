/* The frame of an HTML page that needs nothing beside it, and may load nothing. */
#pragma once

#include "core/base/text.h"

/* `style` is the page's own, added to the common one. */
void html_begin(struct text *out, const char *title, const char *style);
/* <tag class="...">text</tag>, with the text escaped. The class may be NULL. */
void html_element(struct text *out, const char *tag, const char *class_name, const char *format,
                  ...) PRINTF_LIKE(4, 5);
/* A <pre> of the text, escaped, with its line ends and tabs. */
void html_preformatted(struct text *out, const char *string);

/* A block that scripts read with readData(id).  */
void html_data(struct text *out, const char *id, const struct text *json);
void html_script(struct text *out, const char *script);
void html_end(struct text *out);
