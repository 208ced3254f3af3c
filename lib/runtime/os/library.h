/* A loaded library's name, and the runtime as a library among the others. */
#ifndef RUNTIME_OS_LIBRARY_H
#define RUNTIME_OS_LIBRARY_H

#include "lib/common/elf/elf_module.h"

/* Whether its soname, or else its file's name, begins with `prefix`. */
bool library_is_named(const struct dl_phdr_info *library, const char *prefix);

/* For messages: the file that it was loaded from, or the program's name. */
const char *library_path(const struct dl_phdr_info *library);

/* It will never be unloaded. If its constructors have yet to run, they run now. */
void library_keep(const struct dl_phdr_info *library);

/*
 * Runs our own constructors now, unless they have begun: the program's libraries start before a
 * preloaded one. Also lets later libraries find us, if we were loaded for one plug-in alone.
 */
void library_start_runtime(void);

#endif
