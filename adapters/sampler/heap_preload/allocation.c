/* Stand-ins for the functions that hand out memory. */

/* Or mmap would be another name for mmap64, and a program may call either. */
#undef _FILE_OFFSET_BITS
#undef _TIME_BITS

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "adapters/sampler/heap_preload/interposer.h"
#include "adapters/sampler/heap_preload/live_heap.h"

#define CALLER ((uintptr_t)__builtin_return_address(0))

static void *count_and_leave(void *block, size_t size, uintptr_t caller)
{
    int saved_errno = errno;
    if (block)
        live_heap_add(block, size, caller);
    errno = saved_errno;
    interposer_leave();
    return block;
}

#define COUNTED(call, size)                                                                        \
    (interposer_enter() ? count_and_leave(call, size, CALLER) : interposer_ready() ? (call) : NULL)

EXPORTED void *malloc(size_t size)
{
    return COUNTED(next.malloc(size), size);
}

EXPORTED void *calloc(size_t count, size_t size)
{
    return COUNTED(next.calloc(count, size), count * size);
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size)
{
    return COUNTED(next.aligned_alloc(alignment, size), size);
}

EXPORTED void *memalign(size_t alignment, size_t size)
{
    return COUNTED(next.memalign(alignment, size), size);
}

EXPORTED void *valloc(size_t size)
{
    return COUNTED(next.valloc(size), size);
}

EXPORTED void *pvalloc(size_t size)
{
    return COUNTED(next.pvalloc(size), size);
}

EXPORTED int posix_memalign(void **block, size_t alignment, size_t size)
{
    if (!interposer_enter())
        return interposer_ready() ? next.posix_memalign(block, alignment, size) : ENOMEM;
    int failure = next.posix_memalign(block, alignment, size);
    count_and_leave(failure ? NULL : *block, size, CALLER);
    return failure;
}

/* Here and in free(), the block goes first: once it is freed, another thread may get its address.
 * libc's reallocarray() calls this. */
EXPORTED void *realloc(void *block, size_t size)
{
    if (!interposer_enter())
        return interposer_ready() ? next.realloc(block, size) : NULL;
    uint64_t removed = block ? live_heap_remove(block) : 0;
    void *resized = next.realloc(block, size);
    if (!resized && size)
        live_heap_restore(block, removed);
    return count_and_leave(resized, size, CALLER);
}

EXPORTED void free(void *block)
{
    if (!block || !interposer_ready())
        return;
    bool counted = interposer_enter();
    if (counted)
        live_heap_remove(block);
    next.free(block);
    if (counted)
        interposer_leave();
}

/* The sign of another allocator. libc maps its heap and its threads' stacks without coming here. */
static void note_mapped(size_t size)
{
    if (!interposer_enter())
        return;
    live_heap_note_mapped(size);
    interposer_leave();
}

EXPORTED void *mmap64(void *address, size_t size, int access, int flags, int fd, off64_t offset)
{
    void *mapped =
        interposer_ready() ? next.mmap64(address, size, access, flags, fd, offset) : MAP_FAILED;
    if (mapped != MAP_FAILED && (flags & (MAP_ANONYMOUS | MAP_STACK)) == MAP_ANONYMOUS &&
        !(access & PROT_EXEC))
        note_mapped(size);
    return mapped;
}

EXPORTED void *mmap(void *address, size_t size, int access, int flags, int fd, off_t offset)
{
    return mmap64(address, size, access, flags, fd, (off64_t)(unsigned long)offset);
}

EXPORTED void *sbrk(intptr_t size)
{
    void *start = interposer_ready() ? next.sbrk(size) : MAP_FAILED;
    if (start != MAP_FAILED && size > 0)
        note_mapped((size_t)size);
    return start;
}
