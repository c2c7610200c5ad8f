#include "adapters/link/relink.h"

#include <stdio.h>
#include <string.h>

#include "adapters/link/offsets.h"
#include "adapters/link/recorder.h"
#include "adapters/os/digest.h"
#include "adapters/os/files.h"

#define REFERENCE "reference"
#define ACCEPTED "accepted"

static char *input_of(const struct relink *relink, const struct link_argument *argument)
{
    return argument->path[0] ? link_record_input(relink->records, argument) : NULL;
}

const char *relink_lost_input(const struct relink *relink)
{
    FOR_EACH (argument, relink->command.arguments, relink->command.argument_count) {
        AUTO_FREE char *path = input_of(relink, argument);
        if (!path && argument->path[0])
            return argument->path;
    }
    return NULL;
}

static char *stamp_inputs(const struct relink *relink)
{
    AUTO(string_list) stamps = {0};
    FOR_EACH (argument, relink->command.arguments, relink->command.argument_count) {
        AUTO_FREE char *path = argument->type == INPUT_LINKED ? NULL : input_of(relink, argument);
        AUTO_FREE char *stamp = path ? input_stamp(path) : NULL;
        string_list_add(&stamps, string_or_empty(stamp));
    }
    return digest_strings(&stamps);
}

bool relink_has_reference(const struct relink *relink)
{
    AUTO_FREE char *accepted = file_read_value("%s/" REFERENCE "/" ACCEPTED, relink->folder);
    AUTO_FREE char *stamps = accepted ? stamp_inputs(relink) : NULL;
    return accepted && string_equal(accepted, stamps);
}

/* The output keeps its name, which a library without a soname records. */
static bool begin_run(const struct link_command *command, const char *folder, struct link_run *run,
                      struct error *err)
{
    AUTO_FREE char *outputs = path_join(folder, "output");
    AUTO_FREE char *temporaries = path_join(folder, LINK_TEMPORARIES);
    run->folder = alloc_string(folder);
    run->cwd = alloc_string(folder_exists(command->cwd) ? command->cwd : folder);
    run->output = path_join(outputs, basename(command->output));
    run->log = path_join(folder, LINK_LOG);
    string_list_add(&run->argv, command->program);
    string_list_extend(&run->env, &command->env);
    string_list_assign(&run->env, "TMPDIR", temporaries);
    return tree_remove(folder, err) && folder_make(outputs, err) && folder_make(temporaries, err);
}

/* The words go in a response file, as there may be more than the kernel takes. */
static bool end_run(const struct link_command *command, struct string_list *words,
                    struct link_run *run, struct error *err)
{
    if (command->linker == LINKER_MOLD)
        string_list_add(words, "--no-fork");
    string_list_add(words, "-o");
    string_list_add(words, run->output);
    size_t direct = string_equal(words->items[0], "-flavor") ? 2 : 0;
    AUTO(text) quoted = {0};
    for (size_t i = 0; i < words->count; i++) {
        if (i < direct) {
            string_list_add(&run->argv, words->items[i]);
            continue;
        }
        text_append_char(&quoted, '"');
        for (const char *at = words->items[i]; *at; at++)
            text_printf(&quoted, "%s%c", strchr("\"\\", *at) ? "\\" : "", *at);
        text_append(&quoted, "\"\n");
    }
    AUTO_FREE char *path = path_join(run->folder, "arguments");
    string_list_printf(&run->argv, "@%s", path);
    return file_write(path, &quoted, err);
}

/* `path` is where its file is now, if it has one. */
static void add_argument(const struct link_command *command, const struct link_argument *argument,
                         const char *path, const struct link_run *run, struct string_list *words)
{
    bool moved = path && !string_equal(path, argument->path);
    bool same_cwd = string_equal(run->cwd, command->cwd);
    AUTO_FREE char *absolute = path_join(command->cwd, argument->value);
    if (argument->kind == ARGUMENT_SEARCH_PATH && !same_cwd && argument->value[0] != '=') {
        link_argument_spell(argument, absolute, words);
    } else if (argument->kind == ARGUMENT_LIBRARY && moved && argument->type == INPUT_LINKED) {
        /* Without a soname, a library is recorded as it was named. */
        AUTO_FREE char *folder = path_parent(path);
        string_list_printf(words, "-L%s", folder);
        link_argument_spell(argument, argument->value, words);
    } else if (argument->kind == ARGUMENT_LIBRARY && moved) {
        string_list_add(words, path);
    } else {
        bool as_typed = !path || argument->kind == ARGUMENT_LIBRARY || (same_cwd && !moved);
        link_argument_spell(argument, as_typed ? argument->value : path, words);
    }
}

