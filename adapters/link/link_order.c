#include "adapters/link/link_order.h"

#include <stdio.h>
#include <string.h>

#include "adapters/link/offsets.h"
#include "adapters/link/recorder.h"
#include "adapters/os/files.h"
#include "core/base/intern.h"

#define NOWHERE SIZE_MAX

/* A file that the link read. */
struct source {
    char *path; /* canonical */
    struct input_file file;
    struct intern_table members; /* their names, where they all differ */
    size_t argument;             /* the first that names it, or NOWHERE */
    bool in_thin_archive;
};

struct reader {
    const struct link_command *command;
    const char *reference;
    struct link_order *order;
    char *temporaries;
    struct intern_table paths;
    struct source **sources; /* in the order of `paths` */
    size_t source_count;
    struct intern_table taken;
    size_t argument;           /* of the latest object that has one */
    size_t first_intermediate; /* the place in the order of the first object that was not native */
    size_t its_argument;
    size_t first_generated;
    size_t untraced_intermediate; /* gold traces none: the first argument that has one */
    struct error *err;
};

static void reader_release(struct reader *reader)
{
    FOR_EACH (source, reader->sources, reader->source_count) {
        input_file_release(&(*source)->file);
        intern_table_release(&(*source)->members);
        FREE_EACH((*source)->path, *source);
    }
    intern_table_release(&reader->paths);
    intern_table_release(&reader->taken);
    FREE_EACH(reader->sources, reader->temporaries);
}

char *link_order_renamed_archive(const char *reference, size_t argument, const char *path)
{
    return alloc_format("%s/renamed/%zu/%s", reference, argument, basename(path));
}

static struct source *source_at(struct reader *reader, const char *folder, const char *name)
{
    AUTO_FREE char *path = path_join(folder, name);
    AUTO_FREE char *real = realpath(path, NULL);
    if (!real)
        return NULL;
    size_t number = intern_add(&reader->paths, TUPLE(real));
    if (number < reader->source_count)
        return reader->sources[number];
    struct source *source = alloc_zeroed(1, sizeof *source);
    *ARRAY_PUSH(reader->sources, reader->source_count) = source;
    *source = (struct source){.path = alloc_string(real), .argument = NOWHERE};
    input_file_open(&source->file, real);
    FOR_EACH (member, source->file.members, source->file.member_count)
        intern_add(&source->members, TUPLE(member->name));
    return source;
}

static struct source *thin_member(struct reader *reader, const struct source *archive,
                                  const char *name)
{
    AUTO_FREE char *folder = path_parent(archive->path);
    return source_at(reader, folder, name);
}

/* Whether the linker handed it to a compiler. */
static bool is_intermediate(const struct reader *reader, char *bytes, size_t size,
                            struct object *object)
{
    if (!object_read(object, bytes, size))
        return input_type_in(bytes, size) == INPUT_BITCODE;
    return object->has_gcc_lto && reader->command->linker != LINKER_LLD &&
           link_command_has_plugin(reader->command, GCC_PLUGIN);
}

static char *extract(struct reader *reader, const struct source *archive,
                     const struct archive_member *member)
{
    AUTO_FREE char *folder =
        alloc_format("%s/members/%zu", reader->reference, reader->order->count);
    AUTO_FREE char *path = path_join(folder, basename(archive->path));
    AUTO_FREE char *draft = path_join(folder, ".part");
    bool ok = file_exists(path) ||
              (folder_make(folder, reader->err) &&
               archive_write_member(&archive->file, member, draft, reader->err) &&
               (rename(draft, path) == 0 || error_set_errno(reader->err, "cannot write %s", path)));
    return ok ? alloc_string(path) : NULL;
}

static void note_intermediate(struct reader *reader, size_t argument)
{
    if (reader->first_intermediate != NOWHERE)
        return;
    reader->first_intermediate = reader->order->count;
    reader->its_argument = argument;
}

