#include "adapters/sampler/call_table_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "adapters/os/files.h"

#define FILE_NAME "calls"

bool call_table_create(const char *folder, const char *variable, struct string_list *env,
                       struct error *err)
{
    AUTO_FREE char *path = path_join(folder, FILE_NAME);
    if (!file_write(path, &(struct text){0}, err))
        return false;
    if (truncate(path, sizeof(struct call_table)) != 0)
        return error_set_errno(err, "cannot write %s", path);
    string_list_assign(env, variable, path);
    return true;
}

const struct call_table *call_table_open(const char *folder, struct error *err)
{
    AUTO_FREE char *path = path_join(folder, FILE_NAME);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    struct call_table *table = MAP_FAILED;
    if (fd >= 0 && fstat(fd, &status) == 0 && status.st_size == sizeof *table)
        table = mmap(NULL, sizeof *table, PROT_READ, MAP_SHARED, fd, 0);
    if (fd >= 0)
        close(fd);
    if (table == MAP_FAILED) {
        error_set(err, "the command removed or changed %s, where its calls are counted", path);
        return NULL;
    }
    madvise(table, sizeof *table, MADV_RANDOM); /* or a fault reads megabytes of zeros */
    return table;
}

void call_table_close(const struct call_table *table)
{
    munmap((void *)table, sizeof *table);
}

size_t call_table_cell_count(const struct call_table *table)
{
    return MIN(table->cell_count, (uint32_t)CALL_TABLE_CELLS - 1) + 1;
}

char *cell_text(const struct cell *cell, size_t text_cells)
{
    return alloc_substring((const char *)(cell + 1), text_cells * sizeof *cell);
}

struct address_space *cell_mapping(const struct cell *cell, size_t text_cells,
                                   struct symbols *symbols)
{
    AUTO_FREE char *line = cell_text(cell, text_cells);
    struct address_space *space = address_space_new(symbols);
    address_space_map_listed(space, line);
    return space;
}
