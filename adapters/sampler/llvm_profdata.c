#include "adapters/sampler/llvm_profdata.h"

#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "adapters/os/files.h"
#include "adapters/os/launcher.h"
#include "adapters/os/signals.h"

#define OVERRIDE "LLVM_PROFDATA"

enum { TIMEOUT_S = 600 };

/* INSTR_PROF_RAW_VERSION, by release. */
static const struct {
    uint32_t format;
    const char *releases;
} formats[] = {
    {4, "9 or older"}, {5, "10 to 12"},  {7, "13"},           {8, "14 to 17"},
    {9, "18"},         {10, "19 to 22"}, {11, "23 or newer"},
};

static void add_matches(const char *folder, const char *pattern, struct string_list *programs)
{
    AUTO(text) escaped = {0};
    for (const char *next = folder; *next; next++)
        text_printf(&escaped, strchr("*?[\\", *next) ? "\\%c" : "%c", *next);
    text_printf(&escaped, "/%s", pattern);
    glob_t found;
    if (glob(escaped.data, 0, NULL, &found) != 0)
        return;
    FOR_EACH (path, found.gl_pathv, found.gl_pathc) {
        AUTO_FREE char *real = realpath(*path, NULL);
        if (real && path_is_executable(real) && !string_list_contains(programs, real))
            string_list_add(programs, real);
    }
    globfree(&found);
}

static void add_installed(const struct string_list *env, struct string_list *programs)
{
    const char *search_path = string_list_value(env, "PATH");
    AUTO(string_list) folders = {0};
    if (search_path)
        string_list_split(&folders, search_path, strlen(search_path), ':');
    FOR_EACH (folder, folders.items, folders.count) {
        add_matches(*folder, "llvm-profdata", programs);
        add_matches(*folder, "llvm-profdata-[0-9]*", programs);
    }
}

/* rustup and Debian both keep it in the compiler's own folder, off PATH. */
static void add_rusts(const struct string_list *env, const char *cwd, struct string_list *programs)
{
    AUTO(string_list) argv = {0};
    string_list_add(&argv, "rustc");
    string_list_add(&argv, "--print=sysroot");
    AUTO(text) sysroot = {0};
    struct error absent;
    struct child_spec spec = {.argv = &argv, .env = env, .cwd = cwd, .timeout_s = TIMEOUT_S};
    if (!child_run_checked(&spec, &sysroot, &absent))
        return;
    text_trim_end(&sysroot);
    add_matches(text_string(&sysroot), "lib/rustlib/*/bin/llvm-profdata", programs);
}

static void advise(const char *raw_path, const struct string_list *tried, struct error *err)
{
    struct {
        uint64_t magic;
        uint64_t version; /* with flags in its upper half */
    } header = {0};
    AUTO_CLOSE int fd = open(raw_path, O_RDONLY | O_CLOEXEC);
    if (fd < 0 || read(fd, &header, sizeof header) != sizeof header)
        header.version = 0;
    uint32_t format = (uint32_t)header.version;
    const char *releases = NULL;
    FOR_EACH (known, formats, COUNT_OF(formats))
        releases = known->format == format ? known->releases : releases;
    AUTO_FREE char *last_words = alloc_string(err->message);
    AUTO_FREE char *names = string_list_join(tried, ", ");
    error_set(err, "no llvm-profdata here reads the program's counts, which are in raw format %u",
              (unsigned)format);
    if (releases)
        error_append(err, ", that of LLVM %s", releases);
    error_append(err, ". Install the compiler's own: llvm-N for clang-N, rust-web-llvm for "
                      "Debian's rustc-web, or `rustup component add llvm-tools`; or name it in "
                      "$" OVERRIDE);
    if (tried->count)
        error_append(err, ". Tried %s, of which the last: %s", names, last_words);
}

static bool merge_with(const char *program, const struct string_list *arguments,
                       struct child_spec spec, struct error *err)
{
    AUTO(string_list) argv = {0};
    string_list_add(&argv, program);
    string_list_extend(&argv, arguments);
    spec.argv = &argv;
    return child_run_checked(&spec, NULL, err);
}

bool llvm_profdata_merge(struct llvm_profdata *tool, const struct string_list *raw_paths,
                         const char *text_path, const struct string_list *env, const char *cwd,
                         struct error *err)
{
    AUTO(string_list) arguments = {0};
    const char *const start[] = {"merge", "--text", "-o", text_path};
    FOR_EACH (word, start, COUNT_OF(start))
        string_list_add(&arguments, *word);
    string_list_extend(&arguments, raw_paths);
    struct child_spec spec = {.env = env, .cwd = cwd, .timeout_s = TIMEOUT_S};

    const char *named = string_list_value(env, OVERRIDE);
    named = named ? named : getenv(OVERRIDE);
    if (named && *named)
        return merge_with(named, &arguments, spec, err) ||
               error_prefix(err, "$" OVERRIDE " cannot read the program's counts; name the "
                                 "compiler's own llvm-profdata, or unset it");
    if (tool->program && merge_with(tool->program, &arguments, spec, err))
        return true;

    /* Each refuses a format that is not its own, so trying them is the surest match. */
    AUTO(string_list) programs = {0};
    add_installed(env, &programs);
    for (size_t i = 0; !signals_received(); i++) {
        if (i == programs.count)
            add_rusts(env, cwd, &programs);
        if (i == programs.count)
            break;
        if (merge_with(programs.items[i], &arguments, spec, err)) {
            alloc_replace(&tool->program, alloc_string(programs.items[i]));
            return true;
        }
    }
    advise(raw_paths->items[0], &programs, err);
    return false;
}

void llvm_profdata_release(struct llvm_profdata *tool)
{
    alloc_replace(&tool->program, NULL);
}
