/* Changes where one library's names lead. Only for constructors: no other thread is loading. */
#ifndef RUNTIME_INTERPOSE_BINDING_H
#define RUNTIME_INTERPOSE_BINDING_H

#include "lib/common/elf/elf_module.h"

/* The library's own function of this name. 0 if it exports none, or if that has been redirected. */
uintptr_t binding_original(const struct dl_phdr_info *library, const char *name);

/* Makes elf_change_export hold for what other modules had already bound, of the names with
 * `prefix`. */
void binding_update_imports(const struct dl_phdr_info *library, const char *prefix);

/* As elf_change_export, for a function that the library itself calls through its imports. */
bool binding_change_own(const struct dl_phdr_info *library, const char *name, uintptr_t hook);

/* Sends one module's calls of a function to `replacement`. */
void binding_change_import(const struct dl_phdr_info *module, const char *name,
                           uintptr_t replacement);

#endif
