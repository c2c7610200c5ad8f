#include "adapters/link/recorder.h"

#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "adapters/link/binary.h"
#include "adapters/os/digest.h"
#include "adapters/os/files.h"

#define KEPT "kept"

struct recorded_link {
    struct link_command command;
    struct timespec began;
    char *stamp;    /* of the output: what was there before the link, and then what it made */
    char *identity; /* NULL until its output has been seen */
    bool superseded;
};

struct link_recorder {
    struct trace_listener listener;
    char *records;
    char *root;
    struct timespec began;
    struct recorded_link *links;
    size_t link_count;
};

static char *kept_name(const struct link_argument *argument)
{
    AUTO(string_list) version = {0};
    string_list_add(&version, argument->path);
    string_list_add(&version, argument->stamp);
    return digest_strings(&version);
}

/* It has the original's name, which linker scripts and --exclude-libs may ask for. */
static char *kept_path(const char *records, const struct link_argument *argument)
{
    AUTO_FREE char *name = kept_name(argument);
    return alloc_format("%s/" KEPT "/%s/%s", records, name, basename(argument->path));
}

static bool is_as_stamped(const char *path, const char *stamp)
{
    AUTO_FREE char *now = input_stamp(path);
    return string_equal(now, stamp);
}

static double seconds_between(struct timespec from, struct timespec to)
{
    return (double)(to.tv_sec - from.tv_sec) + (double)(to.tv_nsec - from.tv_nsec) / 1e9;
}

static bool is_within(const char *path, const char *folder)
{
    return string_starts_with(path, folder) && strchr("/", path[strlen(folder)]);
}

/* They are copied, since a hard link would show a file that is overwritten, and the build could
 * notice it. A copy that fails shows when the link is replayed. */
static void keep_inputs(const struct link_recorder *recorder, const struct link_command *command)
{
    FOR_EACH (argument, command->arguments, command->argument_count) {
        struct stat status;
        if (stat(argument->path, &status) != 0 ||
            (!is_within(argument->path, recorder->root) &&
             seconds_between(recorder->began, status.st_ctim) < 0))
            continue;
        AUTO_FREE char *copy = kept_path(recorder->records, argument);
        struct error ignored;
        if (!file_exists(copy))
            input_copy(argument->path, copy, &ignored);
    }
}

static void look_at_output(struct recorded_link *link)
{
    const char *output = link->command.output;
    AUTO(binary) binary = {0};
    struct stat status;
    if (link->identity || link->superseded || is_as_stamped(output, link->stamp) ||
        stat(output, &status) != 0 || !binary_read(&binary, output))
        return;
    link->identity = alloc_string(binary.identity);
    link->command.took_s = seconds_between(link->began, status.st_mtim);
    alloc_replace(&link->stamp, input_stamp(output));
}

static void before_change(struct trace_listener *listener, const char *path)
{
    struct link_recorder *recorder = (struct link_recorder *)listener;
    FOR_EACH (link, recorder->links, recorder->link_count)
        if (!link->identity && is_within(link->command.output, path))
            look_at_output(link);
}

static bool is_linker(const char *program)
{
    return linker_at(program) != LINKER_NONE;
}

/* As the tracer spells paths. */
static char *with_real_folder(const char *path)
{
    AUTO_FREE char *folder = path_parent(path);
    AUTO_FREE char *real = realpath(folder, NULL);
    return path_join(real ? real : folder, basename(path));
}

static void before_start(struct trace_listener *listener, const struct traced_start *start)
{
    struct link_recorder *recorder = (struct link_recorder *)listener;
    AUTO(link_command) command = {.linker = linker_at(start->program),
                                  .program = alloc_string(start->program),
                                  .cwd = alloc_string(start->cwd)};
    link_command_parse(&command, &start->arguments);
    if (command.partial)
        return;
    alloc_replace(&command.output, with_real_folder(command.output));
    /* Of a wrapper and the linker that it runs, the later is kept. */
    FOR_EACH (earlier, recorder->links, recorder->link_count)
        if (string_equal(earlier->command.output, command.output)) {
            look_at_output(earlier);
            earlier->superseded = true;
        }
    link_command_take_environment(&command, &start->env);
    link_command_find_inputs(&command);
    keep_inputs(recorder, &command);
    struct recorded_link *link = ARRAY_PUSH(recorder->links, recorder->link_count);
    *link = (struct recorded_link){.command = command, .stamp = input_stamp(command.output)};
    clock_gettime(CLOCK_REALTIME_COARSE, &link->began); /* the clock of files' times */
    command = (struct link_command){0};
}

