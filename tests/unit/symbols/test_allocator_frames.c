#include "adapters/sampler/allocator_frames.h"
#include "tests/unit/support/unit.h"

static void check_names(char *const *names, size_t count, char *module, bool held)
{
    struct allocator_frames *frames = allocator_frames_new();
    FOR_EACH (name, names, count)
        if (allocator_frames_hold(frames, &(struct profile_function){*name, .module = module}) !=
            held)
            fail_msg("%s in %s", *name, module);
    allocator_frames_free(frames);
}

TEST(allocators_and_standard_code_are_passed_over)
{
    char *const names[] = {"xmalloc",
                           "xrealloc.part.0",
                           "g_malloc0_n",
                           "sqlite3DbMallocRawNN",
                           "luaM_realloc_",
                           "malloc_or_die",
                           "xstrdup",
                           "Pool<int>::allocate",
                           "dmd.root.rmem.Mem.xmalloc(ulong)",
                           "operator new[]",
                           "std::vector<int, std::allocator<int> >::_M_realloc_insert<int>",
                           "alloc::raw_vec::finish_grow",
                           "<alloc::vec::Vec<T> as core::clone::Clone>::clone",
                           "<T as alloc::string::ToString>::to_string",
                           "<[u8]>::to_vec",
                           "__rustc::__rdl_alloc",
                           "_d_allocmemory",
                           "std.container.array.Array!(int).Array.reserve(ulong)"};
    check_names(names, COUNT_OF(names), "program", true);
    check_names((char *[]){"fopen"}, 1, "libc.so.6", true);
    check_names((char *[]){"posix_spawn"}, 1, "benchreg-heap.so", true);
}

TEST(the_users_functions_are_not)
{
    char *const names[] = {"main",
                           "allocate_table",
                           "big_alloc",
                           "malloc_heavy",
                           "stdlib_test",
                           "core::Engine::load",
                           "object.part.0",
                           "<work::Tree as core::clone::Clone>::clone",
                           "load<std::vector<int, std::allocator<int> > >",
                           "std::_Function_handler<void (), main::{lambda()#1}>::_M_invoke"};
    check_names(names, COUNT_OF(names), "program", false);
    check_names(names, 1, "libc-client.so.2", false);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(allocators_and_standard_code_are_passed_over),
        cmocka_unit_test(the_users_functions_are_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
