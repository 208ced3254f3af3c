/* Notices the use of GPU interfaces that gpucct has no source for. */
#ifndef SOURCE_MISSED_UNSUPPORTED_H
#define SOURCE_MISSED_UNSUPPORTED_H

#include "lib/common/elf/elf_module.h"

void unsupported_notice(const struct dl_phdr_info *library);

/* For a run without GPU activity: names those that were loaded, though no use of them was seen. */
void unsupported_name_loaded(void);

#endif