struct link_recorder *link_recorder_open(const char *records, const char *root)
{
    struct link_recorder *recorder = alloc_zeroed(1, sizeof *recorder);
    *recorder = (struct link_recorder){.listener = {is_linker, before_start, before_change},
                                       .records = alloc_string(records),
                                       .root = alloc_string(root)};
    clock_gettime(CLOCK_REALTIME_COARSE, &recorder->began);
    struct error ignored;
    folder_make(records, &ignored);
    return recorder;
}

struct trace_listener *link_recorder_listener(struct link_recorder *recorder)
{
    return &recorder->listener;
}

static void list_identities(const struct link_recorder *recorder, struct string_list *identities)
{
    AUTO(string_list) entries = {0};
    tree_list_stamped(recorder->root, "", &entries);
    FOR_EACH (entry, entries.items, entries.count) {
        *strrchr(*entry, '\t') = '\0';
        AUTO_FREE char *path = path_join(recorder->root, *entry);
        AUTO(binary) binary = {0};
        if (!is_within(path, recorder->records) && !path_is_link(path) &&
            (path_is_executable(path) || strstr(basename(path), ".so")) &&
            binary_read(&binary, path))
            string_list_add(identities, binary.identity);
    }
    string_list_sort_unique(identities);
}

static void save_link(const struct link_recorder *recorder, const struct recorded_link *link,
                      struct string_list *needed)
{
    AUTO_FREE char *path = path_join(recorder->records, link->identity);
    struct error ignored; /* the binary then counts as one that the build did not link */
    link_command_save(&link->command, path, &ignored);
    FOR_EACH (argument, link->command.arguments, link->command.argument_count)
        if (argument->path[0] && !is_as_stamped(argument->path, argument->stamp))
            string_list_add_owned(needed, kept_name(argument));
}

static void remove_copies_but(const char *records, struct string_list *needed)
{
    AUTO_FREE char *kept = path_join(records, KEPT);
    AUTO(string_list) names = {0};
    folder_list(kept, &names);
    string_list_sort_unique(needed);
    struct error ignored;
    FOR_EACH (name, names.items, names.count)
        if (!string_list_find_sorted(needed, *name))
            tree_remove_inside(kept, *name, &ignored);
}

void link_recorder_close(struct link_recorder *recorder)
{
    AUTO(string_list) present = {0};
    AUTO(string_list) needed = {0};
    bool listed = false;
    FOR_EACH (link, recorder->links, recorder->link_count) {
        look_at_output(link);
        bool in_place = link->identity && is_as_stamped(link->command.output, link->stamp);
        if (link->identity && !in_place && !listed) {
            list_identities(recorder, &present);
            listed = true;
        }
        if (in_place || (link->identity && string_list_find_sorted(&present, link->identity)))
            save_link(recorder, link, &needed);
        link_command_release(&link->command);
        FREE_EACH(link->stamp, link->identity);
    }
    remove_copies_but(recorder->records, &needed);
    FREE_EACH(recorder->records, recorder->root, recorder->links, recorder);
}

bool link_record_load(const char *records, const char *identity, struct link_command *command)
{
    AUTO_FREE char *path = path_join(records, identity);
    return link_command_load(command, path);
}

char *link_record_input(const char *records, const struct link_argument *argument)
{
    AUTO_FREE char *copy = kept_path(records, argument);
    bool exists = file_exists(argument->path);
    /* Of a shared library only the symbols matter, which stripping it or relinking it keeps. */
    if (file_exists(copy) && !(exists && argument->type == INPUT_LINKED))
        return alloc_string(copy);
    return exists ? alloc_string(argument->path) : NULL;
}