/* `member` is NULL for the file itself. */
static bool take(struct reader *reader, const struct source *source,
                 const struct archive_member *member)
{
    struct link_order *order = reader->order;
    size_t known = reader->taken.count;
    if (intern_add(&reader->taken, TUPLE(source->path, member ? member->name : "")) < known)
        return true;
    /* An object that a script names stays the script's to link. */
    bool generated = string_starts_with(source->path, reader->temporaries);
    if (!member && !generated && !source->in_thin_archive && source->argument == NOWHERE)
        return true;
    char *bytes = member ? archive_member_bytes(&source->file, member) : source->file.bytes;
    AUTO(object) object = {0};
    bool intermediate =
        is_intermediate(reader, bytes, member ? member->size : source->file.size, &object);
    if (!intermediate && !object.class)
        return true;
    if (source->argument != NOWHERE && source->argument >= reader->untraced_intermediate)
        note_intermediate(reader, reader->argument);
    if (!member && source->argument != NOWHERE && source->argument > reader->argument)
        reader->argument = source->argument;
    if (intermediate && !generated) {
        note_intermediate(reader, reader->argument);
        return true;
    }
    if (generated && reader->first_generated == NOWHERE)
        reader->first_generated = order->count;
    char *path = member ? extract(reader, source, member) : alloc_string(source->path);
    if (!path)
        return false;
    char *name = offsets_stable_name(&object, basename(member ? member->name : source->path));
    *ARRAY_PUSH(order->objects, order->count) =
        (struct linked_object){path, member != NULL, name, reader->argument, object};
    object = (struct object){0};
    return true;
}

/* A line names FILE, ARCHIVE(MEMBER) or (ARCHIVE)MEMBER, or is something else. */
static struct source *parse_name(struct reader *reader, const char *line, char **member)
{
    const char *cwd = reader->command->cwd;
    struct source *source = source_at(reader, cwd, line);
    bool archive_first = line[0] != '(' || string_ends_with(line, ")");
    for (const char *at = line; !source && (at = strchr(at + 1, archive_first ? '(' : ')'));) {
        const char *start = line + !archive_first;
        AUTO_FREE char *archive = alloc_substring(start, (size_t)(at - start));
        source = at[1] ? source_at(reader, cwd, archive) : NULL;
        if (source)
            *member = alloc_substring(at + 1, strlen(at + 1) - archive_first);
    }
    if (!source || !*member || !source->file.thin)
        return source;
    struct source *own = thin_member(reader, source, *member);
    own = own ? own : source_at(reader, cwd, *member);
    alloc_replace(member, NULL);
    return own;
}

static bool take_named(struct reader *reader, const char *line)
{
    AUTO_FREE char *name = NULL;
    struct source *source = parse_name(reader, line, &name);
    if (!source || !name)
        return !source || take(reader, source, NULL);
    size_t number = intern_find(&source->members, TUPLE(name));
    if (number == NO_TUPLE || source->members.count != source->file.member_count)
        return error_set(reader->err, "cannot tell which member of %s is %s",
                         basename(source->path), name);
    return take(reader, source, &source->file.members[number]);
}

static bool take_generated(struct reader *reader)
{
    AUTO(string_list) names = {0};
    folder_list(reader->temporaries, &names);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *name = alloc_format("%s" LINK_GENERATED "%.0zu", reader->temporaries, i);
        if (!take_named(reader, name))
            return false;
    }
    return true;
}

static bool read_trace(struct reader *reader, const struct string_list *lines)
{
    FOR_EACH (line, lines->items, lines->count)
        if (!take_named(reader, *line))
            return false;
    return reader->command->linker != LINKER_LLD || take_generated(reader);
}

/* What mold's map shows. */
struct link_map {
    struct intern_table files;    /* each with its member's name, or "" */
    struct string_list generated; /* their paths */
    bool generated_first;         /* their code precedes that of the other objects */
};

