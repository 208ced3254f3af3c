/* Finds functions of a loaded module that it need not export, as those of a static Kokkos. */
#ifndef SOURCE_KOKKOS_FUNCTIONS_H
#define SOURCE_KOKKOS_FUNCTIONS_H

#include "lib/common/elf/elf_module.h"

struct sought_function {
    const char *symbol;
    /* Start with 0. */
    uintptr_t address;
};

/* True if it has found them all. */
bool functions_find(const struct dl_phdr_info *module, struct sought_function *sought,
                    size_t count);

#endif
