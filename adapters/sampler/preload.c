#include "adapters/sampler/preload.h"

#include <string.h>
#include <sys/statvfs.h>

#include "adapters/os/files.h"

static void append_to_variable(struct string_list *env, const char *name, const char *item)
{
    AUTO(text) value = {0};
    const char *own = string_list_value(env, name);
    text_append(&value, own ? own : "");
    text_append_item(&value, ":", item);
    string_list_assign(env, name, value.data);
}

bool preload_add(const char *path, const char *bytes, size_t size, struct string_list *env,
                 struct error *err)
{
    if (strpbrk(path, " :"))
        return error_set(err, "LD_PRELOAD cannot hold a path with a space or a colon; set TMPDIR "
                              "to another");
    AUTO(text) content = {0};
    text_append_bytes(&content, bytes, size);
    if (!file_write(path, &content, err))
        return false;
    struct statvfs mount;
    if (statvfs(path, &mount) == 0 && (mount.f_flag & ST_NOEXEC))
        return error_set(err, "no library can be loaded from the temporary folder, which is "
                              "mounted noexec; set TMPDIR to another");
    append_to_variable(env, "LD_PRELOAD", path);
    /* Or a program built with AddressSanitizer refuses to start. */
    append_to_variable(env, "ASAN_OPTIONS", "verify_asan_link_order=0");
    return true;
}

bool preload_add_first(const char *path, const char *bytes, size_t size, struct string_list *env,
                       struct error *err)
{
    AUTO_FREE char *others = alloc_string(string_list_value(env, "LD_PRELOAD"));
    string_list_unassign(env, "LD_PRELOAD");
    bool ok = preload_add(path, bytes, size, env, err);
    if (others)
        append_to_variable(env, "LD_PRELOAD", others);
    return ok;
}
