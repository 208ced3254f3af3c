/* Changes symbols and bound addresses in memory. Exporting the names would not reach dlsym. */
#include "lib/runtime/interpose/binding.h"

#include "lib/runtime/os/loader.h"

#include <string.h>

static uintptr_t exported_address(const struct dl_phdr_info *library, const char *name)
{
    const ElfW(Sym) *symbol = elf_export(library, name);
    return symbol ? library->dlpi_addr + symbol->st_value : 0;
}

uintptr_t binding_original(const struct dl_phdr_info *library, const char *name)
{
    uintptr_t address = exported_address(library, name);
    return elf_segment_at(library, address) ? address : 0;
}

static void rebind(const struct dl_phdr_info *module, const char *name, const uintptr_t *word,
                   const void *library)
{
    uintptr_t address = elf_segment_at(library, *word) ? exported_address(library, name) : 0;
    if (address && !elf_segment_at(library, address))
        elf_store(module, word, address);
}

struct rebinding {
    const struct dl_phdr_info *library;
    const char *prefix;
};

static int rebind_module(struct dl_phdr_info *module, size_t size, void *data)
{
    (void)size;
    const struct rebinding *rebinding = data;
    if (module->dlpi_phdr != rebinding->library->dlpi_phdr)
        elf_visit_imports(module, rebinding->prefix, rebind, rebinding->library);
    return 0;
}

void binding_update_imports(const struct dl_phdr_info *library, const char *prefix)
{
    loader_visit(rebind_module, &(struct rebinding){library, prefix});
}

struct change {
    uintptr_t original;
    uintptr_t hook;
};

/* A word that is not bound yet will get the export, and one that leads to another tool stays. */
static void change_if_bound(const struct dl_phdr_info *library, const char *name,
                            const uintptr_t *word, const void *data)
{
    (void)name;
    const struct change *change = data;
    if (*word == change->original)
        elf_store(library, word, change->hook);
}

bool binding_change_own(const struct dl_phdr_info *library, const char *name, uintptr_t hook)
{
    struct change change = {exported_address(library, name), hook};
    if (!elf_change_export(library, name, hook))
        return false;
    elf_visit_imports(library, name, change_if_bound, &change);
    return true;
}

struct import {
    const char *name;
    uintptr_t replacement;
};

static void replace(const struct dl_phdr_info *module, const char *name, const uintptr_t *word,
                    const void *data)
{
    const struct import *import = data;
    if (strcmp(name, import->name) == 0)
        elf_store(module, word, import->replacement);
}

void binding_change_import(const struct dl_phdr_info *module, const char *name,
                           uintptr_t replacement)
{
    elf_visit_imports(module, name, replace, &(struct import){name, replacement});
}
