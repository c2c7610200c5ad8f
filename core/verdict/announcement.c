#include "core/verdict/announcement.h"

#include <stdlib.h>

#include "core/base/alloc.h"

void announcements_release(struct announcements *announcements)
{
    FOR_EACH (announcement, announcements->items, announcements->count) {
        free(announcement->benchmark);
        free(announcement->metric);
        free(announcement->news);
        free(announcement->commit);
    }
    free(announcements->items);
    *announcements = (struct announcements){0};
}
