#include "adapters/link/command.h"

#include <fnmatch.h>
#include <string.h>
#define HAVE_DECL_BASENAME 1
#include <libiberty/libiberty.h>

#include "adapters/os/files.h"
#include "adapters/os/replacement.h"
#include "core/base/intern.h"

enum { MOST_RESPONSE_FILES = 64, MOST_RESPONSE_BYTES = 64 << 20 };

enum value_form {
    NO_VALUE,
    LONG_VALUE,  /* --name VALUE or --name=VALUE, with one dash or two */
    SHORT_VALUE, /* -n VALUE or -nVALUE */
};

struct option_rule {
    enum argument_kind kind;
    enum value_form form;
    const char *names; /* each between spaces */
};

/* An option that is not here is passed on as it is, and so is its value. */
static const struct option_rule elf_options[] = {
    {ARGUMENT_PARTIAL, NO_VALUE, " r i Ur relocatable "},
    {ARGUMENT_STATIC, NO_VALUE, " Bstatic static dn non_shared "},
    {ARGUMENT_DYNAMIC, NO_VALUE, " Bdynamic dy call_shared "},
    {ARGUMENT_PUSH_STATE, NO_VALUE, " push-state "},
    {ARGUMENT_POP_STATE, NO_VALUE, " pop-state "},
    {ARGUMENT_EXTRACTION, NO_VALUE, " whole-archive no-whole-archive start-lib end-lib "},
    {ARGUMENT_REPORT, NO_VALUE,
     " M print-map t trace verbose cref stats print-gc-sections print-icf-sections save-temps "
     "time-trace repro incremental incremental-full incremental-update separate-debug-file "},
    {ARGUMENT_REPORT, LONG_VALUE,
     " Map dependency-file out-implib reproduce why-extract print-archive-stats time-trace "
     "time-trace-file print-symbol-counts print-symbol-order thinlto-cache-dir lto-obj-path "
     "opt-remarks-filename print-gc-sections save-temps separate-debug-file stats "},
    {ARGUMENT_OUTPUT, LONG_VALUE, " output "},
    {ARGUMENT_LIBRARY, LONG_VALUE, " library "},
    {ARGUMENT_SEARCH_PATH, LONG_VALUE, " library-path "},
    {ARGUMENT_RUN_PATH, LONG_VALUE, " rpath "},
    {ARGUMENT_PLUGIN, LONG_VALUE, " plugin plugin-opt "},
    {ARGUMENT_SCRIPT, LONG_VALUE,
     " script dT default-script version-script dynamic-list export-dynamic-symbol-list "
     "retain-symbols-file symbol-ordering-file section-ordering-file call-graph-ordering-file "
     "just-symbols "},
    {ARGUMENT_OTHER, LONG_VALUE,
     " soname h dynamic-linker I rpath-link auxiliary f filter F audit depaudit P entry e "
     "undefined u exclude-libs flavor m z "},
    {ARGUMENT_OUTPUT, SHORT_VALUE, " o "},
    {ARGUMENT_LIBRARY, SHORT_VALUE, " l "},
    {ARGUMENT_SEARCH_PATH, SHORT_VALUE, " L "},
    {ARGUMENT_RUN_PATH, SHORT_VALUE, " R "},
    {ARGUMENT_SCRIPT, SHORT_VALUE, " T "},
    {0},
};

static const struct option_rule go_options[] = {
    {ARGUMENT_OUTPUT, LONG_VALUE, " o "},
    {ARGUMENT_IMPORT_LIST, LONG_VALUE, " importcfg "},
    {ARGUMENT_REPORT, LONG_VALUE, " tmpdir cpuprofile memprofile capturehostobjs "},
    {0},
};

static bool matches_any(const char *string, const char *const *globs)
{
    while (*globs && fnmatch(*globs, string, 0) != 0)
        globs++;
    return *globs;
}

