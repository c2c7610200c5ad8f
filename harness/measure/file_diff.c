#include "harness/measure/file_diff.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "adapters/os/files.h"

enum { PYC_HEADER = 16, NAME_KINDS = 3 };
static const double MOST_BYTES = 2e9;

struct walk {
    struct file_diff *files;
    const struct runner *sides[2];
    /* What each side has to itself, and is as long on both: its slot, scratch folder and port. */
    const char *names[2][NAME_KINDS];
    double bytes;
};

void file_diff_doubt(struct file_diff *files, const char *format, ...)
{
    FORMATTED(doubt, format);
    if (!files->doubt)
        files->doubt = alloc_string(doubt);
}

/* Puts the other side's names in place of this one's. */
static void translate(const struct walk *walk, int side, char *bytes, size_t length, size_t kinds)
{
    for (size_t kind = 0; kind < kinds && length; kind++) {
        const char *from = walk->names[side][kind];
        const char *to = walk->names[!side][kind];
        size_t size = strlen(from);
        for (char *at = bytes; size && size == strlen(to) &&
                               (at = memmem(at, length - (size_t)(at - bytes), from, size));
             at += size)
            memcpy(at, to, size);
    }
}

/* In files and paths, a port's digits could be anything. */
static void translate_folders(const struct walk *walk, int side, char *bytes, size_t length)
{
    translate(walk, side, bytes, length, NAME_KINDS - 1);
}

static char *translated_path(const struct walk *walk, int side, const char *path)
{
    char *copy = alloc_string(path);
    translate_folders(walk, side, copy, strlen(copy));
    return copy;
}

static void describe_settings(const struct runner *runner, struct text *text)
{
    const struct benchmark_config *config = runner->config;
    AUTO(string_list) parts = {0};
    string_list_extend(&parts, &runner->env);
    string_list_sort_unique(&parts);
    describe_commands("setup", config->setup.items, config->setup.count, &parts);
    describe_commands("prepare", config->prepare.items, config->prepare.count, &parts);
    describe_commands("service", &config->service.command, 1, &parts);
    string_list_extend(&parts, &runner->argv);
    string_list_add(&parts, runner->cwd);
    string_list_add(&parts, string_or_empty(runner->stdin_path));
    string_list_printf(&parts, "%d %d %d", config->output, config->aslr, config->cpu);
    FOR_EACH (part, parts.items, parts.count)
        text_append_bytes(text, *part, strlen(*part) + 1);
}

static bool settings_agree(const struct walk *walk)
{
    AUTO(text) base = {0};
    AUTO(text) head = {0};
    describe_settings(walk->sides[0], &base);
    describe_settings(walk->sides[1], &head);
    translate(walk, 1, head.data, head.length, NAME_KINDS);
    return base.length == head.length &&
           memcmp(text_string(&base), text_string(&head), base.length) == 0;
}

static bool touched(const struct runner *runner, enum touch touch, const char *name)
{
    return footprint_has(&runner->footprint, touch, name) ||
           footprint_has(&runner->setup_footprint, touch, name);
}

/* Whether the measured run of either side touched its own one of the two. */
static bool either_touched(const struct walk *walk, enum touch touch, char *const paths[2])
{
    return footprint_has(&walk->sides[0]->footprint, touch, paths[0]) ||
           footprint_has(&walk->sides[1]->footprint, touch, paths[1]);
}

/* A server that it did not start, or shared memory, may hold anything. */
static void check_peers(struct file_diff *files, const struct runner *runner)
{
    const struct string_list *written = &runner->footprint.names[TOUCH_WRITE];
    FOR_EACH (name, written->items, written->count) {
        struct stat status;
        bool is_peer = **name == '/' ? stat(*name, &status) == 0 && !S_ISREG(status.st_mode) &&
                                           !S_ISDIR(status.st_mode) && !S_ISCHR(status.st_mode) &&
                                           !path_within(*name, runner->build->redirects->slot) &&
                                           !strstr(*name, basename(runner->scratch.path))
                                     : !string_starts_with(*name, "the hard-linked") &&
                                           !string_starts_with(*name, "pipe:");
        if (is_peer && !touched(runner, TOUCH_BIND, *name))
            file_diff_doubt(files, "what it reaches at %s has not been seen", *name);
    }
}

static char *label_of(const struct walk *walk, const char *path)
{
    const char *inner = path_within(path, walk->sides[0]->build->redirects->tree);
    bool is_own = strstr(path, walk->names[0][0]) || strstr(path, walk->names[0][1]);
    return alloc_string(inner ? (*inner ? inner : ".") : is_own ? basename(path) : path);
}