/* Go's linker orders the functions itself. A seed of 0 leaves them as they are. */
static bool prepare_go(const struct relink *relink, size_t seed, struct link_run *run,
                       struct error *err)
{
    const struct link_command *command = &relink->command;
    AUTO_FREE char *list = path_join(run->folder, "importcfg");
    AUTO(text) imports = {0};
    string_list_printf(&run->argv, "-o=%s", run->output);
    string_list_printf(&run->argv, "-importcfg=%s", list);
    string_list_printf(&run->argv, "-randlayout=%zu", seed);
    FOR_EACH (argument, command->arguments, command->argument_count) {
        AUTO_FREE char *path = input_of(relink, argument);
        if (argument->kind == ARGUMENT_IMPORT)
            text_printf(&imports, "%s%s\n", argument->prefix, path ? path : argument->value);
        else
            add_argument(command, argument, path, run, &run->argv);
    }
    return file_write(list, &imports, err);
}

/* A linker names the members that it takes, so their names must tell them apart. */
static bool rename_namesakes(char **path, size_t position, const struct link_run *run,
                             struct error *err)
{
    AUTO(input_file) archive = {0};
    if (!input_file_open(&archive, *path) || !archive_rename_namesakes(&archive))
        return true;
    alloc_replace(path, link_order_renamed_archive(run->folder, position, *path));
    AUTO_FREE char *folder = path_parent(*path);
    return folder_make(folder, err) &&
           file_write(*path, &(struct text){.data = archive.bytes, .length = archive.size}, err);
}

/* gcc writes what it keeps beside the output, unless -dumpdir names another place. */
static void redirect_dumps(const char *folder, struct string_list *env)
{
    AUTO(string_list) words = {0};
    AUTO(text) options = {0};
    link_words_split(string_or_empty(string_list_value(env, "COLLECT_GCC_OPTIONS")), &words);
    for (size_t i = 0; i < words.count; i++) {
        if (string_equal(words.items[i], "-dumpdir")) {
            i++;
        } else if (!string_starts_with(words.items[i], "-save-temps")) {
            text_append_quoted(&options, words.items[i]);
            text_append_char(&options, ' ');
        }
    }
    AUTO_FREE char *prefix = alloc_format("%s/", folder);
    text_append(&options, "'-dumpdir' ");
    text_append_quoted(&options, prefix);
    string_list_assign(env, "COLLECT_GCC_OPTIONS", options.data);
}

/* Has the objects that link-time optimisation generates left among the temporaries. */
static void keep_generated_objects(const struct link_command *command, struct link_run *run,
                                   struct string_list *words)
{
    const char *temporaries = string_list_value(&run->env, "TMPDIR");
    if (command->linker == LINKER_LLD || link_command_has_plugin(command, "LLVMgold")) {
        string_list_printf(words, "-plugin-opt=obj-path=%s/" LINK_GENERATED, temporaries);
    } else if (link_command_has_plugin(command, GCC_PLUGIN)) {
        string_list_add(words, "-plugin-opt=-debug");
        string_list_printf(words, "-plugin-opt=-fresolution=%s/resolution", temporaries);
        redirect_dumps(temporaries, &run->env);
    }
}

