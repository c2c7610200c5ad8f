/* Instruction counts with no PMU: the whole process tree runs under valgrind's cachegrind. */
#include "adapters/meter/cachegrind.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "adapters/os/files.h"

enum { SLOWDOWN = 60 };

struct cachegrind_meter {
    struct meter meter;
    char *folder;
    struct string_list argv;
};

static char *find_valgrind(void)
{
    return path_find_program("valgrind", getenv("PATH"), NULL);
}

static bool check(struct error *err)
{
    AUTO_FREE char *valgrind = find_valgrind();
    return valgrind || error_set(err, "cachegrind needs valgrind, which is not on PATH; "
                                      "install it (apt-get install valgrind)");
}

void cachegrind_wrap(const char *folder, struct string_list *argv, struct child_spec *spec)
{
    struct text out_file = {0};
    text_append(&out_file, "--cachegrind-out-file=");
    for (const char *c = folder; *c; c++)
        text_printf(&out_file, *c == '%' ? "%%%c" : "%c", *c);
    text_append(&out_file, "/%p");

    string_list_release(argv);
    AUTO_FREE char *valgrind = find_valgrind();
    const char *const start[] = {
        valgrind ? valgrind : "valgrind", "--tool=cachegrind", "--quiet",
        "--command-line-only=yes",        "--cache-sim=no",    "--branch-sim=no",
        "--trace-children=yes",           "--vgdb=no",         "--demangle=no",
        "--show-below-main=yes"};
    FOR_EACH (word, start, COUNT_OF(start))
        string_list_add(argv, *word);
    string_list_add_owned(argv, text_take(&out_file));
    string_list_extend(argv, spec->argv);
    spec->argv = argv;
    spec->timeout_s *= SLOWDOWN;
}

static void adjust(struct meter *meter, struct child_spec *spec)
{
    struct cachegrind_meter *cachegrind = (struct cachegrind_meter *)meter;
    cachegrind_wrap(cachegrind->folder, &cachegrind->argv, spec);
}

/* A process's file ends with the line "summary: COUNT". */
static bool add_summary(const char *path, uint64_t *total)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    char tail[128] = {0};
    fseeko(file, 1 - (off_t)sizeof tail, SEEK_END); /* a shorter file is read from its start */
    size_t length = fread(tail, 1, sizeof tail - 1, file);
    fclose(file);
    const char *summary = strstr(tail, "summary: ");
    if (!summary || tail[length - 1] != '\n')
        return false;
    *total += strtoull(summary + strlen("summary: "), NULL, 10);
    return true;
}

static void collect(struct meter *meter, size_t pass, const struct child_outcome *outcome,
                    struct readings *readings)
{
    (void)pass;
    (void)outcome;
    const char *folder = ((struct cachegrind_meter *)meter)->folder;
    AUTO(string_list) processes = {0};
    folder_list(folder, &processes);
    uint64_t total = 0;
    bool whole = processes.count > 0;
    FOR_EACH (process, processes.items, processes.count) {
        AUTO_FREE char *path = path_join(folder, *process);
        whole &= add_summary(path, &total);
        remove(path);
    }
    readings_add(readings, (struct reading){
                               .name = METRIC_INSTRUCTIONS,
                               .unit = UNIT_COUNT,
                               .meter = METER_CACHEGRIND,
                               .scope = "user",
                               .exact = true,
                               .status = whole ? METRIC_OK : METRIC_MISSING,
                               .reason = "valgrind did not write a whole count",
                               .value = (double)total,
                           });
}

static void close_meter(struct meter *meter)
{
    struct cachegrind_meter *cachegrind = (struct cachegrind_meter *)meter;
    string_list_release(&cachegrind->argv);
    free(cachegrind->folder);
    free(cachegrind);
}

static struct meter *open_meter(const struct meter_request *request)
{
    static const struct meter_ops ops = {
        .adjust = adjust, .collect = collect, .close = close_meter};
    struct cachegrind_meter *cachegrind = alloc_zeroed(1, sizeof *cachegrind);
    cachegrind->meter = (struct meter){&ops, 1};
    cachegrind->folder = alloc_string(request->folder);
    return &cachegrind->meter;
}

/* valgrind does not know every instruction. */
const struct meter_kind cachegrind_meter = {
    open_meter, check, (const struct meter_metric[]){{METRIC_INSTRUCTIONS, UNIT_COUNT}, {0}},
    .advice = "use --meter auto, or a newer valgrind"};
