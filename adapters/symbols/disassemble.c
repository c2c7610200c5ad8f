#include "adapters/symbols/disassemble.h"

#include <ctype.h>
#include <elf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "adapters/os/files.h"
#include "adapters/os/launcher.h"

enum { LONGEST_INSTRUCTION = 16, NEAR_BYTES = 1 << 16, MOST_LISTINGS = 64, LIMIT_S = 120 };

/* Plain `objdump` reads only this machine's code. These are there for it too, and for others'. */
static const struct {
    Elf32_Half machine;
    const char *program;
} programs[] = {{EM_X86_64, "x86_64-linux-gnu-objdump"},
                {EM_AARCH64, "aarch64-linux-gnu-objdump"},
                {EM_ARM, "arm-linux-gnueabihf-objdump"},
                {EM_NONE, "objdump"}};

static char *find_objdump(const char *path, const char *search_path, struct error *err)
{
    Elf32_Ehdr header; /* the machine has the same place in both classes */
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0 || read(fd, &header, sizeof header) != sizeof header) {
        error_set(err, "%s cannot be read", path);
        return NULL;
    }
    FOR_EACH (row, programs, COUNT_OF(programs)) {
        bool suits = row->machine == header.e_machine || row->machine == EM_NONE;
        char *found = suits ? path_find_program(row->program, search_path, NULL) : NULL;
        if (found)
            return found;
    }
    error_set(err, "objdump was not found; install it with `apt-get install binutils`");
    return NULL;
}

/* As in "  11a4:<tab>add    $0x1,%eax". */
void disassembly_parse(const char *listing, uint64_t last, struct instructions *instructions)
{
    AUTO(string_list) lines = {0};
    string_list_split(&lines, listing, strlen(listing), '\n');
    FOR_EACH (line, lines.items, lines.count) {
        char *at;
        uint64_t address = strtoull(*line, &at, 16);
        if (at == *line || !string_starts_with(at, ":\t") || address > last ||
            (instructions->count &&
             address <= instructions->items[instructions->count - 1].address))
            continue;
        struct text words = {0};
        for (at += 2; *at; at++)
            if (!isspace((unsigned char)*at) || !isspace((unsigned char)at[-1]))
                text_append_char(&words, (char)(isspace((unsigned char)*at) ? ' ' : *at));
        text_trim_end(&words);
        *ARRAY_PUSH(instructions->items, instructions->count) =
            (struct instruction){address, text_take(&words)};
    }
}

static bool list_range(const char *program, const struct string_list *env, const char *path,
                       uint64_t first, uint64_t last, struct instructions *instructions,
                       struct error *err)
{
    AUTO(string_list) argv = {0};
    const char *const words[] = {program, "--disassemble", "--demangle", "--no-show-raw-insn"};
    FOR_EACH (word, words, COUNT_OF(words))
        string_list_add(&argv, *word);
    string_list_printf(&argv, "--start-address=0x%" PRIx64, first);
    string_list_printf(&argv, "--stop-address=0x%" PRIx64, last + LONGEST_INSTRUCTION);
    string_list_add(&argv, "--");
    string_list_add(&argv, path);
    AUTO(text) listing = {0};
    if (!child_run_checked(&(struct child_spec){&argv, env, .timeout_s = LIMIT_S}, &listing, err))
        return false;
    disassembly_parse(text_string(&listing), last, instructions);
    return true;
}

static int lowest_first(const void *left, const void *right)
{
    return ORDER(*(const uint64_t *)left, *(const uint64_t *)right);
}

bool disassemble(const char *path, uint64_t *addresses, size_t count,
                 struct instructions *instructions, struct error *err)
{
    AUTO(string_list) env = {0};
    environment_inherit(&env);
    string_list_assign(&env, "LC_ALL", "C");
    string_list_unassign(&env, "DEBUGINFOD_URLS");
    AUTO_FREE char *program = find_objdump(path, string_list_value(&env, "PATH"), err);
    if (!program)
        return false;
    SORT(addresses, count, lowest_first);
    for (size_t next = 0, listings = 0; next < count; next++) {
        uint64_t first = addresses[next];
        while (next + 1 < count && addresses[next + 1] - first < NEAR_BYTES)
            next++;
        if (++listings > MOST_LISTINGS)
            return error_set(err, "its code lies in over %d places", MOST_LISTINGS);
        if (!list_range(program, &env, path, first, addresses[next], instructions, err))
            return false;
    }
    return true;
}
