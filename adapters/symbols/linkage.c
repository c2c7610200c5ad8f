#include "adapters/symbols/linkage.h"

#include <fcntl.h>
#include <gelf.h>

#include "adapters/os/files.h"

bool program_is_static(const char *path)
{
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    elf_version(EV_CURRENT);
    Elf *elf = fd < 0 ? NULL : elf_begin(fd, ELF_C_READ, NULL);
    bool is_static = elf_kind(elf) == ELF_K_ELF;
    GElf_Phdr part;
    for (int i = 0; is_static && gelf_getphdr(elf, i, &part); i++)
        is_static = part.p_type != PT_INTERP;
    elf_end(elf);
    return is_static;
}

bool program_is_go(const char *path)
{
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    elf_version(EV_CURRENT);
    Elf *elf = fd < 0 ? NULL : elf_begin(fd, ELF_C_READ, NULL);
    size_t names = 0;
    elf_getshdrstrndx(elf, &names);
    bool is_go = false;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL;
         !is_go && (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);)
        is_go = string_equal(elf_strptr(elf, names, header.sh_name), ".go.buildinfo");
    elf_end(elf);
    return is_go;
}