bool relink_prepare_reference(struct relink *relink, struct link_run *run, struct error *err)
{
    const struct link_command *command = &relink->command;
    AUTO_FREE char *folder = path_join(relink->folder, REFERENCE);
    if (!begin_run(command, folder, run, err))
        return false;
    if (command->linker == LINKER_GO)
        return prepare_go(relink, 0, run, err);
    AUTO(string_list) words = {0};
    for (size_t i = 0; i < command->argument_count; i++) {
        const struct link_argument *argument = &command->arguments[i];
        AUTO_FREE char *path = input_of(relink, argument);
        if (path && argument->type == INPUT_ARCHIVE && !rename_namesakes(&path, i, run, err))
            return false;
        if (argument->kind != ARGUMENT_PLUGIN ||
            !string_starts_with(argument->value, "-fresolution="))
            add_argument(command, argument, path, run, &words);
    }
    keep_generated_objects(command, run, &words);
    /* mold traces the members that it does not take too. GNU ld traces none unless asked twice. */
    string_list_add(&words, command->linker == LINKER_MOLD ? "--print-map" : "--trace");
    if (command->linker == LINKER_BFD)
        string_list_add(&words, "--trace");
    return end_run(command, &words, run, err);
}

bool relink_accept_reference(struct relink *relink, const struct link_run *run, struct error *err)
{
    AUTO_FREE char *mark = path_join(run->folder, ACCEPTED);
    AUTO_FREE char *stamps = stamp_inputs(relink);
    relink->ordered = false;
    remove(run->output);
    return file_write(mark, &(struct text){.data = stamps, .length = strlen(stamps)}, err);
}

static bool add_object(const struct link_order *order, size_t position, size_t layout,
                       const struct link_run *run, struct string_list *words, struct error *err)
{
    const struct linked_object *linked = &order->objects[position];
    struct padding paddings[GROUP_COUNT];
    if (offsets_choose(&linked->object, linked->name, order->modulus, layout, paddings)) {
        AUTO_FREE char *path = alloc_format("%s/padding-%zu.o", run->folder, position);
        if (!object_write_padding(&linked->object, paddings, (uint32_t)position, path, err))
            return false;
        string_list_add(words, path);
    }
    if (linked->in_archive)
        string_list_add(words, "--whole-archive");
    string_list_add(words, linked->path);
    if (linked->in_archive)
        string_list_add(words, "--no-whole-archive");
    return true;
}

static void imitate_product(const struct binary *product, struct link_run *run,
                            struct string_list *words)
{
    string_list_unassign(&run->env, "LD_RUN_PATH");
    if (product->run_path) {
        string_list_printf(words, "-rpath=%s", product->run_path);
        string_list_add(words,
                        product->old_run_path ? "--disable-new-dtags" : "--enable-new-dtags");
    }
    if (!product->has_debug_info)
        string_list_add(words, product->has_symbols ? "--strip-debug" : "--strip-all");
}

bool relink_prepare_layout(struct relink *relink, const struct binary *product, size_t index,
                           const char *folder, struct link_run *run, struct error *err)
{
    const struct link_command *command = &relink->command;
    struct link_order *order = &relink->order;
    if (!begin_run(command, folder, run, err))
        return false;
    if (command->linker == LINKER_GO)
        return prepare_go(relink, index + 1, run, err);
    AUTO_FREE char *reference = path_join(relink->folder, REFERENCE);
    if (!relink->ordered && !link_order_read(order, command, relink->records, reference, err))
        return false;
    relink->ordered = true;
    AUTO(string_list) words = {0};
    size_t next = 0;
    for (size_t i = 0; i < command->argument_count; i++) {
        const struct link_argument *argument = &command->arguments[i];
        for (; next < order->count && order->objects[next].argument <= i; next++)
            if (!add_object(order, next, index, run, &words, err))
                return false;
        AUTO_FREE char *path = input_of(relink, argument);
        if (argument->kind == ARGUMENT_RUN_PATH)
            string_list_printf(&words, "-rpath-link=%s", argument->value);
        else if (!order->replaced[i])
            add_argument(command, argument, path, run, &words);
    }
    imitate_product(product, run, &words);
    return end_run(command, &words, run, err);
}

void relink_release(struct relink *relink)
{
    link_command_release(&relink->command);
    link_order_release(&relink->order);
    free(relink->folder);
    *relink = (struct relink){0};
}

void link_run_release(struct link_run *run)
{
    string_list_release(&run->argv);
    string_list_release(&run->env);
    FREE_EACH(run->folder, run->cwd, run->output, run->log);
    *run = (struct link_run){0};
}
