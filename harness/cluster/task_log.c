#include "harness/cluster/task_log.h"

#include <stdio.h>
#include <string.h>

#include "core/base/quotation.h"
#include "core/base/text.h"

#define OURS "benchreg: "

static void relay(struct text *message, const char *whose, struct observer *observer)
{
    static const char warning[] = OURS "warning: ";
    static const char error[] = OURS "error: ";
    text_trim_end(message);
    const char *words = text_string(message);
    if (string_starts_with(words, warning)) /* with no name, so that all shards' make one */
        observer_note(observer, NOTE_WARNING, "%s", words + strlen(warning));
    else if (string_starts_with(words, error))
        observer_note(observer, NOTE_ERROR, "%s: %s", whose, words + strlen(error));
    else if (string_starts_with(words, OURS))
        observer_note(observer, strstr(words, QUOTATION_MARK) ? NOTE_OUTPUT : NOTE_STEP, "%s: %s",
                      whose, words + strlen(OURS));
    else if (*words) /* the script's own trouble */
        observer_note(observer, NOTE_WARNING, "%s: %s", whose, words);
    text_truncate(message, 0);
}

void task_log_relay(const char *path, off_t *offset, const char *whose, struct observer *observer)
{
    FILE *log = fopen(path, "re");
    if (!log)
        return;
    AUTO(text) message = {0};
    AUTO_FREE char *line = NULL;
    size_t room = 0;
    bool found = fseeko(log, *offset, SEEK_SET) == 0;
    for (ssize_t length;
         found && (length = getline(&line, &room, log)) > 0 && line[length - 1] == '\n';
         *offset += length) {
        if (string_starts_with(line, OURS))
            relay(&message, whose, observer);
        text_append(&message, line);
    }
    relay(&message, whose, observer);
    (void)fclose(log);
}