static void link_map_release(struct link_map *map)
{
    intern_table_release(&map->files);
    string_list_release(&map->generated);
}

static int by_version(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

/* A section's line ends in FILE:(SECTION), after three numbers. */
static void parse_map(struct reader *reader, const struct string_list *lines, struct link_map *map)
{
    AUTO(intern_table) seen = {0};
    bool saw_code = false;
    FOR_EACH (line, lines->items, lines->count) {
        const char *start = *line + strspn(*line, " ");
        for (int field = 0; field < 3; field++) {
            start += strcspn(start, " ");
            start += strspn(start, " ");
        }
        const char *end = strstr(start, ":(");
        if (!end || end == start)
            continue;
        if (!saw_code && string_starts_with(end, ":(.text")) {
            saw_code = true;
            map->generated_first = string_starts_with(start, reader->temporaries);
        }
        AUTO_FREE char *name = alloc_substring(start, (size_t)(end - start));
        AUTO_FREE char *member = NULL;
        size_t known = seen.count;
        const struct source *source =
            intern_add(&seen, TUPLE(name)) == known ? parse_name(reader, name, &member) : NULL;
        if (source)
            intern_add(&map->files, TUPLE(source->path, member));
        if (source && string_starts_with(source->path, reader->temporaries))
            string_list_add(&map->generated, source->path);
    }
    SORT(map->generated.items, map->generated.count, by_version);
}

static bool needs_plugin(struct reader *reader, const struct source *source)
{
    const struct input_file *file = &source->file;
    FOR_EACH (member, file->members, file->member_count) {
        const struct source *own = file->thin ? thin_member(reader, source, member->name) : NULL;
        AUTO(object) object = {0};
        if (is_intermediate(reader, own ? own->file.bytes : archive_member_bytes(file, member),
                            own ? own->file.size : member->size, &object))
            return true;
    }
    AUTO(object) object = {0};
    return is_intermediate(reader, file->bytes, file->size, &object);
}

static bool take_mapped(struct reader *reader, const struct source *source, struct link_map *map)
{
    FOR_EACH (member, source->file.members, source->file.member_count) {
        const struct source *own =
            source->file.thin ? thin_member(reader, source, member->name) : NULL;
        if (intern_find(&map->files, TUPLE(own ? own->path : source->path,
                                           own ? "" : member->name)) != NO_TUPLE &&
            !take(reader, own ? own : source, own ? NULL : member))
            return false;
    }
    return take(reader, source, NULL);
}

/* mold keeps to the order of the command line. A member that left no section in the map may still
 * be needed, so the archives stay, unless they need the plugin. */
static bool read_map(struct reader *reader, const struct string_list *lines,
                     struct source *const *named)
{
    AUTO(link_map) map = {0};
    parse_map(reader, lines, &map);
    if (map.generated_first && !read_trace(reader, &map.generated))
        return false;
    for (size_t i = 0; i < reader->command->argument_count; i++) {
        if (named[i] && !take_mapped(reader, named[i], &map))
            return false;
        if (named[i] && named[i]->file.member_count &&
            (!map.generated.count || !needs_plugin(reader, named[i])))
            reader->order->replaced[i] = false;
    }
    return read_trace(reader, &map.generated);
}

static struct source *note_argument(struct reader *reader, const char *records, size_t position)
{
    const struct link_argument *argument = &reader->command->arguments[position];
    bool is_input = argument->kind != ARGUMENT_SCRIPT && argument->type != INPUT_OTHER &&
                    argument->type != INPUT_LINKED;
    reader->order->replaced[position] =
        is_input || argument->kind == ARGUMENT_PLUGIN || argument->kind == ARGUMENT_EXTRACTION;
    if (reader->argument == NOWHERE && (is_input || argument->kind == ARGUMENT_LIBRARY))
        reader->argument = position;
    AUTO_FREE char *path = is_input ? link_record_input(records, argument) : NULL;
    if (!path)
        return NULL;
    AUTO_FREE char *renamed = link_order_renamed_archive(reader->reference, position, path);
    struct source *source = source_at(reader, "", file_exists(renamed) ? renamed : path);
    if (source && source->argument == NOWHERE)
        source->argument = position;
    FOR_EACH (member, source ? source->file.members : NULL, source->file.member_count) {
        struct source *own = source->file.thin ? thin_member(reader, source, member->name) : NULL;
        if (own)
            own->in_thin_archive = true;
    }
    return source;
}

/* The GNU linkers trace them last, but put them where the first of their sources stood. */
static void move_generated(const struct reader *reader)
{
    struct link_order *order = reader->order;
    enum linker linker = reader->command->linker;
    size_t to = reader->first_intermediate;
    size_t from = reader->first_generated;
    if ((linker != LINKER_BFD && linker != LINKER_GOLD) || from == NOWHERE || to > from)
        return;
    size_t count = order->count - from;
    AUTO_FREE struct linked_object *late = alloc_copy(&order->objects[from], count, sizeof *late);
    FOR_EACH (object, late, count)
        object->argument = reader->its_argument;
    memmove(&order->objects[to + count], &order->objects[to], (from - to) * sizeof *late);
    memcpy(&order->objects[to], late, count * sizeof *late);
}

static void finish_order(struct link_order *order)
{
    AUTO(intern_table) names = {0};
    AUTO_FREE size_t *namesakes = alloc_zeroed(order->count + 1, sizeof *namesakes);
    size_t with_code = 0;
    uint64_t code_bytes = 0;
    FOR_EACH (linked, order->objects, order->count) {
        size_t earlier = namesakes[intern_add(&names, TUPLE(linked->name))]++;
        alloc_replace(&linked->name, alloc_format("%s %zu", linked->name, earlier));
        with_code += linked->object.code_bytes > 0;
        code_bytes += linked->object.code_bytes;
    }
    order->modulus = offsets_modulus(with_code, code_bytes);
}

bool link_order_read(struct link_order *order, const struct link_command *command,
                     const char *records, const char *reference, struct error *err)
{
    AUTO_FREE char *log = path_join(reference, LINK_LOG);
    AUTO(text) trace = {0};
    AUTO(string_list) lines = {0};
    if (!file_read(log, SIZE_MAX, &trace, err))
        return false;
    string_list_split(&lines, text_string(&trace), trace.length, '\n');
    link_order_release(order);
    order->replaced = alloc_zeroed(command->argument_count + 1, sizeof *order->replaced);
    AUTO(reader) reader = {command,
                           reference,
                           order,
                           alloc_format("%s/" LINK_TEMPORARIES "/", reference),
                           .argument = NOWHERE,
                           .first_intermediate = NOWHERE,
                           .first_generated = NOWHERE,
                           .untraced_intermediate = NOWHERE,
                           .err = err};
    AUTO_FREE struct source **named = alloc_zeroed(command->argument_count + 1, sizeof(void *));
    for (size_t i = 0; i < command->argument_count; i++) {
        named[i] = note_argument(&reader, records, i);
        if (command->linker == LINKER_GOLD && reader.untraced_intermediate == NOWHERE && named[i] &&
            needs_plugin(&reader, named[i]))
            reader.untraced_intermediate = i;
    }
    if (!(command->linker == LINKER_MOLD ? read_map(&reader, &lines, named)
                                         : read_trace(&reader, &lines)))
        return false;
    move_generated(&reader);
    finish_order(order);
    return order->count || error_set(err, "the linker did not say which objects it took");
}

void link_order_release(struct link_order *order)
{
    FOR_EACH (linked, order->objects, order->count) {
        FREE_EACH(linked->path, linked->name);
        object_release(&linked->object);
    }
    FREE_EACH(order->objects, order->replaced);
    *order = (struct link_order){0};
}