static bool links_agree(const struct walk *walk, char *const paths[2])
{
    char targets[2][PATH_MAX] = {0};
    if (readlink(paths[0], targets[0], PATH_MAX - 1) < 0 ||
        readlink(paths[1], targets[1], PATH_MAX - 1) < 0)
        return false;
    translate_folders(walk, 1, targets[1], strlen(targets[1]));
    return string_equal(targets[0], targets[1]);
}

static bool listings_agree(char *const paths[2])
{
    AUTO(string_list) base = {0};
    AUTO(string_list) head = {0};
    folder_list(paths[0], &base);
    folder_list(paths[1], &head);
    for (size_t i = 0; i < base.count && base.count == head.count; i++)
        if (!string_equal(base.items[i], head.items[i]))
            return false;
    return base.count == head.count;
}

static bool bytes_agree(const struct mapping *base, const struct mapping *head, size_t skipped)
{
    return base->length == head->length &&
           (base->length <= skipped ||
            memcmp(base->bytes + skipped, head->bytes + skipped, base->length - skipped) == 0);
}

static bool map_both(const struct walk *walk, char *const paths[2], struct mapping *base,
                     struct mapping *head)
{
    if (!mapping_init(base, paths[0]) || !mapping_init(head, paths[1]))
        return false;
    if ((base->length == head->length || code_is_elf(head)) && !bytes_agree(base, head, 0))
        translate_folders(walk, 1, (char *)head->bytes, head->length);
    return true;
}

static void add_binary(struct walk *walk, char *const paths[2], const char *label,
                       struct mapping *base, struct mapping *head)
{
    struct file_diff *files = walk->files;
    struct code_diff diff;
    code_diff_init(&diff, base, head);
    bool executed = either_touched(walk, TOUCH_EXECUTE, paths);
    bool opened = either_touched(walk, TOUCH_OPEN_PROGRAM, paths);
    if (diff.identical && (base->length == head->length || (executed && !opened)))
        return;
    bool served =
        walk->sides[0]->has_server || walk->sides[1]->has_server || walk->sides[0]->service;
    /* Else only `setup` used it, and what that made of it is compared in its turn. */
    if (!served && !either_touched(walk, TOUCH_READ, paths))
        return;
    if (served || either_touched(walk, TOUCH_WRITE, paths) || (executed && opened)) {
        files->code_moved |= diff.moved;
        file_diff_doubt(files,
                        served ? "%s differs, and a server's code is not watched"
                               : "%s differs, and is not only run",
                        label);
        return;
    }
    *ARRAY_PUSH(files->binaries, files->binary_count) = (struct differing_binary){
        {alloc_string(paths[0]), alloc_string(paths[1])}, alloc_string(label), executed, diff};
}

static bool contents_agree(struct walk *walk, char *const paths[2], const char *label, off_t size)
{
    AUTO(mapping) base = {0};
    AUTO(mapping) head = {0};
    walk->bytes += (double)size;
    if (walk->bytes > MOST_BYTES || !map_both(walk, paths, &base, &head)) {
        walk->files->code_moved = true;
        file_diff_doubt(walk->files,
                        walk->bytes > MOST_BYTES ? "with %s, it uses over 2 GB of files"
                                                 : "%s cannot be read",
                        label);
        return true;
    }
    /* Python's header holds the time of the source's checkout. */
    if (bytes_agree(&base, &head, string_ends_with(paths[0], ".pyc") ? PYC_HEADER : 0))
        return true;
    if (!code_is_elf(&base) || !code_is_elf(&head))
        return false;
    add_binary(walk, paths, label, &base, &head);
    return true;
}

/* A link to a folder leaves no trace of its own, but leads the sides to different names. */
static bool is_read_by_one(const struct walk *walk, char *const paths[2])
{
    if (path_within(paths[0], "/proc") || path_within(paths[0], "/sys"))
        return false;
    if (either_touched(walk, TOUCH_WRITE, paths))
        return !string_equal(paths[0], paths[1]) && file_exists(paths[0]) &&
               file_exists(paths[1]) &&
               touched(walk->sides[0], TOUCH_WRITE, paths[0]) !=
                   touched(walk->sides[1], TOUCH_WRITE, paths[1]);
    for (enum touch touch = TOUCH_READ; touch <= TOUCH_LIST; touch++)
        if (footprint_has(&walk->sides[0]->footprint, touch, paths[0]) !=
            footprint_has(&walk->sides[1]->footprint, touch, paths[1]))
            return file_exists(paths[0]) || file_exists(paths[1]);
    return false;
}

