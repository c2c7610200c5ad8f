#include "core/base/observer.h"

void observer_note(struct observer *observer, enum note_level level, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *message = alloc_vformat(format, arguments);
    va_end(arguments);
    observer->note(observer, level, message);
}