enum linker linker_at(const char *program)
{
    static const char *const names[] = {"ld",     "*-ld",     "ld.bfd*",  "*-ld.bfd", "*ld.gold",
                                        "*-gold", "gold",     "*ld.lld*", "lld",      "lld-[0-9]*",
                                        "mold",   "*ld.mold", "rust-lld", NULL};
    if (fnmatch("*/pkg/tool/*/link", program, 0) == 0)
        return LINKER_GO;
    AUTO_FREE char *real = matches_any(basename(program), names) ? realpath(program, NULL) : NULL;
    if (!real)
        return LINKER_NONE;
    const char *name = basename(real);
    if (strstr(name, "mold"))
        return LINKER_MOLD;
    return strstr(name, "lld") ? LINKER_LLD : strstr(name, "gold") ? LINKER_GOLD : LINKER_BFD;
}

static bool read_named(const char *cwd, const char *name, struct text *content)
{
    AUTO_FREE char *path = path_join(cwd, name);
    AUTO_FREE char *stamp = input_stamp(path); /* to read a pipe would take the linker's data */
    struct error ignored;
    return stamp && file_read(path, MOST_RESPONSE_BYTES, content, &ignored);
}

void link_words_split(const char *quoted, struct string_list *words)
{
    char **split = quoted[0] ? buildargv(quoted) : NULL;
    for (char **word = split; word && *word; word++)
        string_list_add(words, *word);
    freeargv(split);
}

static void expand(const char *cwd, const char *word, int *files_left, struct string_list *words)
{
    AUTO(text) content = {0};
    if (word[0] != '@' || *files_left <= 0 || !read_named(cwd, word + 1, &content)) {
        string_list_add(words, word);
        return;
    }
    --*files_left;
    AUTO(string_list) inner = {0};
    text_trim_end(&content);
    link_words_split(text_string(&content), &inner);
    FOR_EACH (next, inner.items, inner.count)
        expand(cwd, *next, files_left, words);
}

static void add_argument(struct link_command *command, enum argument_kind kind, const char *option,
                         const char *word, size_t prefix_length)
{
    *ARRAY_PUSH(command->arguments, command->argument_count) =
        (struct link_argument){kind,
                               alloc_string(option),
                               alloc_substring(word, prefix_length),
                               alloc_string(word + prefix_length),
                               alloc_string(""),
                               alloc_string(""),
                               INPUT_OTHER};
}

static void add_imports(struct link_command *command, const char *name)
{
    AUTO(text) content = {0};
    AUTO(string_list) lines = {0};
    read_named(command->cwd, name, &content);
    string_list_split(&lines, text_string(&content), content.length, '\n');
    FOR_EACH (line, lines.items, lines.count) {
        const char *equals = string_starts_with(*line, "package") ? strchr(*line, '=') : NULL;
        add_argument(command, ARGUMENT_IMPORT, "", *line,
                     equals ? (size_t)(equals + 1 - *line) : strlen(*line));
    }
}

/* *value is where the value starts in the word, or NULL if it is the next word. */
static bool rule_applies(const struct option_rule *rule, const char *word, const char **value)
{
    const char *name = word + (word[1] == '-' && rule->form != SHORT_VALUE ? 2 : 1);
    size_t length = strcspn(name, rule->form == LONG_VALUE ? "=" : "");
    if (rule->form == SHORT_VALUE && length)
        length = 1;
    AUTO_FREE char *sought = alloc_format(" %.*s ", (int)length, name);
    if (rule->form == NO_VALUE)
        *value = word;
    else
        *value = name[length] ? name + length + (rule->form == LONG_VALUE) : NULL;
    return !memchr(name, ' ', length) && strstr(rule->names, sought);
}

static bool is_plugin_report(const char *option)
{
    static const char *const reports[] = {"save-temps", "cache-dir=*",   "obj-path=*",
                                          "dwo_dir=*",  "opt-remarks-*", "stats-file=*",
                                          NULL};
    return matches_any(option, reports);
}

