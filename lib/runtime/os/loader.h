/* What the dynamic loader knows: where a module lies, and whether it can ever be unloaded. */
#ifndef RUNTIME_OS_LOADER_H
#define RUNTIME_OS_LOADER_H

#include "lib/common/elf/elf_module.h"

/* The loaded module that holds `address`. Its pointers are good while the module stays loaded. */
bool loader_find(uintptr_t address, struct dl_phdr_info *module);

/* As dl_iterate_phdr, but safe around a fork. */
int loader_visit(int (*visit)(struct dl_phdr_info *, size_t, void *), void *data);

/* Changes whenever any module is unloaded. Takes the loader's lock, for about 20 ns. */
uint64_t loader_unload_count(void);

/*
 * Call before the others: in a forked child it finds out whether the loader's lock can be taken.
 * While it cannot, they find no module.
 */
void loader_try_lock(void);
bool loader_is_stuck(void);

/* Whether the lock is known to work without trying it, which takes a thread and may take seconds.
 */
bool loader_is_safe(void);

/* If this vendor library is loaded, keeps it loaded and leaves its frames out of call paths. */
void loader_adopt_driver(const char *name);
void loader_adopt_library(void *handle);
bool loader_is_driver(const struct dl_phdr_info *module);

/* True for the program, what it was linked with, drivers, and modules marked NODELETE. */
bool loader_is_permanent(const struct dl_phdr_info *module);

#endif