static void compare_path(struct walk *walk, char *const paths[2])
{
    AUTO_FREE char *label = label_of(walk, paths[0]);
    struct stat base = {0};
    struct stat head = {0};
    bool is_read = touched(walk->sides[0], TOUCH_READ, paths[0]) ||
                   touched(walk->sides[1], TOUCH_READ, paths[1]);
    bool is_written = either_touched(walk, TOUCH_WRITE, paths);
    if (!string_equal(paths[0], paths[1])) {
        lstat(paths[0], &base);
        lstat(paths[1], &head);
    }
    bool agree = base.st_mode == head.st_mode;
    if (agree && S_ISLNK(base.st_mode))
        agree = links_agree(walk, paths);
    else if (agree && S_ISDIR(base.st_mode))
        agree = !(touched(walk->sides[0], TOUCH_LIST, paths[0]) ||
                  touched(walk->sides[1], TOUCH_LIST, paths[1])) ||
                listings_agree(paths);
    else if (agree && S_ISREG(base.st_mode))
        agree = is_read || is_written ? contents_agree(walk, paths, label, base.st_size)
                                      : base.st_size == head.st_size;
    if (!agree && is_read && !is_written)
        walk->files->difference = alloc_format("%s differs", label);
    else if (!agree)
        file_diff_doubt(walk->files, "%s differs", label);
    else if (is_read_by_one(walk, paths))
        file_diff_doubt(walk->files, "only one side reads %s", label);
}

/* By the base's names. */
static void list_paths(const struct walk *walk, struct string_list *paths)
{
    for (int side = 0; side < 2; side++) {
        const struct runner *runner = walk->sides[side];
        const struct footprint *footprints[] = {&runner->footprint, &runner->setup_footprint};
        FOR_EACH (footprint, footprints, COUNT_OF(footprints))
            FOR_EACH (names, (*footprint)->names, TOUCH_COUNT)
                FOR_EACH (name, names->items, names->count)
                    if (**name == '/')
                        string_list_add_owned(paths, side ? translated_path(walk, side, *name)
                                                          : alloc_string(*name));
    }
    string_list_sort_unique(paths);
}

static void compare_input(struct walk *walk)
{
    const char *given = walk->sides[0]->stdin_path;
    AUTO_FREE char *base = given ? realpath(given, NULL) : NULL;
    AUTO_FREE char *head = given ? realpath(walk->sides[1]->stdin_path, NULL) : NULL;
    AUTO(mapping) one = {0};
    AUTO(mapping) other = {0};
    if (!string_equal(base, head) &&
        !(base && head && map_both(walk, (char *[]){base, head}, &one, &other) &&
          bytes_agree(&one, &other, 0)))
        walk->files->difference = alloc_string("its standard input differs");
}

static void search_binary(const struct walk *walk, struct differing_binary *binary,
                          bool searches_code)
{
    struct code_diff *diff = &binary->diff;
    AUTO(mapping) base = {0};
    AUTO(mapping) head = {0};
    if (diff->identical)
        diff->is_native = true;
    else if (!searches_code)
        diff->doubt = "`layouts` is off";
    else if (!map_both(walk, binary->paths, &base, &head))
        diff->doubt = "it cannot be read";
    else
        code_diff_search(diff, &base, &head);
    bool is_run = binary->executed || diff->is_library;
    if (diff->doubt || !diff->is_native || !is_run)
        file_diff_doubt(walk->files, "%s differs, and %s", binary->label,
                        diff->doubt ? diff->doubt : "is read, not run");
    if (!diff->is_native || !is_run)
        diff->traps[0].count = diff->traps[1].count = 0;
    walk->files->code_moved |= diff->moved;
}

void file_diff_compare(struct file_diff *files, const struct runner *base,
                       const struct runner *head, bool searches_code)
{
    struct walk walk = {files, {base, head}, .bytes = 0};
    for (int side = 0; side < 2; side++) {
        const struct runner *runner = walk.sides[side];
        walk.names[side][0] = basename(runner->build->redirects->slot);
        walk.names[side][1] = basename(runner->scratch.path);
        walk.names[side][2] =
            runner->service ? string_or_empty(string_list_value(&runner->env, "PORT")) : "";
        check_peers(files, runner);
    }
    if (!settings_agree(&walk))
        files->difference = alloc_string("its commands or its environment differ");
    else
        compare_input(&walk);
    AUTO(string_list) paths = {0};
    list_paths(&walk, &paths);
    for (size_t i = 0; i < paths.count && !files->difference; i++) {
        AUTO_FREE char *its = translated_path(&walk, 0, paths.items[i]);
        compare_path(&walk, (char *[]){paths.items[i], its});
    }
    FOR_EACH (binary, files->binaries, files->difference ? 0 : files->binary_count)
        search_binary(&walk, binary, searches_code);
}

void file_diff_release(struct file_diff *files)
{
    FOR_EACH (binary, files->binaries, files->binary_count) {
        FREE_EACH(binary->paths[0], binary->paths[1], binary->label);
        code_diff_release(&binary->diff);
    }
    FREE_EACH(files->difference, files->doubt, files->binaries);
    *files = (struct file_diff){0};
}