/* Returns how many words it took. */
static size_t parse_argument(struct link_command *command, const char *word, const char *next)
{
    const struct option_rule *rule = command->linker == LINKER_GO ? go_options : elf_options;
    const char *value = word;
    while (rule->names && (word[0] != '-' || !rule_applies(rule, word, &value)))
        rule++;
    if (!rule->names || (!value && !next)) {
        add_argument(command, word[0] == '-' ? ARGUMENT_OTHER : ARGUMENT_OPERAND, "", word, 0);
        return 1;
    }
    const char *given = value ? value : next;
    if (rule->kind == ARGUMENT_OUTPUT)
        alloc_replace(&command->output, path_join(command->cwd, given));
    else if (rule->kind == ARGUMENT_PARTIAL)
        command->partial = true;
    else if (rule->kind == ARGUMENT_IMPORT_LIST)
        add_imports(command, given);
    else if (rule->kind != ARGUMENT_REPORT &&
             !(rule->kind == ARGUMENT_PLUGIN && is_plugin_report(given)))
        add_argument(command, rule->kind, value ? "" : word, value ? word : next,
                     value ? (size_t)(value - word) : 0);
    return value ? 1 : 2;
}

void link_command_parse(struct link_command *command, const struct string_list *words)
{
    AUTO(string_list) all = {0};
    int files_left = MOST_RESPONSE_FILES;
    FOR_EACH (word, words->items, words->count)
        expand(command->cwd, *word, &files_left, &all);
    alloc_replace(&command->output, path_join(command->cwd, "a.out"));
    for (size_t i = 0; i < all.count;)
        i += parse_argument(command, all.items[i], all.items[i + 1]);
}

static bool take_file(struct link_argument *argument, const char *folder, const char *name)
{
    AUTO_FREE char *path = path_join(folder, name);
    char *stamp = input_stamp(path);
    if (!stamp)
        return false;
    alloc_replace(&argument->stamp, stamp);
    alloc_replace(&argument->path, alloc_string(path));
    argument->type = input_type_of(path);
    return true;
}

static void find_library(struct link_argument *library, const struct string_list *folders,
                         bool is_static)
{
    AUTO_FREE char *shared = alloc_format("lib%s.so", library->value);
    AUTO_FREE char *archive = alloc_format("lib%s.a", library->value);
    FOR_EACH (folder, folders->items, folders->count)
        if (library->value[0] == ':' ? take_file(library, *folder, library->value + 1)
                                     : (!is_static && take_file(library, *folder, shared)) ||
                                           take_file(library, *folder, archive))
            return;
}

void link_command_find_inputs(struct link_command *command)
{
    AUTO(string_list) folders = {0};
    FOR_EACH (argument, command->arguments, command->argument_count)
        if (argument->kind == ARGUMENT_SEARCH_PATH)
            string_list_add_owned(&folders, path_join(command->cwd, argument->value));
    uint64_t statics = 0; /* a stack of bits */
    FOR_EACH (argument, command->arguments, command->argument_count) {
        enum argument_kind kind = argument->kind;
        if (kind == ARGUMENT_STATIC || kind == ARGUMENT_DYNAMIC)
            statics = (statics & ~UINT64_C(1)) | (kind == ARGUMENT_STATIC);
        else if (kind == ARGUMENT_PUSH_STATE)
            statics = statics << 1 | (statics & 1);
        else if (kind == ARGUMENT_POP_STATE)
            statics >>= 1;
        else if (kind == ARGUMENT_LIBRARY)
            find_library(argument, &folders, statics & 1);
        else if (kind == ARGUMENT_OPERAND || kind == ARGUMENT_SCRIPT || kind == ARGUMENT_IMPORT)
            take_file(argument, command->cwd, argument->value);
    }
}

void link_command_take_environment(struct link_command *command, const struct string_list *env)
{
    static const char *const wanted[] = {"PATH=*",
                                         "COLLECT_GCC=*",
                                         "COLLECT_GCC_OPTIONS=*",
                                         "COLLECT_AS_OPTIONS=*",
                                         "COLLECT_LTO_*",
                                         "COMPILER_PATH=*",
                                         "GCC_EXEC_PREFIX=*",
                                         "LIBRARY_PATH=*",
                                         "LD_LIBRARY_PATH=*",
                                         "LD_RUN_PATH=*",
                                         "LDEMULATION=*",
                                         "GNUTARGET=*",
                                         "SOURCE_DATE_EPOCH=*",
                                         "GOROOT*",
                                         "GOOS=*",
                                         "GOARCH=*",
                                         "GOAMD64=*",
                                         "GOARM*",
                                         "GO386=*",
                                         "GOEXPERIMENT=*",
                                         "GOFIPS140=*",
                                         NULL};
    FOR_EACH (variable, env->items, env->count)
        if (matches_any(*variable, wanted))
            string_list_add(&command->env, *variable);
}

