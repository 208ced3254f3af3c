/* For 64-bit modules with RELA relocations, which is what x86-64, Arm and POWER have. */
#include "lib/common/elf/elf_module.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

const ElfW(Phdr) * elf_segment(const struct dl_phdr_info *module, uint32_t type)
{
    for (int i = 0; i < module->dlpi_phnum; i++) {
        if (module->dlpi_phdr[i].p_type == type)
            return &module->dlpi_phdr[i];
    }
    return NULL;
}

const ElfW(Phdr) * elf_segment_at(const struct dl_phdr_info *module, uintptr_t address)
{
    for (int i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            address - module->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return segment;
    }
    return NULL;
}

bool elf_holds(const struct dl_phdr_info *module, const char *text, size_t size)
{
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && (segment->p_flags & (PF_R | PF_W)) == PF_R &&
            memmem((const void *)(module->dlpi_addr + segment->p_vaddr), segment->p_filesz, text,
                   size))
            return true;
    }
    return false;
}

const ElfW(Dyn) * elf_dynamic_section(const struct dl_phdr_info *module)
{
    const ElfW(Phdr) *segment = elf_segment(module, PT_DYNAMIC);
    return segment ? (const ElfW(Dyn) *)(module->dlpi_addr + segment->p_vaddr) : NULL;
}

const ElfW(Dyn) * elf_dynamic_entry(const ElfW(Dyn) * section, ElfW(Sxword) tag)
{
    for (const ElfW(Dyn) *entry = section; entry && entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == tag)
            return entry;
    }
    return NULL;
}

uintptr_t elf_dynamic_value(const ElfW(Dyn) * section, ElfW(Sxword) tag)
{
    const ElfW(Dyn) *entry = elf_dynamic_entry(section, tag);
    return entry ? entry->d_un.d_val : 0;
}

/* The loader relocates these addresses, unless the dynamic section is read-only. */
const void *elf_dynamic_table(const ElfW(Dyn) * section, uintptr_t base, ElfW(Sxword) tag)
{
    uintptr_t address = elf_dynamic_value(section, tag);
    return (const void *)(address && address < base ? base + address : address);
}

static const void *table_of(const struct dl_phdr_info *module, ElfW(Sxword) tag)
{
    return elf_dynamic_table(elf_dynamic_section(module), module->dlpi_addr, tag);
}

/* Marks a definition that is kept only for programs that were linked long ago. */
#define OLD_VERSION 0x8000U

/* Its Bloom filter is followed by the buckets, and those by one hash for each symbol. */
struct gnu_hash_table {
    uint32_t bucket_count;
    uint32_t first_symbol;
    uint32_t filter_words;
    uint32_t filter_shift;
    ElfW(Addr) filter[];
};

/* NVIDIA's libraries have only the older table, whose second word is the number of symbols. */
static const ElfW(Sym) * search_exports(const struct dl_phdr_info *module, const char *name)
{
    const Elf_Symndx *table = table_of(module, DT_HASH);
    const ElfW(Sym) *symbols = table_of(module, DT_SYMTAB);
    const char *strings = table_of(module, DT_STRTAB);
    for (size_t i = 0; table && i < table[1]; i++) {
        if (symbols[i].st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbols[i].st_info) == STT_FUNC &&
            strcmp(strings + symbols[i].st_name, name) == 0)
            return &symbols[i];
    }
    return NULL;
}

/* The current version of a function; or, given its `offset`, any version that still has that. */
static const ElfW(Sym) *
    find_export(const struct dl_phdr_info *module, const char *name, uintptr_t offset)
{
    const struct gnu_hash_table *table = table_of(module, DT_GNU_HASH);
    if (!table || !table->bucket_count)
        return offset ? NULL : search_exports(module, name);
    const ElfW(Sym) *symbols = table_of(module, DT_SYMTAB);
    const char *strings = table_of(module, DT_STRTAB);
    const uint32_t *buckets = (const uint32_t *)&table->filter[table->filter_words];
    const uint32_t *hashes = buckets + table->bucket_count;
    const ElfW(Versym) *versions = table_of(module, DT_VERSYM);
    uint32_t hash = 5381;
    for (const char *at = name; *at; at++)
        hash = hash * 33 + (unsigned char)*at;
    for (uint32_t i = buckets[hash % table->bucket_count]; i; i++) {
        if (symbols[i].st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbols[i].st_info) == STT_FUNC &&
            (offset ? symbols[i].st_value == offset : !(versions && versions[i] & OLD_VERSION)) &&
            strcmp(strings + symbols[i].st_name, name) == 0)
            return &symbols[i];
        /* The lowest bit ends a bucket. */
        if (hashes[i - table->first_symbol] & 1U)
            break;
    }
    return NULL;
}

