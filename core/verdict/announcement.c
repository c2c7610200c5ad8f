#include "core/verdict/announcement.h"

#include <stdlib.h>

#include "core/base/alloc.h"

void announcements_release(struct announcements *announcements)
{
    FOR_EACH (announcement, announcements->items, announcements->count)
        FREE_EACH(announcement->benchmark, announcement->metric, announcement->news,
                  announcement->commit);
    free(announcements->items);
    *announcements = (struct announcements){0};
}