bool link_command_has_plugin(const struct link_command *command, const char *name)
{
    FOR_EACH (argument, command->arguments, command->argument_count)
        if (argument->kind == ARGUMENT_PLUGIN &&
            string_starts_with(basename(argument->value), name))
            return true;
    return false;
}

void link_argument_spell(const struct link_argument *argument, const char *value,
                         struct string_list *words)
{
    if (argument->option[0])
        string_list_add(words, argument->option);
    string_list_printf(words, "%s%s", argument->prefix, value);
}

/* The file is a list of strings, each ended by a NUL: the head, the variables, the arguments. */
enum { HEAD_FIELDS = 4, ARGUMENT_FIELDS = 6 };

static void append_fields(struct text *bytes, const char *const *fields, size_t count)
{
    FOR_EACH (field, fields, count)
        text_append_bytes(bytes, *field, strlen(*field) + 1);
}

bool link_command_save(const struct link_command *command, const char *path, struct error *err)
{
    AUTO(text) bytes = {0};
    text_printf(&bytes, "%d %zu %.0f", command->linker, command->env.count, command->took_s * 1e3);
    append_fields(&bytes, TUPLE("", command->program, command->cwd, command->output));
    append_fields(&bytes, (const char *const *)command->env.items, command->env.count);
    FOR_EACH (each, command->arguments, command->argument_count) {
        text_printf(&bytes, "%d %d", each->kind, each->type);
        append_fields(&bytes,
                      TUPLE("", each->option, each->prefix, each->value, each->path, each->stamp));
    }
    return file_replace(path, &bytes, err);
}

bool link_command_load(struct link_command *command, const char *path)
{
    AUTO(text) bytes = {0};
    AUTO(string_list) fields = {0};
    struct error ignored;
    file_read(path, SIZE_MAX, &bytes, &ignored);
    for (size_t at = 0; at < bytes.length; at += strlen(bytes.data + at) + 1)
        string_list_add(&fields, bytes.data + at);
    if (fields.count < HEAD_FIELDS)
        return false;
    char *rest;
    command->linker = (enum linker)strtol(fields.items[0], &rest, 10);
    size_t variables = strtoul(rest, &rest, 10);
    command->took_s = strtod(rest, NULL) / 1e3;
    command->program = alloc_string(fields.items[1]);
    command->cwd = alloc_string(fields.items[2]);
    command->output = alloc_string(fields.items[3]);
    size_t next = HEAD_FIELDS;
    for (; next < fields.count && command->env.count < variables; next++)
        string_list_add(&command->env, fields.items[next]);
    for (; next + ARGUMENT_FIELDS <= fields.count; next += ARGUMENT_FIELDS) {
        char **field = fields.items + next;
        enum argument_kind kind = (enum argument_kind)strtol(field[0], &rest, 10);
        *ARRAY_PUSH(command->arguments, command->argument_count) =
            (struct link_argument){kind,
                                   alloc_string(field[1]),
                                   alloc_string(field[2]),
                                   alloc_string(field[3]),
                                   alloc_string(field[4]),
                                   alloc_string(field[5]),
                                   (enum input_type)strtol(rest, NULL, 10)};
    }
    return next == fields.count;
}

void link_command_release(struct link_command *command)
{
    FOR_EACH (each, command->arguments, command->argument_count)
        FREE_EACH(each->option, each->prefix, each->value, each->path, each->stamp);
    FREE_EACH(command->program, command->cwd, command->output, command->arguments);
    string_list_release(&command->env);
    *command = (struct link_command){0};
}