const ElfW(Sym) * elf_export(const struct dl_phdr_info *module, const char *name)
{
    return find_export(module, name, 0);
}

/* The last symbol ends the last bucket that has any. */
static size_t symbol_count(const struct dl_phdr_info *module)
{
    const Elf_Symndx *older = table_of(module, DT_HASH);
    const struct gnu_hash_table *table = table_of(module, DT_GNU_HASH);
    if (older || !table)
        return older ? older[1] : 0;
    const uint32_t *buckets = (const uint32_t *)&table->filter[table->filter_words];
    const uint32_t *hashes = buckets + table->bucket_count;
    uint32_t last = 0;
    for (uint32_t i = 0; i < table->bucket_count; i++)
        last = buckets[i] > last ? buckets[i] : last;
    while (last && !(hashes[last - table->first_symbol] & 1U))
        last++;
    return (size_t)last + 1;
}

void elf_visit_exports(const struct dl_phdr_info *module, elf_export_visitor *visit, void *data)
{
    const ElfW(Sym) *symbols = table_of(module, DT_SYMTAB);
    const char *strings = table_of(module, DT_STRTAB);
    for (size_t i = symbol_count(module); i-- > 0;) {
        if (symbols[i].st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbols[i].st_info) == STT_FUNC)
            visit(strings + symbols[i].st_name, module->dlpi_addr + symbols[i].st_value,
                  symbols[i].st_size, data);
    }
}

void elf_visit_imports(const struct dl_phdr_info *module, const char *prefix,
                       elf_import_visitor *visit, const void *data)
{
    const ElfW(Dyn) *section = elf_dynamic_section(module);
    const ElfW(Sym) *symbols = table_of(module, DT_SYMTAB);
    const char *strings = table_of(module, DT_STRTAB);
    /* Most relocations have no symbol. They come first, and reading them would page them in. */
    const struct {
        const ElfW(Rela) * entries;
        size_t first;
        size_t size;
    } tables[] = {
        {table_of(module, DT_RELA), elf_dynamic_value(section, DT_RELACOUNT),
         elf_dynamic_value(section, DT_RELASZ)},
        {table_of(module, DT_JMPREL), 0, elf_dynamic_value(section, DT_PLTRELSZ)},
    };
    size_t length = strlen(prefix);
    for (size_t table = 0; table < sizeof tables / sizeof *tables; table++) {
        const ElfW(Rela) *entries = tables[table].entries;
        for (size_t i = tables[table].first; entries && i < tables[table].size / sizeof *entries;
             i++) {
            const char *name = strings + symbols[ELF64_R_SYM(entries[i].r_info)].st_name;
            if (strncmp(name, prefix, length) == 0)
                visit(module, name, (const uintptr_t *)(module->dlpi_addr + entries[i].r_offset),
                      data);
        }
    }
}

/* As the loader left it. It protects only the whole pages of what is read-only after relocation. */
static int protection_of(const struct dl_phdr_info *module, const ElfW(Phdr) * segment,
                         uintptr_t address, uintptr_t page_mask)
{
    const ElfW(Phdr) *relro = elf_segment(module, PT_GNU_RELRO);
    uintptr_t start = relro ? module->dlpi_addr + relro->p_vaddr : 0;
    if (relro && address >= (start & page_mask) && address < ((start + relro->p_memsz) & page_mask))
        return PROT_READ;
    return PROT_READ | (segment->p_flags & PF_W ? PROT_WRITE : 0) |
           (segment->p_flags & PF_X ? PROT_EXEC : 0);
}

bool elf_store(const struct dl_phdr_info *module, const void *word, uintptr_t value)
{
    uintptr_t address = (uintptr_t)word;
    const ElfW(Phdr) *segment = elf_segment_at(module, address);
    if (!segment)
        return false;
    size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    void *page = (void *)(address & -page_size);
    int protection = protection_of(module, segment, address, -page_size);
    if (mprotect(page, page_size, protection | PROT_WRITE) != 0)
        return false;
    __atomic_store_n((uintptr_t *)address, value, __ATOMIC_RELEASE);
    mprotect(page, page_size, protection);
    return true;
}

/* Wheels and conda's packages bind to old versions, of which most are the very same function. */
bool elf_change_export(const struct dl_phdr_info *module, const char *name, uintptr_t replacement)
{
    const ElfW(Sym) *symbol = elf_export(module, name);
    uintptr_t original = symbol ? symbol->st_value : 0;
    uintptr_t offset = replacement - module->dlpi_addr;
    if (!symbol || !elf_store(module, &symbol->st_value, offset))
        return false;
    while (original != offset && (symbol = find_export(module, name, original)) &&
           elf_store(module, &symbol->st_value, offset))
        continue;
    return true;
}
