/* Reads, and changes, the ELF structures of a loaded module. Takes no lock. */
#ifndef COMMON_ELF_ELF_MODULE_H
#define COMMON_ELF_ELF_MODULE_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

/* The module's first segment of this type, or NULL. */
const ElfW(Phdr) * elf_segment(const struct dl_phdr_info *module, uint32_t type);

/* The loaded segment that holds `address`, or NULL. */
const ElfW(Phdr) * elf_segment_at(const struct dl_phdr_info *module, uintptr_t address);

/* Whether these bytes are among the module's constants. It reads them all. */
bool elf_holds(const struct dl_phdr_info *module, const char *text, size_t size);
#define ELF_HOLDS(module, literal) elf_holds(module, literal, sizeof(literal) - 1)

const ElfW(Dyn) * elf_dynamic_section(const struct dl_phdr_info *module);

/* NULL, or 0, if the section is NULL or has no such entry. `base` is the module's load address. */
const ElfW(Dyn) * elf_dynamic_entry(const ElfW(Dyn) * section, ElfW(Sxword) tag);
uintptr_t elf_dynamic_value(const ElfW(Dyn) * section, ElfW(Sxword) tag);
const void *elf_dynamic_table(const ElfW(Dyn) * section, uintptr_t base, ElfW(Sxword) tag);

/* The function that the module exports under this name, or NULL. */
const ElfW(Sym) * elf_export(const struct dl_phdr_info *module, const char *name);

/* Visits every function that the module exports. */
typedef void elf_export_visitor(const char *name, uintptr_t start, size_t size, void *data);
void elf_visit_exports(const struct dl_phdr_info *module, elf_export_visitor *visit, void *data);

/* Visits each word that the loader fills with the address of a symbol whose name has `prefix`. */
typedef void elf_import_visitor(const struct dl_phdr_info *module, const char *name,
                                const uintptr_t *word, const void *data);
void elf_visit_imports(const struct dl_phdr_info *module, const char *prefix,
                       elf_import_visitor *visit, const void *data);

/* Changes a word, even a read-only one. The loader must have finished relocating the module. */
bool elf_store(const struct dl_phdr_info *module, const void *word, uintptr_t value);

/* From now on the dynamic loader, and dlsym, give `replacement` for the module's function. */
bool elf_change_export(const struct dl_phdr_info *module, const char *name, uintptr_t replacement);

#endif
