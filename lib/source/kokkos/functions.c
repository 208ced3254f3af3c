/* Looks among the exports, and then in the symbol table of the module's file, which may be stale.
 */
#include "lib/source/kokkos/functions.h"

#include "cct/base/regular_file.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct file {
    const char *bytes;
    size_t size;
};

/* NULL unless the file has all of it. */
static const void *part_of(const struct file *file, uint64_t offset, uint64_t size)
{
    return offset <= file->size && size <= file->size - offset ? file->bytes + offset : NULL;
}

/* The file may have been rebuilt since it was loaded, so its code must be that in memory. */
static uintptr_t address_of(const struct dl_phdr_info *module, const struct file *file,
                            const ElfW(Sym) * symbol)
{
    uintptr_t address = module->dlpi_addr + symbol->st_value;
    const ElfW(Phdr) *segment = elf_segment_at(module, address);
    if (!segment || !(segment->p_flags & PF_R) || symbol->st_size == 0 ||
        elf_segment_at(module, address + symbol->st_size - 1) != segment)
        return 0;
    const void *code =
        part_of(file, segment->p_offset + symbol->st_value - segment->p_vaddr, symbol->st_size);
    return code && memcmp(code, (const void *)address, symbol->st_size) == 0 ? address : 0;
}

static const ElfW(Sym) * find_symbol(const struct file *file, const ElfW(Shdr) * table,
                                     const ElfW(Shdr) * names, const char *name)
{
    const ElfW(Sym) *symbols = part_of(file, table->sh_offset, table->sh_size);
    const char *texts = part_of(file, names->sh_offset, names->sh_size);
    size_t size = strlen(name) + 1;
    for (size_t i = 0; symbols && texts && i < table->sh_size / sizeof *symbols; i++) {
        if (ELF64_ST_TYPE(symbols[i].st_info) == STT_FUNC &&
            symbols[i].st_name + size <= names->sh_size &&
            memcmp(texts + symbols[i].st_name, name, size) == 0)
            return &symbols[i];
    }
    return NULL;
}

static uintptr_t find_in_file(const struct dl_phdr_info *module, const struct file *file,
                              const char *name)
{
    const ElfW(Ehdr) *header = part_of(file, 0, sizeof *header);
    const ElfW(Shdr) *sections =
        header ? part_of(file, header->e_shoff, header->e_shnum * sizeof *sections) : NULL;
    for (size_t i = 0; sections && i < header->e_shnum; i++) {
        if (sections[i].sh_type != SHT_SYMTAB || sections[i].sh_link >= header->e_shnum)
            continue;
        const ElfW(Sym) *symbol =
            find_symbol(file, &sections[i], &sections[sections[i].sh_link], name);
        return symbol ? address_of(module, file, symbol) : 0;
    }
    return 0;
}

/* It is empty if the file cannot be read. */
static struct file map_file(const struct dl_phdr_info *module)
{
    struct stat status;
    int fd = cct_open_regular(module->dlpi_name[0] ? module->dlpi_name : "/proc/self/exe", &status,
                              &(const char *){NULL});
    if (fd < 0)
        return (struct file){0};
    void *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    close(fd);
    return bytes == MAP_FAILED ? (struct file){0} : (struct file){bytes, (size_t)status.st_size};
}

bool functions_find(const struct dl_phdr_info *module, struct sought_function *sought, size_t count)
{
    struct file file = {0};
    size_t found = 0;
    for (; found < count; found++) {
        const ElfW(Sym) *exported = elf_export(module, sought[found].symbol);
        if (!exported && !file.bytes)
            file = map_file(module);
        sought[found].address = exported ? module->dlpi_addr + exported->st_value
                                         : find_in_file(module, &file, sought[found].symbol);
        if (!sought[found].address)
            break;
    }
    if (file.bytes)
        munmap((void *)file.bytes, file.size);
    return found == count;
}
